#include "analysis/compare/verdicts.h"

#include <math.h>

#include "analysis/compare/student.h"

/* Stall rates further apart than this are not called the same, whatever the other trials took. */
#define NOTABLE_STALL_CHANGE 0.01

/* What all sizes of a comparison are held to. */
typedef struct {
    double risk;          /* for one interval */
    double log_threshold; /* times are compared as logarithms, so differences are ratios */
    double least_variance;
} Standard;

typedef struct {
    Sample of[SIDES];
} Samples;

typedef double Measure(const LaunchResult *result);

static double log_time(const LaunchResult *result)
{
    return log(result->time_ns);
}

static double log_mean(const LaunchResult *result)
{
    return log(result->mean_ns);
}

static double stall_rate(const LaunchResult *result)
{
    return result->stalls / result->trials;
}

/* On this scale chance alone gives every rate the same variance: that of stall_noise. */
static double stall_angle(const LaunchResult *result)
{
    return asin(sqrt(stall_rate(result)));
}

static double stall_noise(const LaunchResult *result)
{
    return 1 / (4 * result->trials);
}

static Samples measure_sides(const SizeChange *size, Measure *measure)
{
    Samples samples;
    for (int side = 0; side < SIDES; side++) {
        Reals values = {0};
        array_each (const LaunchResult, result, size->results[side])
            array_push(values, measure(result));
        samples.of[side] = sample_of(&values);
        array_free(values);
    }
    return samples;
}

static double change_in(Samples samples)
{
    return samples.of[AFTER].mean - samples.of[BEFORE].mean;
}

static bool has_enough_launches(const SizeChange *size)
{
    return MIN_OF(size->results[BEFORE].count, size->results[AFTER].count) >= MIN_LAUNCHES;
}

/* False if either side is a log. */
static bool has_stalls(const SizeChange *size)
{
    Samples rates = measure_sides(size, stall_rate);
    return rates.of[BEFORE].mean + rates.of[AFTER].mean > 0;
}

static double pooled_variance(Samples samples)
{
    Sample before = samples.of[BEFORE], after = samples.of[AFTER];
    return ((before.count - 1) * before.variance + (after.count - 1) * after.variance) /
           (before.count + after.count - 2);
}

/* A few launches may agree by luck, above all where launches fall into two modes. So no side is
 * taken to be quieter than both together, or than `least`. */
static Samples floor_variances(Samples samples, double least)
{
    least = fmax(least, pooled_variance(samples));
    for (int side = 0; side < SIDES; side++)
        samples.of[side].variance = fmax(samples.of[side].variance, least);
    return samples;
}

/* Bonferroni's correction shares the risk among all intervals. */
static Standard set_standard(const SizeChanges *sizes, double threshold)
{
    Reals variances = {0};
    int intervals = 0;
    array_each (const SizeChange, size, *sizes) {
        if (!has_enough_launches(size))
            continue;
        array_push(variances, pooled_variance(measure_sides(size, log_time)));
        intervals += 1 + has_stalls(size);
    }
    Standard standard = {COMPARISON_RISK / MAX_OF(intervals, 1), log1p(threshold),
                         reals_median(&variances)};
    array_free(variances);
    return standard;
}

static Verdict verdict_on(Interval change, double threshold)
{
    if (change.low > threshold)
        return VERDICT_SLOWER;
    if (change.high < -threshold)
        return VERDICT_FASTER;
    return change.low >= -threshold && change.high <= threshold ? VERDICT_SAME
                                                                : VERDICT_INCONCLUSIVE;
}

/* How many launches a side would take the interval off the threshold, if the ratio and the spread
 * stayed as they are. */
static int count_launches_needed(Samples times, const Standard *standard)
{
    double distance = fabs(fabs(change_in(times)) - standard->log_threshold);
    double variance = times.of[BEFORE].variance + times.of[AFTER].variance;
    int fewest = MIN_OF(times.of[BEFORE].count, times.of[AFTER].count) + 1;
    for (int count = fewest; count <= MAX_LAUNCHES_ADVISED; count += 1 + count / 10)
        if (student_tails(distance / sqrt(variance / count), 2 * count - 2) < standard->risk)
            return count;
    return 0;
}

static void judge_time(SizeChange *size, const Standard *standard)
{
    Samples times = floor_variances(measure_sides(size, log_time), standard->least_variance);
    Interval change = welch_interval(times.of[BEFORE], times.of[AFTER], standard->risk);
    size->interval = (Interval){exp(change.low), exp(change.high)};
    size->verdict = verdict_on(change, standard->log_threshold);
    if (size->verdict == VERDICT_INCONCLUSIVE)
        size->launches_needed = count_launches_needed(times, standard);
}

/* Stalls can be too rare to move a launch's time, and still cost more than all other trials. A
 * change in their rate decides if the plain mean moved the same way, by more than the threshold. */
static void judge_stalls(SizeChange *size, const Standard *standard)
{
    Samples noise = measure_sides(size, stall_noise);
    Samples angles = floor_variances(measure_sides(size, stall_angle),
                                     fmax(noise.of[BEFORE].mean, noise.of[AFTER].mean));
    Verdict by_rate =
        verdict_on(welch_interval(angles.of[BEFORE], angles.of[AFTER], standard->risk), 0);
    double cost = change_in(measure_sides(size, log_mean));
    if (verdict_on((Interval){cost, cost}, standard->log_threshold) == VERDICT_SAME)
        return;
    if (by_rate == (cost > 0 ? VERDICT_SLOWER : VERDICT_FASTER)) {
        size->by_stalls = size->verdict != by_rate;
        size->verdict = by_rate;
        size->launches_needed = 0;
    } else if (size->verdict == VERDICT_SAME &&
               fabs(size->stall_rate[AFTER] - size->stall_rate[BEFORE]) > NOTABLE_STALL_CHANGE) {
        size->verdict = VERDICT_INCONCLUSIVE;
    }
}

static void judge_size(SizeChange *size, const Standard *standard)
{
    Samples times = measure_sides(size, log_time), rates = measure_sides(size, stall_rate);
    for (int side = 0; side < SIDES; side++) {
        size->time_ns[side] = exp(times.of[side].mean);
        size->stall_rate[side] = rates.of[side].mean;
    }
    size->ratio = exp(change_in(times));
    if (!has_enough_launches(size)) {
        size->interval = (Interval){NAN, NAN};
        size->verdict = VERDICT_INCONCLUSIVE;
        size->launches_needed = MIN_LAUNCHES;
        return;
    }
    judge_time(size, standard);
    if (has_stalls(size))
        judge_stalls(size, standard);
}

void judge_sizes(SizeChanges *sizes, double threshold)
{
    Standard standard = set_standard(sizes, threshold);
    array_each (SizeChange, size, *sizes)
        judge_size(size, &standard);
}

const char *verdict_name(Verdict verdict)
{
    static const char *const names[VERDICT_KINDS] = {
        [VERDICT_INCONCLUSIVE] = "inconclusive",
        [VERDICT_SAME] = "same",
        [VERDICT_FASTER] = "faster",
        [VERDICT_SLOWER] = "slower",
    };
    return names[verdict];
}

void size_changes_free(SizeChanges *sizes)
{
    array_each (SizeChange, size, *sizes)
        for (int side = 0; side < SIDES; side++)
            array_free(size->results[side]);
    array_free(*sizes);
}
