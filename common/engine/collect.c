/* Brings trials and counters to rank 0 and onto the disk. Only each trial's slowest rank arrives,
 * so the work there does not grow with the number of ranks. */
#include "base/clock.h"
#include "engine/internal.h"

static void keep_slowest(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    (void)type;
    const Slowest *other = in;
    for (Slowest *own = in_out, *end = own + *count; own < end; own++, other++) {
        bool slower = other->time_ns > own->time_ns ||
                      (other->time_ns == own->time_ns && other->rank < own->rank);
        Slowest both = slower ? *other : *own;
        both.total_ns = own->total_ns + other->total_ns;
        both.timers = own->timers + other->timers;
        both.fastest_ns = MIN_OF(own->fastest_ns, other->fastest_ns);
        *own = both;
    }
}

void collect_open(Engine *engine)
{
    Pending *pending = &engine->pending;
    MPI_Type_contiguous(sizeof(Slowest) / sizeof(int64_t), MPI_INT64_T, &pending->type);
    MPI_Type_commit(&pending->type);
    MPI_Op_create(keep_slowest, true, &pending->keep_slowest);
}

void collect_close(Engine *engine)
{
    Pending *pending = &engine->pending;
    MPI_Type_free(&pending->type);
    MPI_Op_free(&pending->keep_slowest);
    array_free(pending->batches);
    array_free(pending->trials);
    array_free(pending->pair_trials);
    array_free(pending->rows);
}

static Trial to_trial(const Engine *engine, const Batch *batch, int index, const Slowest *slowest)
{
    int halves = engine->work.round_trip ? 2 : 1;
    return (Trial){
        .bytes = batch->bytes,
        .time_ns = slowest->time_ns / halves,
        .mean_ns = slowest->total_ns / MAX_OF(slowest->timers, 1) / halves,
        .start_ns = slowest->start_ns,
        .end_ns = slowest->start_ns + slowest->time_ns,
        .trial = batch->first_trial + index,
        .slowest_rank = (int)slowest->rank,
        .pass = batch->pass,
        .root = batch->root,
        .pair = engine->work.by_pair ? engine->plan.pair : NO_PAIR,
        .experiment = batch->experiment,
        .warmup = batch->warmup,
    };
}

void collect_batch(Engine *engine, const Batch *batch)
{
    Pending *pending = &engine->pending;
    bool times = plan_is_timed(&engine->plan);
    for (int i = 0; i < batch->trials; i++) {
        const TrialSpan *span = &engine->spans[i];
        int64_t time_ns = span->end_ns - span->start_ns;
        Slowest own = {
            time_ns, common_time(&engine->clock, span->start_ns), engine->job->rank, time_ns, 1,
            time_ns};
        if (!engine->work.by_pair)
            array_push(pending->trials,
                       times ? own : (Slowest){.time_ns = -1, .fastest_ns = INT64_MAX});
        else if (times)
            array_push(pending->pair_trials, to_trial(engine, batch, i, &own));
    }
    if (!engine->work.by_pair)
        array_push(pending->batches, *batch);
}

/* As often as is cheap, and at least every second, since a killed job loses what is pending. */
bool collect_is_due(const Engine *engine)
{
    const Pending *pending = &engine->pending;
    return pending->saving_ns < MILLISECOND || pending->trials.count >= MAX_BATCH_TRIALS ||
           clock_now() - pending->saved_ns > MIN_OF(20 * pending->saving_ns, SECOND);
}

/* Back to back, ranks are out of step, and one delay holds each up in a different trial. It belongs
 * to the first; `counted` is the latest long stretch that a trial has been charged with. */
static void count_delay_once(Slowest *trial, TrialSpan *counted, int64_t least_ns)
{
    int64_t end_ns = trial->start_ns + trial->time_ns;
    int64_t shared_ns =
        MIN_OF(end_ns, counted->end_ns) - MAX_OF(trial->start_ns, counted->start_ns);
    if (shared_ns > least_ns) {
        trial->time_ns = MAX_OF(trial->time_ns - shared_ns, trial->fastest_ns);
        trial->start_ns = end_ns - trial->time_ns;
        counted->end_ns = MAX_OF(counted->end_ns, end_ns);
    } else if (trial->time_ns > least_ns) {
        *counted = (TrialSpan){trial->start_ns, end_ns};
    }
}

static void save_trials(Engine *engine)
{
    Pending *pending = &engine->pending;
    bool root = engine->job->rank == 0;
    MPI_Reduce(root ? MPI_IN_PLACE : pending->trials.items, root ? pending->trials.items : NULL,
               (int)pending->trials.count, pending->type, pending->keep_slowest, 0,
               engine->job->control);
    Slowest *slowest = pending->trials.items;
    TrialSpan counted = {0};
    array_each (const Batch, batch, pending->batches) {
        for (int i = 0; root && i < batch->trials; i++, slowest++) {
            if (engine->pattern->start == START_BACK_TO_BACK && slowest->timers > 1)
                count_delay_once(slowest, &counted, engine_slow_cycle_ns(engine));
            array_push(pending->rows, to_trial(engine, batch, i, slowest));
        }
    }
    pending->batches.count = pending->trials.count = 0;
}

static void take_pair_trials(void *records, size_t count, void *context)
{
    Pending *pending = context;
    for (size_t i = 0; i < count; i++)
        array_push(pending->rows, ((const Trial *)records)[i]);
}

static int compare_starts(const void *a, const void *b)
{
    return ORDER_OF(((const Trial *)a)->start_ns, ((const Trial *)b)->start_ns);
}

static void save_pair_trials(Engine *engine)
{
    Pending *pending = &engine->pending;
    job_funnel(engine->job, pending->pair_trials.items, pending->pair_trials.count, sizeof(Trial),
               take_pair_trials, pending);
    array_sort(pending->rows, compare_starts);
    pending->pair_trials.count = 0;
}

static void take_intervals(void *records, size_t count, void *writer)
{
    run_writer_add_intervals(writer, records, count);
}

static void save_intervals(Engine *engine)
{
    Sampler *sampler = &engine->sampler;
    array_each (CounterInterval, interval, sampler->intervals) {
        int64_t length_ns = interval->end_ns - interval->start_ns;
        interval->start_ns = common_time(&engine->clock, interval->start_ns);
        interval->end_ns = interval->start_ns + length_ns;
    }
    job_funnel(engine->job, sampler->intervals.items, sampler->intervals.count,
               sizeof(CounterInterval), take_intervals, &engine->writer);
    sampler->intervals.count = 0;
}

void collect_save(Engine *engine)
{
    int64_t start = clock_now();
    state_enter(engine->state, PHASE_SAVING);
    if (engine->work.by_pair)
        save_pair_trials(engine);
    else if (engine->pending.trials.count > 0)
        save_trials(engine);
    save_intervals(engine);

    Error error;
    if (engine->job->rank == 0) {
        run_writer_add_trials(&engine->writer, engine->pending.rows.items,
                              engine->pending.rows.count);
        engine->pending.rows.count = 0;
        engine_note(engine, run_writer_flush(&engine->writer, &error), &error);
    }
    /* No rank starts to wait for a trial while rank 0 is still writing. */
    MPI_Barrier(engine->job->control);
    engine->pending.saved_ns = clock_now();
    engine->pending.saving_ns = engine->pending.saved_ns - start;
}
