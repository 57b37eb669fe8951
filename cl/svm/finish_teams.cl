/* From products to probabilities for many classes, whose matrix would spill from one work-item's
 * registers. A team of TEAM items shares a pixel, an item for each class, and a work-group of
 * FINISH_GROUP items has one or more teams. */
#include "svm/pixel_outputs.cl"

#define TEAMS (FINISH_GROUP / TEAM)

/* What an item knows of its class, and where its team publishes the same of all classes. */
typedef struct {
    int own;
    float diagonal, pull, probability;
    __local float *diagonals, *pulls, *probabilities;
    __local float *links; /* its own with class t is at t × FINISH_GROUP */
} member;

/* Reads the pairs of the item's class. Each is thus worked out twice, which takes no longer than
 * waiting for the team's first item would. */
HELPER void meet_rivals(member *self, const __global float *dots, int pitch,
                        const __global float *pair_terms)
{
    self->diagonal = self->pull = 0.0f;
    self->probability = HAS_PROBABILITIES ? 1.0f / CLASSES : 0.0f;
    for (int t = 0; t < CLASSES; t++) {
        float link = 0.0f;
        if (t != self->own && self->own < CLASSES) {
            const int pair = pair_of(self->own, t);
            const float dot = pair_sum(dots, pitch, pair);
#if HAS_PROBABILITIES
            float first, second;
            pair_probabilities(dot, pair_terms, pair, &first, &second);
            link = first * second;
            self->diagonal += self->own < t ? second * second : first * first;
            self->pull += link * (1.0f / CLASSES);
#else
            self->probability += first_class_wins(dot, pair_terms, pair) == (self->own < t);
#endif
        }
        self->links[t * FINISH_GROUP] = link;
    }
}

HELPER void publish(const member *self)
{
    group_barrier();
    self->diagonals[self->own] = self->diagonal;
    self->pulls[self->own] = self->pull;
    self->probabilities[self->own] = self->probability;
    group_barrier();
}

/* Every item works out every class's update, from the one value that only its owner has. */
HELPER void sweep_classes(member *self, int active, float energy)
{
    float total = 1.0f, sum = 0.0f;
    for (int t = 0; t < CLASSES; t++) {
        if (t == self->own) {
            self->pulls[t] = self->pull;
        }
        group_barrier();
        float probability = self->probabilities[t];
        const float change =
            couple_class(active, self->diagonals[t], self->pulls[t], &probability, &total, &energy);
        sum += probability;
        self->probability = t == self->own ? probability : self->probability;
        self->pull += change * self->links[t * FINISH_GROUP];
    }
    const float rescale = active ? 1.0f / sum : 1.0f;
    self->probability *= rescale;
    self->pull = lanes_max(self->pull * rescale, 0.0f);
}

/* Leaves the final probabilities published. */
HELPER void couple_in_teams(member *self, int valid, __local int *unsettled)
{
    int active = valid && HAS_PROBABILITIES;
    for (int sweep = 0;; sweep++) {
        publish(self);
        sweep_test test = start_test();
        for (int t = 0; t < CLASSES; t++) {
            test_class(&test, self->diagonals[t], self->pulls[t], self->probabilities[t]);
        }
        active &= test_error(&test) >= COUPLING_TOLERANCE;
        if (self->own == 0) {
            unsettled[item_index() / TEAM] = active;
        }
        group_barrier();
        int busy = 0;
        for (int team = 0; team < TEAMS; team++) {
            busy |= unsettled[team];
        }
        if (!busy || sweep == MAX_SWEEPS) {
            return;
        }
        sweep_classes(self, active, test.energy);
    }
}

KERNEL(FINISH_GROUP) finish(PRODUCT_PARAMETERS, OUTPUT_PARAMETERS)
{
    LOCAL_ARRAY(float, state, 3 * FINISH_GROUP);
    LOCAL_ARRAY(float, links, CLASSES *FINISH_GROUP);
    LOCAL_ARRAY(int, unsettled, TEAMS);
    const int wanted = group_index() * TEAMS + item_index() / TEAM;
    const int pixel = min(wanted, view.pixels - 1);
    const int valid = products[pixel] == products[pixel];
    member self;
    self.own = item_index() % TEAM;
    self.diagonals = state + item_index() - self.own;
    self.pulls = self.diagonals + FINISH_GROUP;
    self.probabilities = self.pulls + FINISH_GROUP;
    self.links = links + item_index();
    meet_rivals(&self, products + pixel, pitch, pair_terms);
    couple_in_teams(&self, valid, unsettled);

    int winner = 0;
    for (int t = 1; t < CLASSES; t++) {
        winner = self.probabilities[t] > self.probabilities[winner] ? t : winner;
    }
    if (wanted < view.pixels && self.own < CLASSES) {
        const long place = pixel_place(view, pixel);
        const float probability = HAS_PROBABILITIES ? self.probability : self.own == winner;
        write_probability(self.own, probability, valid, place, OUTPUT_ARGUMENTS);
        if (self.own == 0) {
            write_winner(planes[winner], valid, place, OUTPUT_ARGUMENTS);
        }
    }
}
