/* The engine's reason: its loops over the null transport and a made-up clock, the tallies that
 * merge the ranks, and the quotas. */
#include "base/clock.h"
#include "engine/loops.h"
#include "engine/quota.h"
#include "engine/tally.h"
#include "engine/verify.h"
#include "made_up_exchange.h"

enum { TRIALS = 20, CLOCK_COST_NS = 30 };

static int64_t now_ns;

/* Stands in for the C library's, so that time passes only in the transport. */
int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    (void)clock_id;
    *tp = (struct timespec){now_ns / SECOND, now_ns % SECOND};
    return 0;
}

/* A peer as the leader of a ping-pong sees it, with delays by trial. */
typedef struct {
    int64_t send_ns, flight_ns;
    int64_t before_ping_ns[TRIALS], after_ping_ns[TRIALS], in_flight_ns[TRIALS];
    int pings;
    int64_t reply_ns;
} Peer;

static void meet_peer(const Step *step, void *context)
{
    Peer *peer = context;
    if (step->receives > 0) {
        now_ns = MAX_OF(now_ns, peer->reply_ns);
        return;
    }
    int trial = peer->pings++;
    now_ns += peer->before_ping_ns[trial] + peer->send_ns;
    peer->reply_ns = now_ns + peer->flight_ns + peer->in_flight_ns[trial];
    now_ns += peer->after_ping_ns[trial];
}

/* Leaves each trial's time, and checks that together they are the time that passed. */
static void lead(Peer *peer, int64_t times_ns[TRIALS])
{
    static RankState state;
    NullOptions options = {meet_peer, peer};
    Plan plan = {0};
    Exchange exchange;
    open_ping_pong(&exchange, &plan, &options);

    TrialSpan spans[TRIALS];
    int64_t edge_ns = now_ns, progress = state_get(state.progress);
    assert_true(loop_ping_pong(&(Loop){&exchange, .state = &state}, spans, TRIALS,
                               peer->send_ns + peer->flight_ns, CLOCK_COST_NS));
    for (int trial = 0; trial < TRIALS; edge_ns = spans[trial++].end_ns) {
        assert_int_equal(spans[trial].start_ns, edge_ns);
        times_ns[trial] = spans[trial].end_ns - edge_ns;
    }
    assert_int_equal(edge_ns, now_ns);
    assert_int_equal(peer->pings, TRIALS);
    assert_int_equal(state_get(state.progress) - progress, TRIALS);
    exchange_close(&exchange);
    plan_free(&plan);
}

static void a_turned_loop_gives_every_trial_its_round_trip(void **state)
{
    (void)state;
    int64_t times_ns[TRIALS];
    lead(&(Peer){100, 400, .in_flight_ns[7] = SECOND}, times_ns);
    for (int trial = 0; trial < TRIALS; trial++)
        assert_int_equal(times_ns[trial], trial == 7 ? SECOND + 500 : 500);
}

static void a_stall_in_the_first_ping_stays_in_the_first_trial(void **state)
{
    (void)state;
    int64_t times_ns[TRIALS];
    lead(&(Peer){100, 400, .before_ping_ns[0] = SECOND}, times_ns);
    assert_true(times_ns[0] > SECOND);
    for (int trial = 1; trial < TRIALS; trial++)
        assert_in_range(times_ns[trial], 500, 750);
}

static void a_slow_ping_pong_is_not_turned(void **state)
{
    (void)state;
    int64_t times_ns[TRIALS];
    lead(&(Peer){10000, 140000, .after_ping_ns[5] = 100000, .before_ping_ns[9] = SECOND}, times_ns);
    for (int trial = 0; trial < TRIALS; trial++)
        assert_int_equal(times_ns[trial], trial == 9 ? SECOND + 150000 : 150000);
}

enum { RANKS = 4 };

/* Rank r is held up for 1000 ns in trial 2 + r, as a delay travels round a ring. The ranks' clocks
 * are far apart. */
static void tally_ring(bool back_to_back, Trial trials[TRIALS])
{
    Tally tallies[TRIALS];
    for (int trial = 0; trial < TRIALS; trial++)
        tallies[trial] = NO_TALLY;
    for (int rank = 0; rank < RANKS; rank++) {
        TrialSpan spans[TRIALS];
        int64_t edge_ns = rank * SECOND;
        for (int trial = 0; trial < TRIALS; trial++) {
            spans[trial] = (TrialSpan){edge_ns, edge_ns + (trial == 2 + rank ? 1010 : 10)};
            edge_ns = spans[trial].end_ns;
            tallies[trial] =
                tally_merge(tally_own(spans, trial, rank, back_to_back), tallies[trial]);
        }
    }
    Batch batch = {.first_trial = 100, .trials = TRIALS};
    for (int trial = 0; trial < TRIALS; trial++)
        trials[trial] = tally_to_trial(&batch, tallies, trial, back_to_back, false);
}

static void back_to_back_one_delay_is_blamed_once(void **state)
{
    (void)state;
    Trial trials[TRIALS];
    int64_t total_ns = 0, mean_total_ns = 0;
    tally_ring(true, trials);
    for (int trial = 0; trial < TRIALS; trial++) {
        assert_int_equal(trials[trial].time_ns, trial == 2 ? 1010 : 10);
        assert_int_equal(trials[trial].trial, 100 + trial);
        total_ns += trials[trial].time_ns;
        mean_total_ns += trials[trial].mean_ns;
    }
    assert_int_equal(total_ns, mean_total_ns);
}

static void after_a_barrier_a_trial_takes_as_long_as_its_slowest_rank(void **state)
{
    (void)state;
    Trial trials[TRIALS];
    tally_ring(false, trials);
    for (int rank = 0; rank < RANKS; rank++) {
        assert_int_equal(trials[2 + rank].time_ns, 1010);
        assert_int_equal(trials[2 + rank].slowest_rank, rank);
        assert_int_equal(trials[2 + rank].mean_ns, 260);
    }
}

/* Spends a quota on trials that each take `cycle_ns`, and returns how many it got. */
static int spend(Quota left, Pace *pace, int64_t cycle_ns)
{
    int total = 0;
    while (!quota_is_spent(&left)) {
        int trials = quota_next_batch(&left, pace, 0, MAX_BATCH_TRIALS);
        assert_in_range(trials, 1, MAX_OF(8 * pace->longest_batch, 1));
        assert_true(trials == 1 || trials * cycle_ns <= 20 * MILLISECOND);
        quota_spend(&left, pace, trials, trials * cycle_ns);
        total += trials;
    }
    return total;
}

static int spend_all(const Allowance *allowance, int64_t cycle_ns)
{
    Pace pace = {0};
    int total = 0;
    for (int pass = 0; pass < allowance->passes; pass++)
        for (int round = 0; round < allowance->rounds; round++)
            total += spend(trial_quota(allowance, pass, round), &pace, cycle_ns);
    return total;
}

static void a_count_is_met_exactly_over_passes_and_rounds(void **state)
{
    (void)state;
    for (int trials = 3; trials < 100000; trials = 3 * trials + 1) {
        for (int rounds = 1; rounds <= 7; rounds++) {
            Allowance allowance = {.trials = trials, .passes = 3, .rounds = rounds};
            assert_int_equal(spend_all(&allowance, 2 * SECOND), trials);
            allowance.by_pair = true;
            assert_int_equal(spend_all(&allowance, MICROSECOND), trials * rounds);
        }
    }
}

static void without_a_count_the_time_decides(void **state)
{
    (void)state;
    Allowance allowance = {10000, AUTOMATIC, 300 * MILLISECOND, .passes = 3, .rounds = 1};
    assert_int_equal(spend_all(&allowance, MICROSECOND), 10000);
    assert_in_range(spend_all(&allowance, MILLISECOND), 300, 303);
    assert_int_equal(spend_all(&allowance, 200 * MILLISECOND), 6);
    assert_int_equal(spend_all(&allowance, 2 * SECOND), 3);
    assert_int_equal(spend(warmup_quota(&allowance, 0, 0), &(Pace){0}, MICROSECOND), 100);
    assert_int_equal(spend(warmup_quota(&allowance, 0, 0), &(Pace){0}, SECOND), 1);
    assert_int_equal(spend(warmup_quota(&allowance, 1, 0), &(Pace){0}, MICROSECOND), 0);
}

static void a_slow_visit_has_its_last_trial_apart(void **state)
{
    (void)state;
    const Quota whole = {2, 1000, 5 * MILLISECOND};
    const struct {
        int64_t before_ns, cycle_ns;
        int early, late;
    } cases[] = {
        {MICROSECOND, MICROSECOND, 0, 1000},
        {50 * MILLISECOND, 50 * MILLISECOND, 1, 1},
        {50 * MILLISECOND, MICROSECOND, 999, 1}, /* only the warm-up was slow */
        {2 * SECOND, 2 * SECOND, 0, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Quota visit = whole;
        Pace pace = {cases[i].before_ns, cases[i].before_ns, 1};
        assert_int_equal(spend(quota_take_early_trials(&visit, &pace), &pace, cases[i].cycle_ns),
                         cases[i].early);
        assert_int_equal(spend(visit, &pace, cases[i].cycle_ns), cases[i].late);
    }
}

/* Over three visits, in batches of ten. Counts those that fall in the second half of a visit. */
static int count_spot_checks(Quota quota, int64_t cycle_ns, int *late)
{
    SpotChecks checks = {.random = {1}, .left = SPOT_CHECKS};
    Integers chosen = {0};
    int count = 0;
    for (int visits = 3; visits > 0; visits--) {
        Pace pace = {.cycle_ns = cycle_ns};
        spot_checks_begin_visit(&checks, &quota, visits);
        for (Quota left = quota; !quota_is_spent(&left);
             quota_spend(&left, &pace, 10, 10 * cycle_ns)) {
            spot_checks_draw(&checks, &left, &pace, 10, &chosen);
            count += (int)chosen.count;
            *late += quota_share_spent(&left, &quota) >= 0.5 ? (int)chosen.count : 0;
        }
    }
    array_free(chosen);
    return count;
}

static void a_hundred_trials_are_chosen_from_all_of_a_run(void **state)
{
    (void)state;
    int late = 0;
    assert_int_equal(count_spot_checks((Quota){1000, 1000, INT64_MAX}, 1000, &late), 100);
    assert_in_range(late, 35, 65);
    assert_int_equal(count_spot_checks((Quota){2, 10000, SECOND}, MILLISECOND, &late), 100);
    assert_int_equal(count_spot_checks((Quota){20, 20, INT64_MAX}, SECOND, &late), 60);
    assert_int_equal(count_spot_checks((Quota){2, 10000, MILLISECOND}, SECOND, &late), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_turned_loop_gives_every_trial_its_round_trip),
        cmocka_unit_test(a_stall_in_the_first_ping_stays_in_the_first_trial),
        cmocka_unit_test(a_slow_ping_pong_is_not_turned),
        cmocka_unit_test(back_to_back_one_delay_is_blamed_once),
        cmocka_unit_test(after_a_barrier_a_trial_takes_as_long_as_its_slowest_rank),
        cmocka_unit_test(a_count_is_met_exactly_over_passes_and_rounds),
        cmocka_unit_test(without_a_count_the_time_decides),
        cmocka_unit_test(a_slow_visit_has_its_last_trial_apart),
        cmocka_unit_test(a_hundred_trials_are_chosen_from_all_of_a_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
