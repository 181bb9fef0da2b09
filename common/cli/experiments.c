#include "cli/experiments.h"

#include <math.h>

#include "analysis/gaps.h"
#include "analysis/pairs.h"
#include "base/clock.h"

bool run_experiment(const Launch *launch, Series series, Error *error)
{
    Arithmetic arithmetic;
    return engine_reserve(launch->engine, &series, &arithmetic, error) &&
           (series.size_count == 0 || engine_measure(launch->engine, &series, error));
}

static bool take_references(const Launch *launch, const int64_t *sizes, size_t count, Error *error)
{
    Series series = {
        .experiment = EXPERIMENT_REFERENCE,
        .sizes = sizes,
        .size_count = count,
        .filter = launch->options->filter,
        .trials = 5,
        .passes = 1,
    };
    /* A graph that gives every message its size runs the same at any. */
    return count == 0 || launch->run->work.swept_messages == 0 ||
           run_experiment(launch, series, error);
}

bool take_tiny_reference(const Launch *launch, Error *error)
{
    int64_t tiny = launch->run->work.size_divisor;
    return take_references(launch, &tiny, launch->options->sizes.items[0] > tiny, error);
}

static Integers choose_near_references(const Run *run)
{
    enum { MOST_REFERENCES = 8 };
    Integers references = {0};
    SizeSummaries sizes = sizes_summarize(run);
    array_each (const SizeSummary, size, sizes) {
        int64_t below = size == sizes.items ? run->work.size_divisor : size[-1].bytes;
        if (size->stalls > 0 || size->min_ns <= (double)run->stall_rule.floor_ns)
            continue;
        for (int64_t bytes = size->bytes / 4; bytes > below && bytes >= size->bytes / 16;
             bytes /= 4)
            if (references.count < MOST_REFERENCES)
                array_push(references, bytes);
    }
    array_free(sizes);
    integers_make_set(&references);
    return references;
}

bool take_near_references(const Launch *launch, Error *error)
{
    engine_pause(launch->engine);
    Integers sizes = launch_leads(launch) ? choose_near_references(launch->run) : (Integers){0};
    job_broadcast_integers(launch->job, &sizes);
    bool ok = take_references(launch, sizes.items, sizes.count, error);
    array_free(sizes);
    return ok;
}

/* The pairs take turns, so that a bad moment does not fall on one of them. */
bool retest_pairs(const Launch *launch, Error *error)
{

    enum { PASSES = 5 };
    PairTimes retests = {0};
    engine_pause(launch->engine);
    if (launch_leads(launch)) {
        PairTimes pairs = pairs_summarize(launch->run);
        pairs_choose_retests(&pairs, &retests);
        array_free(pairs);
    }
    job_broadcast(launch->job, &retests.count, sizeof retests.count);
    array_reserve(retests, retests.count);
    job_broadcast(launch->job, retests.items, retests.count * sizeof *retests.items);

    bool ok = true;
    for (size_t turn = 0; ok && turn < PASSES * retests.count; turn++) {
        const PairTime *retest = &retests.items[turn % retests.count];
        Series series = {
            .experiment = EXPERIMENT_RETEST,
            .sizes = &retest->bytes,
            .size_count = 1,
            .pair = &retest->pair,
            .trials = 20,
            .warmup = 1,
            .passes = 1,
            .first_pass = (int)(turn / retests.count),
            .time_limit_ns = 100 * MILLISECOND,
        };
        ok = run_experiment(launch, series, error);
    }
    array_free(retests);
    return ok;
}

/* Measures up to three sizes side by side, since a machine's pace drifts, and gives all ranks their
 * medians. Those of sizes that did not fit are NAN. */
static bool probe(const Launch *launch, const char *experiment, const int64_t *sizes, size_t count,
                  int passes, int *next_pass, double *medians, Error *error)
{
    Series series = {
        .experiment = experiment,
        .sizes = sizes,
        .size_count = count,
        .filter = launch->options->filter,
        .trials = 30 * passes,
        .warmup = 2,
        .passes = passes,
        .first_pass = *next_pass,
        .time_limit_ns = 30 * MILLISECOND * passes,
    };
    *next_pass += passes;
    if (!run_experiment(launch, series, error))
        return false;
    int number = run_find_experiment(launch->run, experiment);
    for (size_t i = 0; i < count; i++) {
        Reals times = {0};
        trials_each (trial, launch->run->trials)
            if (trial->experiment == number && trial->pass >= series.first_pass &&
                trial->bytes == sizes[i] && !trial->warmup)
                array_push(times, (double)trial->time_ns);
        medians[i] = reals_median(&times);
        array_free(times);
    }
    job_broadcast(launch->job, medians, count * sizeof *medians);
    return true;
}

/* A step keeps its height as the gap closes in on it, while a smooth rise melts away. */
static bool bisect(const Launch *launch, Gap gap, int *next_pass, Error *error)
{
    const double melted = sqrt(STEP_RATIO);
    double medians[3];
    while (gap.above - gap.below > 1) {
        int64_t sizes[] = {gap.below, gap.below + (gap.above - gap.below) / 2, gap.above};
        if (!probe(launch, EXPERIMENT_BISECT, sizes, 3, 3, next_pass, medians, error))
            return false;
        if (!(medians[2] > melted * medians[0]))
            return true;
        if (medians[1] - medians[0] > medians[2] - medians[1])
            gap.above = sizes[1];
        else
            gap.below = sizes[1];
    }
    return probe(launch, EXPERIMENT_CONFIRM, (int64_t[]){gap.below, gap.above}, 2, 9, next_pass,
                 medians, error);
}

bool bisect_steps(const Launch *launch, Error *error)
{
    Integers ends = {0};
    engine_pause(launch->engine);
    if (launch_leads(launch)) {
        SizeSummaries sizes = sizes_summarize(launch->run);
        Gaps gaps = gaps_to_bisect(&sizes);
        array_each (const Gap, gap, gaps) {
            array_push(ends, gap->below);
            array_push(ends, gap->above);
        }
        array_free(gaps);
        array_free(sizes);
    }
    job_broadcast_integers(launch->job, &ends);
    bool ok = true;
    int next_pass = 0;
    for (size_t i = 0; ok && i < ends.count; i += 2)
        ok = bisect(launch, (Gap){ends.items[i], ends.items[i + 1], 0}, &next_pass, error);
    array_free(ends);
    return ok;
}
