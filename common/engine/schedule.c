#include "engine/schedule.h"

#include "base/clock.h"
#include "base/random.h"
#include "engine/collect.h"
#include "engine/verify.h"
#include "engine/watch/watch.h"

enum { DEFAULT_PASSES = 3, MOST_DEFAULT_TRIALS = 10000, MOST_DEFAULT_TRACED_TRIALS = 1000 };

/* So many stamps stay within a core's cache. */
enum { MOST_STAMPS_A_BATCH = 65536 };

typedef struct {
    int64_t bytes, compute_ns;
    int round; /* being visited */
    Pace pace;
    int64_t fastest_trial_ns; /* for the tracer */
} SizeState;

/* Untimed trials that are verified in place of some that were chosen in a visit. */
typedef struct {
    SizeState size;
    int trials;
} ExtraTrials;

typedef struct {
    Measurement *measurement;
    const Series *series;
    Allowance allowance;
    int experiment;
    bool traces;
    double visits, visits_begun;
    int64_t start_ns;
    int64_t closing_ns;           /* what ending the last batch took, at best */
    int64_t connections_saved_ns; /* the run's time in trials by then */
    Watch watch;                  /* all zero unless the series is one */
    SpotChecks checks;
    ARRAY(ExtraTrials) extras; /* they wait for the end of the series, and leave no gaps in it */
    bool failed;               /* on this rank; the next batch's end tells the others */
    Error error;               /* the first */
} Schedule;

static void note(Schedule *schedule, bool ok, const Error *error)
{
    if (!ok && !schedule->failed)
        schedule->error = *error;
    schedule->failed |= !ok;
}

static void save(Schedule *schedule, bool last)
{
    Measurement *measurement = schedule->measurement;
    int64_t trials_ns = measurement->run->timing.trials_ns;
    if (last || connections_are_due(trials_ns, schedule->connections_saved_ns)) {
        collector_save_connections(measurement->collector);
        schedule->connections_saved_ns = trials_ns;
    }
    Error error;
    note(schedule, collector_save(measurement->collector, &error), &error);
}

static bool has_failed(Schedule *schedule)
{
    const Verifier *verifier = &schedule->measurement->batcher.verifier;
    note(schedule, !verifier->failed, &verifier->error);
    return schedule->failed;
}

static bool verifies_every_trial(const Spec *spec)
{
    return spec->check == CHECK_EVERY || spec->use.rotation == ROTATE_FRESH;
}

/* Returns how many trials were chosen that cannot be verified where they are: that would split a
 * back-to-back batch, or warm buffers that rotate to stay cold. */
static int choose_trials_to_verify(Schedule *schedule, const SizeState *size, const Batch *batch,
                                   const Quota *left)
{
    Batcher *batcher = &schedule->measurement->batcher;
    if (verifies_every_trial(batcher->spec)) {
        array_push(batcher->to_verify, 0);
        return 0;
    }
    if (!batch->warmup)
        spot_checks_draw(&schedule->checks, left, &size->pace, batch->trials, &batcher->to_verify);
    if ((batch->trials == 1 || batcher->mode.start != START_BACK_TO_BACK) &&
        batcher->spec->use.rotation <= 0)
        return 0;
    int extra = (int)batcher->to_verify.count;
    batcher->to_verify.count = 0;
    return extra;
}

/* A watch may end at any time, so it runs them at once. */
static void add_extra_trials(Schedule *schedule, const SizeState *size, int trials)
{
    if (schedule->watch.duration_ns > 0) {
        batcher_run_verified(&schedule->measurement->batcher, trials);
        schedule->watch.checking_ns += trials * size->pace.cycle_ns;
        return;
    }
    array_each (ExtraTrials, extra, schedule->extras)
        if (extra->size.bytes == size->bytes && extra->size.round == size->round) {
            extra->trials += trials;
            return;
        }
    array_push(schedule->extras, (ExtraTrials){*size, trials});
}

static int64_t longest_batch(const Schedule *schedule)
{
    const Measurement *measurement = schedule->measurement;
    if (measurement->spec->check == CHECK_EVERY || spec_separates_trials(measurement->spec) ||
        schedule->series->in_step)
        return 1;
    int64_t traceable =
        MOST_STAMPS_A_BATCH / measurement->survey.most_transfers / measurement->spec->threads;
    return schedule->traces ? MIN_OF(traceable, MAX_BATCH_TRIALS) : MAX_BATCH_TRIALS;
}

static void note_groups(Run *run, const Batch *batch, int64_t largest)
{
    if (largest <= 1 || batch->warmup || batch->experiment != MAIN_EXPERIMENT)
        return;
    run->clock.largest_group = MAX_OF(run->clock.largest_group, largest);
    array_push(run->grouped_sizes, batch->bytes);
    integers_make_set(&run->grouped_sizes);
}

static void record_batch(Schedule *schedule, SizeState *size, const Batch *batch,
                         const BatchEnd *end, double visit_share)
{
    Measurement *measurement = schedule->measurement;
    Launch *launch = measurement->launch;
    double share_done = schedule->watch.duration_ns > 0
                            ? schedule->watch.share_done
                            : (schedule->visits_begun - 1 + visit_share) / schedule->visits;
    if (!series_is_plain(schedule->series)) /* which is none of the benchmark's time */
        measurement->run->timing.trials_ns += end->elapsed_ns;
    note_groups(measurement->run, batch, end->largest_group);
    schedule->closing_ns = -end->minus_least_closing_ns;
    measurement->collector->timed_remotely |= end->timed_remotely;
    collector_add(measurement->collector, batch,
                  plan_is_timed(&measurement->planner.plan) ? measurement->batcher.spans : NULL);
    if (schedule->watch.duration_ns > 0 && !end->save_due)
        collector_gather(measurement->collector);
    if (schedule->traces)
        tracer_end_batch(&measurement->tracer, batch, share_done, &size->fastest_trial_ns);
    if (end->save_due && !schedule->watch.is_over)
        save(schedule, false);
    if (end->clock_stale && !schedule->watch.is_over)
        clock_sync_refresh(&launch->clock);
    const Observer *observer = &schedule->series->observer;
    if (launch->job->rank == 0 && observer->on_progress)
        observer->on_progress(observer->context, share_done, clock_now() - schedule->start_ns);
    measurement->batcher.did_other_work = end->save_due || end->clock_stale || schedule->traces;
}

/* False if some rank has failed. */
static bool prepare(Schedule *schedule, const SizeState *size)
{
    Error error;
    int64_t start_ns = clock_now();
    bool ok = measurement_prepare(schedule->measurement, size->round, size->bytes, size->compute_ns,
                                  &error);
    schedule->watch.checking_ns += clock_now() - start_ns;
    note(schedule, ok, &error);
    return ok;
}

/* Likewise. */
static bool run_quota(Schedule *schedule, SizeState *size, Batch batch, Quota quota)
{
    Measurement *measurement = schedule->measurement;
    Collector *collector = measurement->collector;
    bool renews = measurement->spec->use.rotation == ROTATE_FRESH;
    bool measured = batch.experiment == MAIN_EXPERIMENT && !batch.warmup;
    measurement->launch->sampler.size_class = measured ? size_class_of(size->bytes) : UNAVAILABLE;
    for (Quota left = quota; !quota_is_spent(&left) && !schedule->watch.is_over;) {
        int wanted =
            quota_next_batch(&left, &size->pace, schedule->closing_ns, longest_batch(schedule));
        batch.trials =
            schedule->watch.duration_ns > 0 ? MIN_OF(wanted, MOST_TRIALS_A_WATCHED_BATCH) : wanted;
        batch.first_trial = collector_number_trials(collector, size->bytes, batch.trials);
        if (renews && !prepare(schedule, size))
            return false;
        measurement->batcher.did_other_work |= renews;
        int extra_trials = choose_trials_to_verify(schedule, size, &batch, &left);
        measurement->batcher.is_brief =
            batch.trials < wanted && extra_trials == 0 && !schedule->traces && !renews;
        Stamp *stamps =
            schedule->traces ? tracer_begin_batch(&measurement->tracer, batch.trials) : NULL;
        BatchEnd end = {.failed = has_failed(schedule),
                        .save_due = collector_is_due(collector),
                        .timed_remotely = measurement->launch->job->rank > 0 &&
                                          plan_is_timed(&measurement->planner.plan)};
        watch_begin_batch(&schedule->watch, &end);
        batcher_run(&measurement->batcher, &batch, &size->pace, stamps, &end);
        if (end.failed)
            return false;
        watch_end_batch(&schedule->watch, &batch, &end);
        quota_spend(&left, &size->pace, batch.trials, end.elapsed_ns + measurement->spec->gap_ns);
        record_batch(schedule, size, &batch, &end,
                     batch.warmup ? 0 : quota_share_spent(&left, &quota));
        if (extra_trials > 0)
            add_extra_trials(schedule, size, extra_trials);
    }
    return true;
}

/* Likewise. However few trials are chosen, what the last leaves behind is verified. A byte that it
 * misses may have come in an earlier one, and only a spot check sees that. So where trials are too
 * long for spot checks, the last has the poison to itself. */
static bool run_and_verify(Schedule *schedule, SizeState *size, Batch batch, Quota trials)
{
    Batcher *batcher = &schedule->measurement->batcher;
    if (quota_is_spent(&trials) || schedule->watch.is_over)
        return true;
    if (!run_quota(schedule, size, batch, quota_take_early_trials(&trials, &size->pace)))
        return false;
    batcher_poison(batcher);
    if (!run_quota(schedule, size, batch, trials))
        return false;
    verifier_check(&batcher->verifier);
    return true;
}

/* With the one that has just begun. */
static double visits_left(const Schedule *schedule)
{
    const Watch *watch = &schedule->watch;
    if (watch->duration_ns > 0)
        return (1 - watch->share_done) * (double)watch->duration_ns / (double)watch->visit.time_ns;
    return schedule->visits - schedule->visits_begun + 1;
}

/* False if some rank has failed, or a watch is over. */
static bool visit(Schedule *schedule, SizeState *size, int pass, int round)
{
    Measurement *measurement = schedule->measurement;
    bool watches = schedule->watch.duration_ns > 0;
    Quota warmups = warmup_quota(&schedule->allowance, pass, round),
          trials = watches ? schedule->watch.visit : trial_quota(&schedule->allowance, pass, round);
    schedule->visits_begun++;
    if (warmups.most + (int64_t)trials.most == 0)
        return true;
    if (collector_is_at_risk(measurement->collector, size->bytes, pass)) {
        save(schedule, false);
        measurement->batcher.did_other_work = true;
    }
    size->round = round;
    if (!prepare(schedule, size))
        return false;
    Batch batch = {
        .bytes = size->bytes,
        .pass = watches ? watch_pass(&schedule->watch) : schedule->series->first_pass + pass,
        .root = measurement->planner.plan.root,
        .pair = measurement->planner.plan.pair,
        .experiment = schedule->experiment,
        .warmup = true,
    };
    spot_checks_begin_visit(&schedule->checks, &trials, visits_left(schedule));
    if (!run_quota(schedule, size, batch, warmups))
        return false;
    batch.warmup = false;
    if (!(verifies_every_trial(measurement->spec) ? run_quota(schedule, size, batch, trials)
                                                  : run_and_verify(schedule, size, batch, trials)))
        return false;
    return !schedule->watch.is_over;
}

/* Stops early, and is false, likewise. */
static bool run_passes(Schedule *schedule)
{
    const Series *series = schedule->series;
    const Spec *spec = schedule->measurement->spec;
    SizeState *sizes = allocate(series->size_count, sizeof *sizes);
    int64_t *order = allocate(series->size_count, sizeof *order);
    for (size_t i = 0; i < series->size_count; i++) {
        sizes[i].bytes = series->sizes[i];
        sizes[i].compute_ns = series->compute_ns ? series->compute_ns[i] : 0;
        order[i] = (int64_t)i;
    }
    Random random = {(uint64_t)spec->seed};
    bool ok = true;
    int passes = series->duration_ns > 0 ? INT32_MAX : schedule->allowance.passes;
    for (int pass = 0; ok && pass < passes; pass++) {
        if (spec->order == ORDER_SHUFFLED)
            random_shuffle(&random, order, series->size_count);
        for (size_t i = 0; ok && i < series->size_count; i++)
            for (int round = 0; ok && round < schedule->allowance.rounds; round++)
                ok = visit(schedule, &sizes[order[i]], pass, round);
    }
    free(sizes);
    free(order);
    return ok;
}

static void run_extra_trials(Schedule *schedule)
{
    array_each (const ExtraTrials, extra, schedule->extras) {
        if (!prepare(schedule, &extra->size))
            return;
        batcher_run_verified(&schedule->measurement->batcher, extra->trials);
    }
}

/* Without -t a sweep takes a few seconds. Windows get least of it, since their large sizes take
 * long enough at the fewest trials. */
static int64_t default_sweep_ns(const Spec *spec)
{
    if (spec->pattern.start != START_BACK_TO_BACK || spec->benchmark->by_pair)
        return 3 * SECOND;
    return spec->benchmark->round_trip ? 2 * SECOND : 400 * MILLISECOND;
}

static Allowance choose_allowance(const Schedule *schedule)
{
    const Spec *spec = schedule->measurement->spec;
    const Series *series = schedule->series;
    Allowance allowance = {
        .trials = series->trials,
        .warmup = series->warmup,
        .time_ns = series->time_limit_ns,
        .passes = series->passes,
        .rounds = planner_rounds(&schedule->measurement->planner),
        .by_pair = spec->benchmark->by_pair,
    };
    if (series->trials == AUTOMATIC) {
        int most = schedule->traces ? MOST_DEFAULT_TRACED_TRIALS : MOST_DEFAULT_TRIALS;
        allowance.trials = MAX_OF(most, allowance.rounds);
        allowance.time_ns = MAX_OF(default_sweep_ns(spec) / (int64_t)series->size_count, 1);
    }
    if (series->passes == AUTOMATIC)
        allowance.passes = spec->order == ORDER_ASCENDING ? 1 : DEFAULT_PASSES;
    allowance.passes = MIN_OF(MAX_OF(allowance.passes, 1), allowance.trials);
    return allowance;
}

static bool trace_fits_budget(const Schedule *schedule)
{
    const Measurement *measurement = schedule->measurement;
    const Allowance *allowance = &schedule->allowance;
    double warmups = allowance->warmup == AUTOMATIC ? MOST_DEFAULT_WARMUPS : allowance->warmup;
    double repeats = allowance->by_pair ? allowance->rounds : 1;
    return (allowance->trials + warmups) * repeats * (double)schedule->series->size_count *
               (double)measurement->survey.messages <=
           (double)measurement->spec->trace_budget;
}

bool measurement_run(Measurement *measurement, const Series *series, Error *error)
{
    Run *run = measurement->run;
    const Spec *spec = measurement->spec;
    planner_select(&measurement->planner, series);
    measurement->batcher.mode = measurement->collector->mode =
        planner_timing_mode(&measurement->planner);
    measurement->collector->joins_readings = series->joins_readings;
    Schedule schedule = {
        .measurement = measurement,
        .series = series,
        .experiment = series->experiment ? (int)texts_intern(&run->experiments, series->experiment)
                                         : MAIN_EXPERIMENT,
        .traces = spec->per_message && !series->experiment,
        .start_ns = clock_now(),
        .checks = {.random = {~(uint64_t)spec->seed},
                   .left = series->experiment || spec->check == CHECK_OFF ? 0 : SPOT_CHECKS},
    };
    if (planner_rounds(&measurement->planner) == 0)
        return true;
    schedule.allowance = choose_allowance(&schedule);
    schedule.visits =
        (double)series->size_count * schedule.allowance.passes * schedule.allowance.rounds;
    measurement->tracer.keep_all = series->duration_ns == 0 && trace_fits_budget(&schedule);
    if (series->duration_ns > 0)
        schedule.watch = watch_begin(measurement, series, &schedule.allowance);
    measurement->batcher.did_other_work = true;
    bool whole = run_passes(&schedule);
    save(&schedule, true);
    if (whole)
        run_extra_trials(&schedule);
    array_free(schedule.extras);
    if (series->duration_ns > 0)
        note(&schedule, watch_end(&schedule.watch, schedule.visits_begun, error), error);
    if (!series_is_plain(series))
        run->timing.measuring_ns += clock_now() - schedule.start_ns;
    bool ok = !has_failed(&schedule);
    *error = schedule.error;
    return job_agree(measurement->launch->job, ok, error);
}
