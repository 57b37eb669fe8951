/* bandwise evaluate */
#include "accuracy.h"
#include "failure.h"
#include "training.h"

#include <sys/stat.h>

static const char *const rule_names[] = {
    [BW_FOLD_GROUPS] = "groups", [BW_FOLD_SCENES] = "scenes", [BW_FOLD_REGIONS] = "regions",
    [BW_FOLD_PIXELS] = "pixels", [BW_FOLD_AUTO] = "auto",     NULL};

typedef struct evaluate_job {
    cli_training training;
    bw_fold_rule hold_out;
    int32_t folds;
    accuracy_format format;
    bw_evaluation evaluation;
} evaluate_job;

static const cli_option evaluate_options[] = {
    {"hold-out", FIELD(evaluate_job, hold_out), .choices = rule_names,
     .help =
         "What a fold holds out whole; auto takes groups if there are several, else scenes "
         "if they share their main classes, else the coarsest unit that each class has enough of"},
    {"folds", "N", FIELD(evaluate_job, folds), .minimum = 2, .maximum = BW_MAX_FOLDS,
     .help = "The number of folds, here and within each training (default: here one for each "
             "group or scene, else 5)"},
    {"filter", FIELD(evaluate_job, training.options.filter), .choices = filter_names,
     .help = "Try only this filter"},
    {0},
};

static accuracy_list tried_filters(const evaluate_job *self)
{
    const bw_filter fixed = self->training.options.filter;
    const int first = fixed == BW_FILTER_AUTO ? 0 : (int)fixed;
    return (accuracy_list){self->evaluation.scores + first, filter_names + first,
                           fixed == BW_FILTER_AUTO ? BW_FILTER_COUNT : 1};
}

/* Prints "LEAD: class 1, class 4" for the classes with this rule that are, or aren't, unlearnt. */
static void print_classes(FILE *stream, const bw_evaluation *evaluation, const char *lead,
                          bw_fold_rule rule, bool unlearnt)
{
    int printed = 0;
    for (int32_t i = 0; i < evaluation->class_count; i++) {
        const bw_evaluated_class *entry = &evaluation->classes[i];
        if (entry->fold_rule == rule && entry->unlearnt == unlearnt) {
            fprintf(stream, "%s class %d", printed++ ? "," : lead, entry->label);
        }
    }
    fputs(printed ? "\n" : "", stream);
}

static void print_folds(FILE *stream, const bw_evaluation *evaluation)
{
    fprintf(stream, "Held out: %d folds of %s\n", evaluation->folds,
            rule_names[evaluation->fold_rule]);
    for (bw_fold_rule rule = 0; rule < BW_FOLD_AUTO; rule++) {
        char lead[TEXT_SIZE];
        snprintf(lead, sizeof lead, "Held out by %s%s:", rule_names[rule],
                 rule > evaluation->fold_rule ? " instead, which flatters them" : "");
        if (rule != evaluation->fold_rule) {
            print_classes(stream, evaluation, lead, rule, false);
        }
        print_classes(stream, evaluation, "All in one fold, so never learnt when held out:", rule,
                      true);
    }
    print_fold_warning(stream, evaluation->fold_rule);
}

static json_t *folds_to_json(const bw_evaluation *evaluation)
{
    json_t *classes = json_array(), *costs = json_array();
    for (int32_t i = 0; i < evaluation->class_count; i++) {
        const bw_evaluated_class *entry = &evaluation->classes[i];
        classes = append_json(classes,
                              json_pack("{si ss sb}", "label", entry->label, "rule",
                                        rule_names[entry->fold_rule], "unlearnt", entry->unlearnt));
    }
    for (int32_t fold = 0; fold < evaluation->folds; fold++) {
        costs = append_json(costs, json_real(evaluation->models[fold]->cost));
    }
    return json_pack("{si ss so so}", "count", evaluation->folds, "rule",
                     rule_names[evaluation->fold_rule], "classes", classes, "costs", costs);
}

static json_t *evaluation_to_json(const bw_evaluation *evaluation, accuracy_list tried)
{
    const bw_comparison *pooled = &evaluation->scores[evaluation->filter].pooled;
    json_t *filters = json_object();
    for (int32_t i = 0; i < tried.count; i++) {
        filters = with_key(filters, tried.filters[i], accuracy_to_json(&tried.results[i]));
    }
    // clang-format off
    return json_pack("{ss sI sI sf so so}",
                     "filter", filter_names[evaluation->filter],
                     "pixels", (json_int_t)pooled->pixels,
                     "wrong_pixels", (json_int_t)pooled->wrong_pixels,
                     "overall_accuracy", pooled->overall_accuracy,
                     "folds", folds_to_json(evaluation),
                     "filters", filters);
    // clang-format on
}

static bw_status print_evaluation(const evaluate_job *self, bw_error *error)
{
    const bw_evaluation *evaluation = &self->evaluation;
    const accuracy_list tried = tried_filters(self);
    if (self->format.json) {
        return print_json(evaluation_to_json(evaluation, tried), error);
    }
    /* The CSV is one table, with no room for notes. */
    print_folds(self->format.csv ? stderr : stdout, evaluation);
    if (self->format.csv) {
        print_accuracy_csv(tried);
        return BW_OK;
    }
    if (tried.count > 1) {
        printf("Filter to use: %s%s\n", filter_names[evaluation->filter],
               evaluation->filter == BW_FILTER_KNN ? ", since no other is clearly better"
                                                   : ", which is clearly better than knn");
    }
    putchar('\n');
    print_accuracy_tables(tried, self->format.by_scene);
    if (self->training.pairs.count == 1) {
        puts("\nThese scenes are the folds of one cube, and not independent: don't quote the "
             "intervals.");
    }
    return BW_OK;
}

/* Under another name, a held-out cube would be learnt from too. */
static bw_status check_cubes_differ(operand_list pairs, bw_error *error)
{
    for (int i = 0; i < pairs.count; i += 2) {
        struct stat own, other;
        if (stat(pairs.values[i], &own) != 0) {
            continue;
        }
        for (int earlier = 0; earlier < i; earlier += 2) {
            if (stat(pairs.values[earlier], &other) == 0 && own.st_dev == other.st_dev &&
                own.st_ino == other.st_ino) {
                return FAIL(
                    error, BW_ERROR_DATA,
                    "%s: it is the same file as %s, so it can't be held out; give each cube once",
                    pairs.values[i], pairs.values[earlier]);
            }
        }
    }
    return BW_OK;
}

static bw_status evaluate(evaluate_job *self, operand_list operands, bw_error *error)
{
    cli_training *training = &self->training;
    cli_job *job = &training->job;
    check_accuracy_options(&self->format);
    TRY(training_begin(training, operands, error));
    TRY(check_cubes_differ(training->listing.paths, error));
    TRY(job_start(job, error));

    bw_evaluate_options options = {training->options, self->hold_out, self->folds};
    options.training.folds = self->folds ? self->folds : options.training.folds;
    for (int32_t run = 0; run < job->repeat; run++) {
        bw_evaluation_release(&self->evaluation);
        TRY(bw_evaluate(job->context, training->pairs.scenes, training->pairs.count, &options,
                        &self->evaluation, error));
        TRY(job_check_interruption(error));
    }
    progress_erase(&job->progress);
    TRY(job->quiet ? BW_OK : print_evaluation(self, error));
    return job_commit(job, job->report_path, error);
}

static bw_status run_evaluate(int argc, char **argv, bw_error *error)
{
    evaluate_job self = {.hold_out = BW_FOLD_AUTO};
    const option_group own = {"Options", evaluate_options, .settings = &self};
    const operand_list operands = training_parse(&self.training, &evaluate_command, own,
                                                 accuracy_options(&self.format), argc, argv);
    const bw_status status = evaluate(&self, operands, error);
    bw_evaluation_release(&self.evaluation);
    training_end(&self.training);
    return status;
}

const cli_command evaluate_command = {
    .name = "evaluate",
    .summary = "Cross-validate the whole chain, with each filter side by side",
    .usage = "CUBE LABELS [CUBE LABELS ...]",
    .details =
        "Every fold trains afresh as train does, classifies whole cubes and is scored on the "
        "labels that it held out. To hold out whole patients, name them in the group column "
        "of --list.",
    .example = "--list scenes.csv --preset helicoid",
    .min_operands = 2,
    .max_operands = ANY_NUMBER,
    .paired_operands = true,
    .run = run_evaluate,
};
