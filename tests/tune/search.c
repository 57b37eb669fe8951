/* What the tuner tries, what it keeps, and how it stops and goes on. */
#include "tests/tune/toy.h"

#include "host/text.h"

static const toy_input input = {1 << 16, 64};

enum { FINDING_COUNT = 12 };
static const char all_findings[] =
    "blas loses to task, wrong is rejected: wrong answer, broken is rejected: it doesn't build, "
    "task beats task, task loses to task, task beats task, blas beats blas, "
    "data loses to task, other loses to task, crawl is too slow, data beats data, data beats task";

typedef struct journal {
    bw_context *context;
    char text[2048];
    int32_t count, cancel_at; /* 0: never */
} journal;

static bw_status note_and_save(void *user, const bw_finding *finding, bw_error *error)
{
    static const char *const verbs[] = {"beats ", "loses to ", "is too slow", "is rejected: "};
    journal *log = user;
    const char *object = finding->verdict == BW_TOO_SLOW ? ""
                         : finding->reason               ? finding->reason
                                                         : finding->rival.variant;
    char line[256];
    snprintf(line, sizeof line, "%s %s%s", finding->candidate.variant, verbs[finding->verdict],
             object);
    bw_list_append(log->text, sizeof log->text, ", ", line);
    log->count++;
    return bw_tuning_save(log->context, error);
}

static bool go_on(void *user, const bw_progress *progress)
{
    const journal *log = user;
    assert_true(progress->fraction >= 0 && progress->fraction <= 1);
    return log->cancel_at == 0 || log->count < log->cancel_at;
}

static bw_status tune(journal *log, const bw_workload *workload, bool again)
{
    log->context->progress = go_on;
    log->context->progress_user = log;
    const bw_tune_options options = {
        .seconds = 1e6, .again = again, .on_finding = note_and_save, .user = log};
    const bw_workload usual = toy_workload(&input);
    const bw_status status =
        bw_tune_workloads(log->context, workload ? workload : &usual, 1, &options, NULL, &fault);
    log->context->progress = NULL;
    return status;
}

static void ends_choosing(journal *log, const char *expected)
{
    assert_string_equal(toy_choice(log->context, input.pixels, input.bands), expected);
    bw_context_destroy(log->context);
}

TEST_CASE(the_fastest_right_setting_wins_and_a_faster_wrong_one_is_rejected)
{
    journal log = {.context = toy_open("one", NULL)};
    succeeds(tune(&log, NULL, false));
    assert_string_equal(log.text, all_findings);
    assert_int_equal(toy.whole_crawls, 0);
    ends_choosing(&log, "tuned data GROUP=128");
}

TEST_CASE(a_default_that_is_beaten_does_not_race_again_unchanged)
{
    journal log = {.context = toy_open("one", NULL)};
    log.context->info.device_class = BW_DEVICE_GPU;
    succeeds(tune(&log, NULL, false));
    assert_string_equal(log.text, "other beats data, blas loses to other, crawl is too slow, "
                                  "gpu beats other, blas beats blas");
    ends_choosing(&log, "tuned gpu");
}

TEST_CASE(a_wrong_tunable_is_rejected_and_its_variant_kept)
{
    journal log = {.context = toy_open("one", NULL)};
    toy.best_is_wrong = true;
    succeeds(tune(&log, NULL, false));
    assert_contains(log.text, "data is rejected: wrong answer");
    assert_int_equal(log.context->tuning.entries->rows[TOY_DATA].setting.tunables[0], 64);
    ends_choosing(&log, "tuned task WIDTH=8 DEPTH=2");
}

TEST_CASE(runs_that_are_cancelled_after_each_finding_add_up_to_one_whole_run)
{
    journal log = {0};
    bw_status status = BW_CANCELLED;
    for (int run = 0; status == BW_CANCELLED; run++) {
        assert_in_range(run, 0, 20);
        bw_context_destroy(log.context);
        log.context = toy_open("one", NULL);
        log.cancel_at = log.count + 1;
        status = tune(&log, NULL, false);
    }
    succeeds(status);
    assert_int_equal(log.count, FINDING_COUNT);
    ends_choosing(&log, "tuned data GROUP=128");
}

static journal after_whole_run(void)
{
    journal log = {.context = toy_open("one", NULL)};
    succeeds(tune(&log, NULL, false));
    succeeds(bw_tuning_save(log.context, &fault));
    bw_context_destroy(log.context);
    return (journal){.context = toy_open("one", NULL)};
}

TEST_CASE(what_is_known_is_measured_again_only_on_request)
{
    journal log = after_whole_run();
    succeeds(tune(&log, NULL, false));
    assert_int_equal(log.count, 0);
    succeeds(tune(&log, NULL, true));
    assert_contains(log.text, "task loses to data");
    assert_null(strstr(log.text, "beats"));
    ends_choosing(&log, "tuned data GROUP=128");
}

TEST_CASE(a_saved_winner_that_has_gone_wrong_is_dropped)
{
    journal log = after_whole_run();
    toy.best_is_wrong = true;
    succeeds(tune(&log, NULL, true));
    ends_choosing(&log, "tuned task WIDTH=8 DEPTH=2");
}

TEST_CASE(the_users_own_data_is_measured_once_even_in_a_known_class)
{
    journal log = after_whole_run();
    bw_workload own = toy_workload(&input);
    own.name = "mine";
    own.own = true;
    succeeds(tune(&log, &own, false));
    const int32_t count = log.count;
    assert_true(count > 0);
    succeeds(tune(&log, &own, false));
    succeeds(tune(&log, NULL, false));
    assert_int_equal(log.count, count);
    ends_choosing(&log, "tuned data GROUP=128");
}

TEST_CASE(a_lost_device_ends_tuning_and_blames_only_the_candidate_that_lost_it)
{
    journal log = {.context = toy_open("one", NULL)};
    toy.fault_is_sticky = true;
    fails_with(tune(&log, NULL, false), BW_ERROR_DEVICE, "lost");
    bw_context_destroy(log.context);
    log.context = toy_open("one", NULL);
    toy.fault_is_sticky = true;
    succeeds(tune(&log, NULL, false));
    assert_string_equal(log.text, all_findings);
    ends_choosing(&log, "tuned data GROUP=128");
}

TEST_CASE(a_spent_budget_is_no_failure_and_the_summary_says_so)
{
    journal log = {.context = toy_open("one", "toy=other")};
    const bw_workload workload = toy_workload(&input);
    bw_tune_summary summary;
    succeeds(bw_tune_workloads(log.context, &workload, 1, &(bw_tune_options){.seconds = 1e-300},
                               &summary, &fault));
    assert_string_equal(summary.workloads[0].name, "toy input");
    assert_true(summary.workloads[0].depth <= BW_TUNED_PARTLY);
    fails_with(bw_tune(log.context, &(bw_tune_options){0}, NULL, &fault), BW_ERROR_ARGUMENT,
               "above 0");
    ends_choosing(&log, "forced other");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_fastest_right_setting_wins_and_a_faster_wrong_one_is_rejected),
        TEST(a_default_that_is_beaten_does_not_race_again_unchanged),
        TEST(a_wrong_tunable_is_rejected_and_its_variant_kept),
        TEST(runs_that_are_cancelled_after_each_finding_add_up_to_one_whole_run),
        TEST(what_is_known_is_measured_again_only_on_request),
        TEST(a_saved_winner_that_has_gone_wrong_is_dropped),
        TEST(the_users_own_data_is_measured_once_even_in_a_known_class),
        TEST(a_lost_device_ends_tuning_and_blames_only_the_candidate_that_lost_it),
        TEST(a_spent_budget_is_no_failure_and_the_summary_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
