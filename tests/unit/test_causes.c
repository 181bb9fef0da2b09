/* The rules that name causes, on runs recorded with real faults, and on made-up counters for faults
 * that cannot be planted. */
#include "made_up_run.h"
#include "store/table.h"

static void check_recorded(const char *recipe, Cause cause, const char *hosts)
{
    RunSet set;
    Error error;
    Phrase path = phrase("tests/fixtures/faults/%s", recipe);
    expect(run_set_read(path.text, (StallRule){-1, -1}, &set, &error), "%s", error.message);
    const Finding *worst = set.analyses->findings.items;
    expect(worst && worst->cause == cause, "%s", recipe);
    assert_set(worst->hosts, hosts);
    run_set_free(&set);
}

static void recorded_faults_are_the_worst_findings_of_their_runs(void **state)
{
    (void)state;
    check_recorded("shallow_queue", CAUSE_TCP_RETRANSMISSION, "0-1");
    check_recorded("incast", CAUSE_TCP_RETRANSMISSION, "0");
    check_recorded("one_size", CAUSE_TCP_RETRANSMISSION, "1");
    check_recorded("nagle", CAUSE_DELAYED_ACK, "0");
    check_recorded("quota", CAUSE_CPU_THROTTLING, "0");
    check_recorded("one_core", CAUSE_CPU_CONTENTION, "0");
    check_recorded("sleep", CAUSE_PAUSED_RANK, "1");
    check_recorded("cold_start", CAUSE_FIRST_CONTACT, "");
    check_recorded("eager_limit", CAUSE_PROTOCOL_SWITCH, "");
    check_recorded("slow_host", CAUSE_SLOW_HOST, "2");
    check_recorded("slow_link", CAUSE_SLOW_LINK, "1, 3");
    check_recorded("local_tcp", CAUSE_TCP_WITHIN_HOST, "0");
}

/* What rank 1's counters did in an interval. It ran for the time that these leave. */
typedef struct {
    double absent_share, queued_share;
    int64_t moved[COUNTER_KINDS];
} Activity;

static void write_interval(FILE *file, int rank, const Trial *trial, const Activity *activity)
{
    CounterInterval interval = {rank, trial->start_ns, trial->end_ns, {0}, UNAVAILABLE};
    double time_ns = (double)trial->time_ns;
    memcpy(interval.moved, activity->moved, sizeof interval.moved);
    interval.moved[COUNTER_RUN_QUEUE_NS] = (int64_t)(time_ns * activity->queued_share);
    interval.moved[COUNTER_CPU_NS] =
        (int64_t)(time_ns * (1 - activity->absent_share - activity->queued_share));
    table_write_rows(file, &counter_schema, NULL, &interval, 1);
}

/* The cause given to one stall of 210 ms among trials of 1 ms. */
static Cause diagnose(Activity in_stall, Activity otherwise)
{
    Run run = made_up_run(2, 2);
    add_trials(&run, 20, 711, 1, 0);
    add_trials(&run, 1, 711, 210, 0);
    add_trials(&run, 20, 711, 1, 0);
    run.counters_path = text_copy(scratch_path("counters.tsv").text);
    FILE *file = must_have(fopen(run.counters_path, "w"));
    table_write_header(file, &counter_schema);
    array_each (const Trial, trial, run.trials) {
        write_interval(file, 0, trial, &(Activity){0});
        write_interval(file, 1, trial, trial->time_ns > MILLISECOND ? &in_stall : &otherwise);
    }
    fclose(file);

    Analysis analysis = analysis_of(&run);
    assert_true(analysis.findings.count > 0);
    assert_int_equal(analysis.findings.items->stalls, 1);
    Cause cause = analysis.findings.items->cause;
    release(&analysis, &run);
    return cause;
}

#define LOSS [COUNTER_RETRANSMITS] = 1, [COUNTER_TCP_LOSS_PROBES] = 1
#define SLEPT [COUNTER_VOLUNTARY_SWITCHES] = 1

static const Activity quiet;

static void a_duration_alone_names_nothing(void **state)
{
    (void)state;
    assert_int_equal(diagnose(quiet, quiet), CAUSE_UNEXPLAINED);
}

static void loss_needs_a_lost_segment_and_a_timer_that_other_trials_lack(void **state)
{
    (void)state;
    Activity loss = {.moved = {LOSS}}, quick_repair = {.moved = {[COUNTER_RETRANSMITS] = 3}};
    assert_int_equal(diagnose(loss, quiet), CAUSE_TCP_RETRANSMISSION);
    assert_int_equal(diagnose(loss, quick_repair), CAUSE_TCP_RETRANSMISSION);
    assert_int_equal(diagnose(loss, loss), CAUSE_UNEXPLAINED);
    Activity stuck = {.moved = {LOSS, [COUNTER_UNACKNOWLEDGED_NS] = 204 * MILLISECOND}};
    assert_int_equal(diagnose(stuck, loss), CAUSE_TCP_RETRANSMISSION);
    assert_int_equal(diagnose(quick_repair, quiet), CAUSE_UNEXPLAINED);
    assert_int_equal(diagnose((Activity){.moved = {LOSS, [COUNTER_DSACKS] = 1}}, quiet),
                     CAUSE_UNEXPLAINED);
}

static void rdma_retries_must_single_the_stall_out(void **state)
{
    (void)state;
    Activity retries = {.moved = {[COUNTER_RDMA_RETRIES] = 2}};
    assert_int_equal(diagnose(retries, quiet), CAUSE_RDMA_RETRY);
    assert_int_equal(diagnose(retries, retries), CAUSE_UNEXPLAINED);
}

static void steal_is_told_from_sleep_and_both_from_loss(void **state)
{
    (void)state;
    Activity stolen = {0.95, 0, {[COUNTER_STEAL_NS] = 200 * MILLISECOND, LOSS}};
    assert_int_equal(diagnose(stolen, quiet), CAUSE_CPU_STEAL);
    assert_int_equal(diagnose((Activity){0.95, 0, {SLEPT, LOSS}}, quiet), CAUSE_PAUSED_RANK);
    assert_int_equal(diagnose((Activity){0.95, 0, {0}}, quiet), CAUSE_UNEXPLAINED);
}

static void what_a_rank_always_does_is_no_cause(void **state)
{
    (void)state;
    Activity blocking = {0.9, 0, {SLEPT}}, queueing = {0, 0.9, {0}};
    assert_int_equal(diagnose((Activity){0.95, 0, {SLEPT, LOSS}}, blocking),
                     CAUSE_TCP_RETRANSMISSION);
    assert_int_equal(diagnose(queueing, queueing), CAUSE_UNEXPLAINED);
    assert_int_equal(diagnose(queueing, quiet), CAUSE_CPU_CONTENTION);
}

static void a_delayed_ack_matters_only_under_nagle(void **state)
{
    (void)state;
    Activity acks = {.moved = {[COUNTER_DELAYED_ACKS] = 1}};
    assert_int_equal(diagnose(acks, quiet), CAUSE_UNEXPLAINED);
    acks.moved[COUNTER_NAGLE_BYTES] = 100;
    assert_int_equal(diagnose(acks, quiet), CAUSE_DELAYED_ACK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recorded_faults_are_the_worst_findings_of_their_runs),
        cmocka_unit_test(a_duration_alone_names_nothing),
        cmocka_unit_test(loss_needs_a_lost_segment_and_a_timer_that_other_trials_lack),
        cmocka_unit_test(rdma_retries_must_single_the_stall_out),
        cmocka_unit_test(steal_is_told_from_sleep_and_both_from_loss),
        cmocka_unit_test(what_a_rank_always_does_is_no_cause),
        cmocka_unit_test(a_delayed_ack_matters_only_under_nagle),
    };
    return cmocka_run_group_tests(tests, scratch_create, scratch_remove);
}
