#include "engine/batch.h"

#include <sched.h>
#include <string.h>

#include "base/clock.h"
#include "engine/groups.h"
#include "launch/collectives.h"

/* A rank that has slept is awake again this long before it has to start. */
#define WAKING_NS (2 * MILLISECOND)

#define LONGEST_NAP_NS (2 * MILLISECOND)

Batcher batcher_create(Launch *launch, const Spec *spec, const Run *run, Exchange *exchanges)
{
    /* Written now, so that no trial takes a page fault for its own record. */
    size_t bytes = (size_t)spec->threads * MAX_BATCH_TRIALS * sizeof(TrialSpan);
    size_t state_bytes = (size_t)spec->threads * sizeof(RankState);
    Batcher batcher = {
        launch,
        spec,
        run,
        exchanges,
        .loops = allocate(spec->threads, sizeof(Loop)),
        .states = memset(must_have(aligned_alloc(alignof(RankState), state_bytes)), 0, state_bytes),
        .verifier = {exchanges, spec->check == CHECK_OFF ? 0 : spec->threads, launch->state},
        .spans = memset(allocate(bytes, 1), 1, bytes),
    };
    for (int thread = 0; thread < spec->threads; thread++)
        batcher.loops[thread] =
            (Loop){&exchanges[thread], .state = thread ? &batcher.states[thread] : launch->state};
    return batcher;
}

void batcher_free(Batcher *batcher)
{
    thread_pool_stop(batcher->pool);
    free(batcher->loops);
    free(batcher->states);
    free(batcher->spans);
    array_free(batcher->to_verify);
}

static void progress_transport(void *context)
{
    Transport *transport = context;
    if (transport->progress)
        transport->progress(transport);
}

static void barrier(const Batcher *batcher)
{
    Transport *transport = batcher->exchanges->transport;
    if (transport->progress)
        barrier_while(batcher->launch->job->control, progress_transport, transport);
    else
        MPI_Barrier(batcher->launch->job->control);
}

/* A barrier that the watchdog is told of. */
static void meet(const Batcher *batcher)
{
    state_set(batcher->launch->state->phase, PHASE_BARRIER);
    barrier(batcher);
}

/* The gap is no evidence about trials. */
static void get_ready(Batcher *batcher, int64_t sleep_ns)
{
    if (batcher->spec->gap_ns > 0) {
        clock_sleep(MAX_OF(sleep_ns, 0));
        sampler_skip(&batcher->launch->sampler);
    }
    if (batcher->pool)
        thread_pool_wake(batcher->pool);
}

/* Ranks leave a barrier at different times. Here they agree on an instant far enough ahead for the
 * news to reach them all, going by how long it took last time. No message then ends a gap. */
static void wait_for_common_instant(Batcher *batcher)
{
    const int64_t least_lead_ns = 20 * MICROSECOND, most_lead_ns = 50 * MILLISECOND;
    const ClockSync *clock = &batcher->launch->clock;
    int64_t proposed = clock_now(), gap_ns = batcher->spec->gap_ns;
    int64_t instant = common_time(clock, proposed) + batcher->lead_ns + least_lead_ns + gap_ns;
    MPI_Allreduce(MPI_IN_PLACE, &instant, 1, MPI_INT64_T, MPI_MAX, batcher->launch->job->control);
    batcher->lead_ns = MIN_OF(2 * (clock_now() - proposed), most_lead_ns);
    get_ready(batcher, instant - common_time(clock, clock_now()) - WAKING_NS);
    /* Clocks drift apart over a gap, and a follower that came late would count in the trial. */
    if (gap_ns > 0 && batcher->exchanges->plan->role == ROLE_FOLLOWS)
        return;
    for (int64_t left; (left = instant - common_time(clock, clock_now())) > 0;)
        if (left > least_lead_ns / 2)
            sched_yield();
}

/* The barrier's messages cross, which leaves the leader's unacknowledged. With that outstanding TCP
 * would resend a lost packet within milliseconds, and the first trial would be spared the stall
 * that all later ones suffer. A word from the follower settles the connection. */
static void hear_from_follower(const Batcher *batcher)
{
    const Plan *plan = batcher->exchanges->plan;
    MPI_Comm control = batcher->launch->job->control;
    if (plan->role == ROLE_EQUAL)
        return;
    array_each (const Operation, it, plan->operations) {
        if (it > plan->operations.items && it->peer == it[-1].peer)
            continue;
        if (it->step > plan->operations.items->step)
            return;
        if (plan->role == ROLE_FOLLOWS)
            MPI_Send(NULL, 0, MPI_BYTE, it->peer, 0, control);
        else
            MPI_Recv(NULL, 0, MPI_BYTE, it->peer, 0, control, MPI_STATUS_IGNORE);
    }
}

static void start_together(Batcher *batcher)
{
    state_set(batcher->launch->state->phase, PHASE_BARRIER);
    if (batcher->mode.start != START_ALIGNED)
        get_ready(batcher, batcher->spec->gap_ns);
    barrier(batcher);
    if (batcher->mode.start == START_ALIGNED)
        wait_for_common_instant(batcher);
    else if (batcher->mode.start == START_BACK_TO_BACK)
        hear_from_follower(batcher);
    state_set(batcher->launch->state->phase, PHASE_TRIAL);
}

/* Trials that follow each other with nothing in between. */
typedef struct {
    Batcher *batcher;
    int first, count;
    const Pace *pace; /* NULL for a lone trial */
} TrialRange;

static TrialSpan *spans_of(const TrialRange *range, int thread)
{
    return range->batcher->spans + (size_t)thread * MAX_BATCH_TRIALS + range->first;
}

static bool run_loop(const TrialRange *range, Loop *loop, TrialSpan *spans)
{
    double clock_cost_ns = range->batcher->run->clock.cost_ns;
    loop->largest_group = 1;
    if (range->pace && loop_may_group(loop, clock_cost_ns))
        return loop_in_groups(loop, spans, range->count, range->pace->cycle_ns, clock_cost_ns,
                              range->batcher->run->stall_rule.floor_ns);
    if (range->pace && range->batcher->mode.round_trip)
        return loop_ping_pong(loop, spans, range->count, range->pace->cycle_ns, clock_cost_ns);
    return loop_back_to_back(loop, spans, range->count);
}

static void run_on_thread(void *context, int thread)
{
    const TrialRange *range = context;
    Loop *loop = &range->batcher->loops[thread];
    if (!run_loop(range, loop, spans_of(range, thread)))
        job_abort(range->batcher->launch->job, &loop->exchange->transport->error);
}

/* As among ranks, a trial ends when the slowest thread has ended it. */
static void merge_threads(const TrialRange *range)
{
    TrialSpan *all = spans_of(range, 0);
    for (int thread = 1; thread < range->batcher->spec->threads; thread++) {
        const TrialSpan *own = spans_of(range, thread);
        all->start_ns = MIN_OF(all->start_ns, own->start_ns);
        for (int trial = 0; trial < range->count; trial++)
            all[trial].end_ns = MAX_OF(all[trial].end_ns, own[trial].end_ns);
    }
    for (int trial = 1; trial < range->count; trial++)
        all[trial].start_ns = all[trial - 1].end_ns;
}

static void run_range(TrialRange range)
{
    if (!range.batcher->pool) {
        run_on_thread(&range, 0);
        return;
    }
    thread_pool_run(range.batcher->pool, run_on_thread, &range);
    merge_threads(&range);
}

static void hand_out_stamps(Batcher *batcher, Stamp *stamps, int trials)
{
    size_t each = (size_t)trials * batcher->exchanges->transfers.count;
    for (int thread = 0; thread < batcher->spec->threads; thread++)
        batcher->loops[thread].stamps = stamps ? stamps + (size_t)thread * each : NULL;
}

static bool is_verified(const Batcher *batcher, int64_t trial)
{
    array_each (const int64_t, place, batcher->to_verify)
        if (*place == trial)
            return true;
    return false;
}

/* No rank touches its buffers while another is still being timed. */
static void verify_before(Batcher *batcher, int64_t trial)
{
    bool checks = is_verified(batcher, trial - 1), poisons = is_verified(batcher, trial);
    if (!checks && !poisons)
        return;
    meet(batcher);
    if (checks)
        verifier_check(&batcher->verifier);
    if (poisons)
        verifier_poison(&batcher->verifier);
}

/* A slow cycle gets a reading of the counters to itself. A cycle includes the barrier, where the
 * ranks that did not suffer a stall wait it out: they hold the evidence as often as the one that
 * did. */
static void run_apart(Batcher *batcher, int trials, int64_t start_ns, int64_t slow_cycle_ns)
{
    for (TrialSpan *span = batcher->spans;; span++) {
        run_range((TrialRange){batcher, (int)(span - batcher->spans), 1, NULL});
        if (span == batcher->spans + trials - 1)
            return;
        if (span->end_ns - start_ns > slow_cycle_ns)
            sampler_sample(&batcher->launch->sampler, SAMPLE_NEW_SOCKETS);
        start_ns = span->end_ns;
        verify_before(batcher, span + 1 - batcher->spans);
        start_together(batcher);
    }
}

/* Counters wait for the end of the batch. Even a rank that stopped its own clock to read them would
 * hold up its peers' next trial. */
static void run_back_to_back(Batcher *batcher, int trials, const Pace *pace)
{
    run_range((TrialRange){batcher, 0, trials, pace});
}

static void let_threads_sleep(Batcher *batcher)
{
    if (batcher->pool)
        thread_pool_sleep(batcher->pool);
}

static void run_unrecorded(Batcher *batcher)
{
    if (batcher->pool)
        thread_pool_wake(batcher->pool);
    hand_out_stamps(batcher, NULL, 1);
    run_range((TrialRange){batcher, 0, 1, NULL});
    let_threads_sleep(batcher);
}

void batcher_run_once(Batcher *batcher)
{
    run_unrecorded(batcher);
    barrier(batcher);
}

void batcher_poison(Batcher *batcher)
{
    verifier_poison(&batcher->verifier);
    meet(batcher);
}

void batcher_run_verified(Batcher *batcher, int trials)
{
    for (int trial = 0; trial < trials; trial++) {
        /* Where buffers rotate, one poisoning lasts until each has had its turn. */
        if ((size_t)trial % batcher->exchanges->turns == 0)
            verifier_poison(&batcher->verifier);
        meet(batcher);
        state_set(batcher->launch->state->phase, PHASE_TRIAL);
        run_unrecorded(batcher);
        meet(batcher);
        verifier_check(&batcher->verifier);
    }
    batcher->did_other_work |= trials > 0;
}

static int64_t slowest_cycle_ns(const TrialSpan *spans, int trials, int64_t start_ns)
{
    int64_t slowest_ns = 0;
    for (int trial = 0; trial < trials; start_ns = spans[trial++].end_ns)
        slowest_ns = MAX_OF(slowest_ns, spans[trial].end_ns - start_ns);
    return slowest_ns;
}

/* The usual doze would outlast a brief batch many times. This one grows with the wait. */
static void nap(void *context)
{
    const Batcher *batcher = context;
    clock_sleep(MIN_OF((clock_now() - batcher->ended_ns) / 4, LONGEST_NAP_NS));
}

/* Also a barrier: no rank checks payloads or reads counters while another is still being timed. */
static void agree_on_end(Batcher *batcher, BatchEnd *end, bool dozes)
{
    Launch *launch = batcher->launch;
    Transport *transport = batcher->exchanges->transport;
    bool exact_clock = batcher->spec->per_message || batcher->mode.start == START_ALIGNED;
    end->minus_least_closing_ns = -batcher->closing_ns;
    end->checking_ns += batcher->verifier.spent_ns;
    batcher->verifier.spent_ns = 0;
    end->clock_stale = clock_sync_is_stale(&launch->clock, exact_clock ? SECOND : 30 * SECOND);
    state_enter(launch->state, PHASE_BATCH_END);
    if (dozes && batcher->is_brief)
        barrier_while(launch->job->control, nap, batcher);
    else if (dozes)
        barrier_dozing(launch->job);
    else if (batcher->mode.by_pair || transport->progress)
        barrier_while(launch->job->control, progress_transport, transport);
    int64_t closing = clock_now();
    MPI_Allreduce(MPI_IN_PLACE, end, sizeof *end / sizeof(int64_t), MPI_INT64_T, MPI_MAX,
                  launch->job->control);
    batcher->closing_ns = clock_now() - closing;
}

void batcher_run(Batcher *batcher, const Batch *batch, const Pace *pace, Stamp *stamps,
                 BatchEnd *end)
{
    RankState *state = batcher->launch->state;
    Sampler *sampler = &batcher->launch->sampler;
    hand_out_stamps(batcher, stamps, batch->trials);
    if (is_verified(batcher, 0))
        verifier_poison(&batcher->verifier);
    int64_t floor_ns = batcher->run->stall_rule.floor_ns;
    /* Long enough to be on the way to a stall. */
    int64_t slow_cycle_ns = MAX_OF(MAX_OF(floor_ns / 2, MILLISECOND), 2 * pace->fastest_cycle_ns);
    state_set(state->trial_offset, batch->first_trial - state_get(state->progress));

    /* Sleeping and control traffic are no evidence about trials. */
    if (batcher->did_other_work ||
        (!batcher->has_unread && clock_now() - sampler->read_ns > slow_cycle_ns))
        sampler_skip(sampler);
    int64_t start_ns = clock_now();
    start_together(batcher);
    start_ns = batcher->spec->gap_ns > 0 ? clock_now() : start_ns;
    if (batcher->mode.start == START_BACK_TO_BACK)
        run_back_to_back(batcher, batch->trials, pace);
    else
        run_apart(batcher, batch->trials, start_ns, slow_cycle_ns);
    let_threads_sleep(batcher);

    end->elapsed_ns = batcher->spans[batch->trials - 1].end_ns - start_ns;
    end->largest_group =
        plan_is_timed(batcher->exchanges->plan) ? batcher->loops->largest_group : 1;
    end->slowest_cycle_ns = slowest_cycle_ns(batcher->spans, batch->trials, start_ns);
    bool may_have_connected = batcher->plan_is_new || end->slowest_cycle_ns > slow_cycle_ns;
    bool dozes = batcher->mode.by_pair && batcher->exchanges->steps.count == 0;
    end->reading_due = !batcher->is_brief || may_have_connected ||
                       clock_now() - sampler->read_ns > SHORTEST_BATCH_NS;
    agree_on_end(batcher, end, dozes);
    /* What else is done between batches waits for a reading, since it is left out of the next. */
    batcher->has_unread = !end->reading_due;
    end->save_due &= end->reading_due;
    end->clock_stale &= end->reading_due;
    if (end->reading_due)
        sampler_sample(sampler, (end->slowest_cycle_ns < floor_ns ? SAMPLE_QUIET : 0) |
                                    (may_have_connected ? SAMPLE_NEW_SOCKETS : 0) |
                                    (dozes ? SAMPLE_DOZED : 0));
    batcher->ended_ns = clock_now();
    if (is_verified(batcher, batch->trials - 1))
        verifier_check(&batcher->verifier);
    batcher->to_verify.count = 0;
    batcher->plan_is_new = batcher->did_other_work = false;
}
