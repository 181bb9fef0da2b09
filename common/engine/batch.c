/* The trial loops. Between two reads of the clock there is one call into the transport and nothing
 * else; what is done for a trial's record is done after its end. */
#include <sched.h>
#include <string.h>

#include "base/clock.h"
#include "engine/internal.h"

typedef struct {
    Engine *engine;
    Transport *transport;
    const Step *steps;
    int step_count;
    bool plain; /* neither staged nor traced */
    Stamp *stamps;
    int64_t slow_cycle_ns;  /* a cycle longer than this is followed by a sample */
    int64_t final_progress; /* unless it is the batch's last, which is followed by one anyway */
    int64_t last_end_ns, slowest_cycle_ns;
} Loop;

static inline void run_steps(const Loop *loop, const Step *steps, int count)
{
    if (!loop->transport->run(loop->transport, steps, count))
        job_abort(loop->engine->job, &loop->transport->error);
}

/* Returns the time at its end. */
static inline int64_t run_trial(Loop *loop, int64_t now_ns)
{
    if (loop->plain) {
        run_steps(loop, loop->steps, loop->step_count);
        return clock_now();
    }
    const Exchange *exchange = &loop->engine->exchange;
    if (!(exchange->staged ? exchange_run_staged(exchange, loop->stamps, &now_ns)
                           : loop->transport->run_traced(loop->transport, loop->steps,
                                                         loop->step_count, loop->stamps, &now_ns)))
        job_abort(loop->engine->job, &loop->transport->error);
    if (loop->stamps)
        loop->stamps += exchange->transfers.count;
    return now_ns;
}

/* A cycle includes the barrier, where the ranks that did not suffer a stall wait it out. They hold
 * the evidence as often as the one that did. */
static inline void end_cycle(Loop *loop, int64_t now_ns)
{
    int64_t cycle_ns = now_ns - loop->last_end_ns;
    loop->last_end_ns = now_ns;
    loop->slowest_cycle_ns = MAX_OF(loop->slowest_cycle_ns, cycle_ns);
    state_advance(loop->engine->state);
    if (cycle_ns > loop->slow_cycle_ns &&
        state_get(loop->engine->state->progress) < loop->final_progress)
        sampler_sample(&loop->engine->sampler, SAMPLE_NEW_SOCKETS);
}

static void progress_transport(void *context)
{
    Transport *transport = context;
    if (transport->progress)
        transport->progress(transport);
}

static void barrier(const Engine *engine)
{
    Transport *transport = engine->exchange.transport;
    if (transport->progress)
        barrier_while(engine->job->control, progress_transport, transport);
    else
        MPI_Barrier(engine->job->control);
}

/* Ranks leave a barrier at different times. Here they agree on an instant far enough ahead for the
 * news to reach them all, going by how long it took last time. */
static void wait_for_common_instant(Engine *engine)
{
    const int64_t least_lead_ns = 20 * MICROSECOND, most_lead_ns = 50 * MILLISECOND;
    int64_t proposed = clock_now();
    int64_t instant = common_time(&engine->clock, proposed) + engine->lead_ns + least_lead_ns;
    MPI_Allreduce(MPI_IN_PLACE, &instant, 1, MPI_INT64_T, MPI_MAX, engine->job->control);
    engine->lead_ns = MIN_OF(2 * (clock_now() - proposed), most_lead_ns);
    for (int64_t left; (left = instant - common_time(&engine->clock, clock_now())) > 0;)
        if (left > least_lead_ns / 2)
            sched_yield();
}

/* The barrier's messages cross, which leaves the leader's unacknowledged. With that outstanding TCP
 * would resend a lost packet within milliseconds, and the first trial would be spared the stall
 * that all later ones suffer. A word from the follower settles the connection. */
static void hear_from_follower(const Engine *engine)
{
    const Plan *plan = &engine->plan;
    if (plan->role == ROLE_EQUAL || plan->operations.count == 0)
        return;
    int peer = plan->operations.items->peer;
    if (plan->role == ROLE_FOLLOWS)
        MPI_Send(NULL, 0, MPI_BYTE, peer, 0, engine->job->control);
    else
        MPI_Recv(NULL, 0, MPI_BYTE, peer, 0, engine->job->control, MPI_STATUS_IGNORE);
}

static void start_together(Engine *engine)
{
    state_set(engine->state->phase, PHASE_BARRIER);
    barrier(engine);
    if (engine->pattern->start == START_ALIGNED)
        wait_for_common_instant(engine);
    else if (engine->pattern->start == START_BACK_TO_BACK)
        hear_from_follower(engine);
    state_set(engine->state->phase, PHASE_TRIAL);
}

static void run_apart(Loop *loop, TrialSpan *spans, int trials)
{
    for (int trial = 0; trial < trials; trial++) {
        if (trial > 0)
            start_together(loop->engine);
        int64_t start = clock_now(), end = run_trial(loop, start);
        spans[trial] = (TrialSpan){start, end};
        end_cycle(loop, end);
    }
}

/* One trial's end is the next one's start, so no delay can hide between them. */
static void run_back_to_back(Loop *loop, TrialSpan *spans, int trials)
{
    int64_t start = clock_now();
    for (int trial = 0; trial < trials; trial++) {
        int64_t end = run_trial(loop, start);
        spans[trial] = (TrialSpan){start, end};
        end_cycle(loop, end);
        start = end;
    }
}

/* Receive, send, read the clock. Returns the time of the last read. */
static int64_t run_answers(Loop *loop, const Step *in, const Step *out, TrialSpan *spans,
                           int trials, int64_t start)
{
    Transport *transport = loop->transport;
    const Step both[] = {*in, *out};
    bool direct = transport->answer && in->count == 1 && !out->in_flight;
    for (int trial = 0; trial < trials; trial++) {
        if (direct)
            transport->answer(transport, in->transfers, out->transfers);
        else
            run_steps(loop, both, 2);
        int64_t end = clock_now();
        spans[trial] = (TrialSpan){start, end};
        end_cycle(loop, end);
        start = end;
    }
    return start;
}

/* A read of the clock is a twentieth of a round trip through shared memory, unless it is taken
 * while the ping is on its way. So the leader's loop is turned by half a trial, and is the same as
 * the follower's. Its first send and last receive, which are left over, make up the last trial. */
static void lead_ping_pong(Loop *loop, TrialSpan *spans, int trials)
{
    const Step *ping = &loop->steps[0], *pong = &loop->steps[1];
    int64_t before = clock_now();
    run_steps(loop, ping, 1);
    int64_t start = clock_now(), first_send_ns = start - before;
    start = run_answers(loop, pong, ping, spans, trials - 1, start);
    run_steps(loop, pong, 1);
    int64_t end = clock_now();
    spans[trials - 1] = (TrialSpan){start - first_send_ns, end};
    end_cycle(loop, end);
}

static Loop create_loop(Engine *engine, int traced_trials, int64_t expected_cycle_ns)
{
    const Exchange *exchange = &engine->exchange;
    size_t stamps = (size_t)traced_trials * exchange->transfers.count;
    if (traced_trials) { /* written now, so that no trial waits for their pages or cache lines */
        array_reserve(engine->tracer.stamps, stamps);
        memset(engine->tracer.stamps.items, 0, stamps * sizeof(Stamp));
    }
    return (Loop){
        .engine = engine,
        .transport = exchange->transport,
        .steps = exchange->steps.items,
        .step_count = (int)exchange->steps.count,
        .plain = !exchange->staged && !traced_trials,
        .stamps = traced_trials ? engine->tracer.stamps.items : NULL,
        .slow_cycle_ns = MAX_OF(engine_slow_cycle_ns(engine), 2 * expected_cycle_ns),
    };
}

void batch_run_once(Engine *engine)
{
    Loop loop = create_loop(engine, 0, 0);
    run_trial(&loop, 0);
    barrier(engine);
}

static void run_trials(Loop *loop, int trials)
{
    Engine *engine = loop->engine;
    if (engine->pattern->start != START_BACK_TO_BACK)
        run_apart(loop, engine->spans, trials);
    else if (!engine->work.round_trip || !loop->plain || loop->step_count == 0)
        run_back_to_back(loop, engine->spans, trials);
    else if (engine->plan.role == ROLE_LEADS)
        lead_ping_pong(loop, engine->spans, trials);
    else
        run_answers(loop, &loop->steps[0], &loop->steps[1], engine->spans, trials, clock_now());
}

/* Also a barrier: no rank checks payloads or reads counters while another is still being timed. */
static BatchEnd close_batch(Engine *engine, const Loop *loop, int64_t start_ns, bool dozes)
{
    Transport *transport = engine->exchange.transport;
    bool exact_clock = engine->config->per_message || engine->pattern->start == START_ALIGNED;
    BatchEnd outcome = {
        .elapsed_ns = loop->last_end_ns - start_ns,
        .slowest_cycle_ns = loop->slowest_cycle_ns,
        .negative_closing_ns = -engine->closing_ns,
        .failed = engine->failed,
        .save_due = collect_is_due(engine),
        .clock_stale = clock_sync_is_stale(&engine->clock, exact_clock ? SECOND : 30 * SECOND),
    };
    state_enter(engine->state, PHASE_BATCH_END);
    if (dozes)
        barrier_dozing(engine->job);
    else if (engine->work.by_pair || transport->progress)
        barrier_while(engine->job->control, progress_transport, transport);
    int64_t closing = clock_now();
    MPI_Allreduce(MPI_IN_PLACE, &outcome, sizeof outcome / sizeof(int64_t), MPI_INT64_T, MPI_MAX,
                  engine->job->control);
    engine->closing_ns = clock_now() - closing;
    return outcome;
}

BatchEnd batch_run(Engine *engine, const Batch *batch, int64_t expected_cycle_ns)
{
    Loop loop = create_loop(engine, engine_traces(engine) ? batch->trials : 0, expected_cycle_ns);
    RankState *state = engine->state;
    loop.final_progress = state_get(state->progress) + batch->trials;
    state_set(state->trial_offset, batch->first_trial - state_get(state->progress));

    if (engine->sampler_is_stale || clock_now() - engine->sampler.read_ns > loop.slow_cycle_ns)
        sampler_skip(&engine->sampler);
    int64_t start = loop.last_end_ns = clock_now();
    start_together(engine);
    run_trials(&loop, batch->trials);

    bool dozes = engine->work.by_pair && loop.step_count == 0;
    BatchEnd outcome = close_batch(engine, &loop, start, dozes);
    bool quiet = outcome.slowest_cycle_ns < engine->config->stall_floor_ns;
    bool may_have_connected = engine->plan_is_new || loop.slowest_cycle_ns > loop.slow_cycle_ns;
    sampler_sample(&engine->sampler, (quiet ? SAMPLE_QUIET : 0) |
                                         (may_have_connected ? SAMPLE_NEW_SOCKETS : 0) |
                                         (dozes ? SAMPLE_DOZED : 0));
    engine->plan_is_new = false;
    return outcome;
}
