/* Trials that are timed in groups, over the null transport and a made-up clock that takes time. */
#include "engine/groups.h"
#include "made_up_exchange.h"

enum { TRIALS = 10000 };

static int64_t floor_ns = 10 * MILLISECOND;
static int64_t now_ns, read_ns, true_ns[TRIALS];
static TrialSpan spans[TRIALS];

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    (void)clock_id;
    now_ns += read_ns;
    *tp = (struct timespec){now_ns / SECOND, now_ns % SECOND};
    return 0;
}

static void take_time(const Step *step, void *trials_run)
{
    if (step->receives > 0)
        now_ns += true_ns[(*(int *)trials_run)++];
}

static void set_times(int first, int end, int64_t time_ns)
{
    for (int trial = first; trial < end; trial++)
        true_ns[trial] = time_ns;
}

/* Checks that each trial ran once, and that no time is lost between the spans. Returns the largest
 * group, or 0 if such trials are not grouped. */
static int time_trials(int64_t clock_cost_ns, int64_t expected_ns)
{
    static RankState state;
    int trials_run = 0;
    NullOptions options = {take_time, &trials_run};
    Plan plan = {0};
    Exchange exchange;
    open_ping_pong(&exchange, &plan, &options);
    Loop loop = {.exchange = &exchange, .state = &state};
    read_ns = clock_cost_ns;
    if (loop_may_group(&loop, (double)read_ns)) {
        int64_t edge_ns = now_ns + read_ns, progress = state_get(state.progress);
        assert_true(loop_in_groups(&loop, spans, TRIALS, expected_ns, (double)read_ns, floor_ns));
        for (int trial = 0; trial < TRIALS; edge_ns = spans[trial++].end_ns)
            assert_int_equal(spans[trial].start_ns, edge_ns);
        assert_int_equal(edge_ns, now_ns);
        assert_int_equal(trials_run, TRIALS);
        assert_int_equal(state_get(state.progress) - progress, TRIALS);
    }
    exchange_close(&exchange);
    plan_free(&plan);
    return loop.largest_group;
}

static int count_between(int64_t least_ns, int64_t most_ns)
{
    int count = 0;
    for (const TrialSpan *span = spans; span < spans + TRIALS; span++)
        count +=
            span->end_ns - span->start_ns >= least_ns && span->end_ns - span->start_ns <= most_ns;
    return count;
}

static void a_slow_clock_leaves_the_times_true(void **state)
{
    (void)state;
    set_times(0, TRIALS, 500);
    const int64_t guesses_ns[] = {0, 500, MILLISECOND};
    for (size_t i = 0; i < COUNT_OF(guesses_ns); i++) {
        assert_true(time_trials(2000, guesses_ns[i]) > 1);
        assert_true(count_between(500, 510) > 0.95 * TRIALS);
        assert_int_equal(count_between(0, 499), 0);
    }
}

static void an_ordinary_clock_or_a_long_trial_takes_no_groups(void **state)
{
    (void)state;
    set_times(0, TRIALS, 500);
    assert_int_equal(time_trials(30, 500), 0);
    set_times(0, TRIALS, MILLISECOND);
    assert_int_equal(time_trials(2000, MILLISECOND), 1);
}

static void a_stall_keeps_its_length(void **state)
{
    (void)state;
    set_times(0, TRIALS, 500);
    true_ns[3333] = true_ns[7777] = 200 * MILLISECOND;
    time_trials(2000, 500);
    assert_int_equal(count_between(199 * MILLISECOND, 201 * MILLISECOND), 2);
    assert_int_equal(count_between(500, 2500), TRIALS - 2);
}

static void a_low_stall_floor_shortens_the_groups(void **state)
{
    (void)state;
    set_times(0, TRIALS, 500);
    for (int trial = 500; trial < TRIALS; trial += 1000)
        true_ns[trial] = 600 * MICROSECOND;
    floor_ns = 500 * MICROSECOND;
    time_trials(2000, 500);
    assert_int_equal(count_between(floor_ns, MILLISECOND), 10);
    floor_ns = 10 * MILLISECOND;
}

/* All but those in the group in which it begins. */
static void trials_that_turn_slow_are_timed_singly(void **state)
{
    (void)state;
    set_times(0, TRIALS, 500);
    set_times(TRIALS / 2, TRIALS, 20 * MILLISECOND);
    int largest = time_trials(2000, 500);
    assert_true(count_between(20 * MILLISECOND, 21 * MILLISECOND) >= TRIALS / 2 - largest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_clock_leaves_the_times_true),
        cmocka_unit_test(an_ordinary_clock_or_a_long_trial_takes_no_groups),
        cmocka_unit_test(a_stall_keeps_its_length),
        cmocka_unit_test(a_low_stall_floor_shortens_the_groups),
        cmocka_unit_test(trials_that_turn_slow_are_timed_singly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
