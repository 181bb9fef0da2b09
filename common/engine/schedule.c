/* Runs a series: passes over the sizes, a visit to each size and round in a pass, and batches
 * within a visit. Every rank takes the same decisions, from the outcomes that end the batches. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/random.h"
#include "engine/internal.h"

enum { DEFAULT_PASSES = 3, MOST_DEFAULT_WARMUPS = 100, FEWEST_TRIALS_A_VISIT = 2 };

/* Long enough that the gaps between batches hide few stalls; short enough to save often. */
#define SHORTEST_BATCH_NS (20 * MILLISECOND)
#define LONGEST_BATCH_NS (500 * MILLISECOND)
#define WARMUP_NS (2 * MILLISECOND)
#define MOST_STAMPS_A_BATCH 65536

typedef struct {
    int64_t bytes;
    int64_t cycle_ns, fastest_cycle_ns; /* means over a batch; 0 until one has run */
    int64_t fastest_trial_ns;           /* for the tracer */
    int longest_batch;
} SizeState;

/* A visit ends after `most` trials, or once it has had `fewest` and used up its time. */
typedef struct {
    int fewest, most;
    int64_t time_ns;
} Quota;

typedef struct {
    Engine *engine;
    const Series *series;
    int experiment, passes, rounds;
    int most_trials;      /* for each size */
    int64_t size_time_ns; /* likewise, or 0 */
    double visits, visits_begun;
    int64_t start_ns;
    bool poisoned;
} Schedule;

static int take_trial_numbers(Engine *engine, int64_t bytes, int count)
{
    size_t low = 0, high = engine->trial_counters.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (engine->trial_counters.items[middle].bytes < bytes)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == engine->trial_counters.count || engine->trial_counters.items[low].bytes != bytes) {
        array_push(engine->trial_counters, (TrialCounter){0});
        TrialCounter *place = &engine->trial_counters.items[low];
        memmove(place + 1, place, (engine->trial_counters.count - 1 - low) * sizeof *place);
        *place = (TrialCounter){bytes, 0};
    }
    return (engine->trial_counters.items[low].next_trial += count) - count;
}

/* Batches grow eightfold at most, so a size that turns out slow does not go long without a save. */
static int batch_length(const Schedule *schedule, const SizeState *size, const Quota *left,
                        int64_t closing_ns)
{
    const Engine *engine = schedule->engine;
    if (size->cycle_ns == 0 || engine->config->check == CHECK_EVERY)
        return 1;
    int64_t target_ns = MIN_OF(MAX_OF(16 * closing_ns, SHORTEST_BATCH_NS), LONGEST_BATCH_NS);
    int64_t length = MIN_OF(target_ns / size->cycle_ns, 8 * (int64_t)size->longest_batch);
    length = MIN_OF(length, MAX_OF(left->time_ns / size->cycle_ns + 1, left->fewest));
    if (engine_traces(engine))
        length = MIN_OF(length, MOST_STAMPS_A_BATCH / engine->most_transfers);
    return (int)MAX_OF(MIN_OF(length, MIN_OF(left->most, MAX_BATCH_TRIALS)), 1);
}

static void check_payloads(Schedule *schedule, bool poison)
{
    Engine *engine = schedule->engine;
    Error error;
    if (engine->config->check == CHECK_OFF || schedule->poisoned == poison)
        return;
    state_enter(engine->state, PHASE_CHECKING);
    engine_note(engine, (poison ? exchange_poison : exchange_verify)(&engine->exchange, &error),
                &error);
    schedule->poisoned = poison;
}

static void record_batch(Schedule *schedule, SizeState *size, const Batch *batch,
                         const BatchEnd *outcome, double visit_share)
{
    Engine *engine = schedule->engine;
    double share_done = (schedule->visits_begun - 1 + visit_share) / schedule->visits;
    engine->run->timing.trials_ns += outcome->elapsed_ns;
    engine->agreed_closing_ns = -outcome->negative_closing_ns;
    collect_batch(engine, batch);
    if (engine_traces(engine))
        trace_batch(engine, batch, share_done, &size->fastest_trial_ns);
    if (outcome->save_due)
        collect_save(engine);
    if (outcome->clock_stale)
        clock_sync_refresh(&engine->clock);
    if (engine->job->rank == 0 && schedule->series->on_progress)
        schedule->series->on_progress(share_done, clock_now() - schedule->start_ns);
    /* Sleeping and control traffic are no evidence about trials. */
    engine->sampler_is_stale = outcome->save_due || outcome->clock_stale || engine_traces(engine);
}

static void learn_pace(SizeState *size, int trials, int64_t elapsed_ns)
{
    size->longest_batch = MAX_OF(size->longest_batch, trials);
    size->cycle_ns = MAX_OF(elapsed_ns / trials, 1);
    if (size->fastest_cycle_ns == 0 || size->cycle_ns < size->fastest_cycle_ns)
        size->fastest_cycle_ns = size->cycle_ns;
}

/* Where the count is free, a trial of over a second needs no company in its visit. */
static void spend(Quota *left, const SizeState *size, int trials, int64_t elapsed_ns)
{
    bool count_is_free = left->fewest < left->most;
    left->fewest = count_is_free && size->fastest_cycle_ns > SECOND ? 0 : left->fewest - trials;
    left->most -= trials;
    left->time_ns -= elapsed_ns;
}

static bool is_spent(const Quota *left)
{
    return left->most <= 0 || (left->fewest <= 0 && left->time_ns <= 0);
}

static double share_spent(const Quota *left, const Quota *whole)
{
    double of_time = fmin(1 - (double)left->time_ns / (double)whole->time_ns, 0.99);
    return is_spent(left) ? 1 : fmax(1 - (double)left->most / whole->most, of_time);
}

/* False if some rank has failed. */
static bool run_quota(Schedule *schedule, SizeState *size, Batch batch, Quota quota)
{
    Engine *engine = schedule->engine;
    for (Quota left = quota; !is_spent(&left);) {
        batch.trials = batch_length(schedule, size, &left, engine->agreed_closing_ns);
        batch.first_trial = take_trial_numbers(engine, size->bytes, batch.trials);
        check_payloads(schedule, true);
        BatchEnd outcome = batch_run(engine, &batch, size->fastest_cycle_ns);
        if (outcome.failed)
            return false;
        if (engine->config->check == CHECK_EVERY)
            check_payloads(schedule, false);
        learn_pace(size, batch.trials, outcome.elapsed_ns);
        spend(&left, size, batch.trials, outcome.elapsed_ns);
        record_batch(schedule, size, &batch, &outcome,
                     batch.warmup ? 0 : share_spent(&left, &quota));
    }
    return true;
}

/* How many of the trials numbered first to end - 1 fall to a round. Rotating roots take turns; a
 * pair matrix gives each round all of them. */
static int trials_of_round(const Schedule *schedule, int64_t first, int64_t end, int round)
{
    int rounds = schedule->rounds;
    if (schedule->engine->work.by_pair)
        return (int)(end - first);
    return (int)((end + rounds - 1 - round) / rounds - (first + rounds - 1 - round) / rounds);
}

static Quota warmup_quota(const Schedule *schedule, int pass, int round)
{
    if (schedule->series->warmup == AUTOMATIC)
        return (Quota){1, pass == 0 ? MOST_DEFAULT_WARMUPS : 0, WARMUP_NS};
    int trials = pass == 0 ? trials_of_round(schedule, 0, schedule->series->warmup, round) : 0;
    return (Quota){trials, trials, INT64_MAX};
}

static Quota trial_quota(const Schedule *schedule, int pass, int round)
{
    int64_t total = schedule->most_trials;
    int most = trials_of_round(schedule, total * pass / schedule->passes,
                               total * (pass + 1) / schedule->passes, round);
    if (schedule->size_time_ns == 0)
        return (Quota){most, most, INT64_MAX};
    return (Quota){FEWEST_TRIALS_A_VISIT, most,
                   MAX_OF(schedule->size_time_ns / schedule->passes / schedule->rounds, 1)};
}

static bool visit(Schedule *schedule, SizeState *size, int pass, int round)
{
    Engine *engine = schedule->engine;
    Quota warmups = warmup_quota(schedule, pass, round),
          trials = trial_quota(schedule, pass, round);
    Error error;
    schedule->visits_begun++;
    if (warmups.most + (int64_t)trials.most == 0)
        return true;
    if (!engine_prepare(engine, round, size->bytes, &error))
        job_abort(engine->job, &error);
    Batch batch = {
        .bytes = size->bytes,
        .pass = schedule->series->first_pass + pass,
        .root = engine->plan.root,
        .experiment = schedule->experiment,
        .warmup = true,
    };
    if (!run_quota(schedule, size, batch, warmups))
        return false;
    batch.warmup = false;
    if (!run_quota(schedule, size, batch, trials))
        return false;
    check_payloads(schedule, false);
    return true;
}

/* Stops early if some rank has failed. */
static void run_passes(Schedule *schedule)
{
    const Series *series = schedule->series;
    const EngineConfig *config = schedule->engine->config;
    SizeState *sizes = allocate(series->size_count, sizeof *sizes);
    int64_t *order = allocate(series->size_count, sizeof *order);
    for (size_t i = 0; i < series->size_count; i++) {
        sizes[i].bytes = series->sizes[i];
        order[i] = (int64_t)i;
    }
    Random random = {(uint64_t)config->seed};
    bool ok = true;
    for (int pass = 0; ok && pass < schedule->passes; pass++) {
        if (config->order == ORDER_SHUFFLED)
            random_shuffle(&random, order, series->size_count);
        for (size_t i = 0; ok && i < series->size_count; i++)
            for (int round = 0; ok && round < schedule->rounds; round++)
                ok = visit(schedule, &sizes[order[i]], pass, round);
    }
    free(sizes);
    free(order);
}

/* Without -t a sweep takes a few seconds. Windows get least of it, since their large sizes take
 * long enough at the fewest trials. */
static void choose_counts(Schedule *schedule)
{
    const Engine *engine = schedule->engine;
    const Series *series = schedule->series;
    schedule->most_trials = series->trials;
    schedule->size_time_ns = series->time_limit_ns;
    if (series->trials == AUTOMATIC) {
        bool quick = engine->pattern->start == START_BACK_TO_BACK && !engine->work.by_pair;
        int64_t sweep_ns = !quick                    ? 3 * SECOND
                           : engine->work.round_trip ? 2 * SECOND
                                                     : 400 * MILLISECOND;
        schedule->most_trials = MAX_OF(engine_traces(engine) ? 1000 : 10000, schedule->rounds);
        schedule->size_time_ns = MAX_OF(sweep_ns / (int64_t)series->size_count, 1);
    }
    int usual_passes = engine->config->order == ORDER_ASCENDING ? 1 : DEFAULT_PASSES;
    schedule->passes =
        MIN_OF(series->passes == AUTOMATIC ? usual_passes : series->passes, schedule->most_trials);
    schedule->visits = (double)series->size_count * schedule->passes * schedule->rounds;
}

static bool trace_fits_budget(const Schedule *schedule)
{
    const Engine *engine = schedule->engine;
    const Series *series = schedule->series;
    double warmups = series->warmup == AUTOMATIC ? MOST_DEFAULT_WARMUPS : series->warmup;
    double repeats = engine->work.by_pair ? schedule->rounds : 1;
    return (schedule->most_trials + warmups) * repeats * (double)series->size_count *
               (double)engine->traced_messages <=
           (double)engine->config->trace_budget;
}

bool engine_measure(Engine *engine, const Series *series, Error *error)
{
    engine_select(engine, series);
    Schedule schedule = {
        .engine = engine,
        .series = series,
        .experiment = series->experiment
                          ? (int)texts_intern(&engine->run->experiments, series->experiment)
                          : MAIN_EXPERIMENT,
        .rounds = engine_rounds(engine),
        .start_ns = clock_now(),
    };
    if (schedule.rounds == 0)
        return true;
    choose_counts(&schedule);
    engine->tracer.keep_all = trace_fits_budget(&schedule);
    engine->sampler_is_stale = true;
    run_passes(&schedule);
    collect_save(engine);
    engine->run->timing.measuring_ns += clock_now() - schedule.start_ns;
    return engine_agree(engine, error);
}
