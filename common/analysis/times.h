/* Exact quantiles of any number of trials. Trials that took the same time are counted together, so
 * memory follows the number of different times. That grows slowly: n different times in nanoseconds
 * add up to at least n * n / 2, so a size has run for eight minutes before it has a million. */
#ifndef P2PBENCH_ANALYSIS_TIMES_H
#define P2PBENCH_ANALYSIS_TIMES_H

#include "analysis/statistics.h"
#include "run/run.h"

typedef struct {
    int64_t bytes;
    int group[2]; /* the pass and 0, or the two ranks of the pair */
    int64_t time_ns, trials;
    double rank_mean_ns; /* summed over those trials */
} TimeCount;

/* All that times_count returned, or a stretch of it. */
typedef struct {
    TimeCount *items;
    size_t count;
    int64_t trials;
} Times;

typedef enum { GROUP_BY_SIZE, GROUP_BY_PASS, GROUP_BY_PAIR } Grouping;

/* The trials of one experiment, less the warm-up: by size, then by group, then by time. An
 * experiment of -1 has none. The caller frees `items`. */
Times times_count(const Run *run, int experiment, Grouping grouping);

/* These cut a stretch off the front of `rest`: its first size, its first group, or the trials that
 * took no longer than a limit. The stretch is empty once nothing is left. */
Times times_take_size(Times *rest);
Times times_take_group(Times *rest);
Times times_take_up_to(Times *rest, double limit_ns);

/* Orders one size by time alone, across its groups. */
void times_merge_groups(Times *size);

/* These take a stretch that is ordered by time, and give NAN for an empty one. */
double times_at(const Times *times, int64_t place); /* from 0 */
double times_median(const Times *times);
double times_percentile(const Times *times, double share);
double times_mean_of_fastest(const Times *times, int64_t trials);

/* As median_interval_rank has it. */
Interval times_median_interval(const Times *times);

#endif
