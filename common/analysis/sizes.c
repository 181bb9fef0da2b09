#include "analysis/sizes.h"

#include <math.h>

typedef ARRAY(const Trial *) TrialList;

/* The base starts from this percentile and not from the minimum, which may be a fluke. */
#define FAST_SHARE 0.05

static int compare_trials(const void *a, const void *b)
{
    const Trial *first = *(const Trial *const *)a, *second = *(const Trial *const *)b;
    int order = ORDER_OF(first->bytes, second->bytes);
    order = order ? order : ORDER_OF(first->pass, second->pass);
    return order ? order : ORDER_OF(first->time_ns, second->time_ns);
}

/* By size, then pass, then time. */
static TrialList list_trials(const Run *run, int experiment)
{
    TrialList list = {0};
    array_each (const Trial, trial, run->trials)
        if (trial->experiment == experiment && !trial->warmup)
            array_push(list, trial);
    array_sort(list, compare_trials);
    return list;
}

static SizeSummary unknown_size(int64_t bytes)
{
    return (SizeSummary){
        .bytes = bytes,
        .stalls = NAN,
        .median_interval_ns = {NAN, NAN},
        .algbw_gb_s = NAN,
        .busbw_gb_s = NAN,
        .quartile_ns = NAN,
        .base_ns = NAN,
        .threshold_ns = NAN,
        .ordinary_ns = NAN,
        .stalled_ns = NAN,
        .pass_medians_ns = {NAN, NAN},
    };
}

static void add_rates(SizeSummary *size, const Workload *work, double rank_mean_ns)
{
    size->bandwidth_mb_s = workload_bytes(work, size->bytes) / size->mean_ns * 1e3;
    size->messages_per_s = (work->swept_messages + work->fixed_messages) / size->mean_ns * 1e9;
    if (work->buffer_parts > 0) {
        double buffer = (double)workload_message_bytes(work, size->bytes) * work->buffer_parts;
        size->algbw_gb_s = buffer / rank_mean_ns;
        size->busbw_gb_s = size->algbw_gb_s * work->bus_factor;
    }
}

/* Leaves the trials' times in `times`, sorted. */
static SizeSummary summarize(const Run *run, const Trial *const *trials, size_t count, Reals *times)
{
    SizeSummary size = unknown_size(trials[0]->bytes);
    double total_ns = 0, rank_total_ns = 0;
    times->count = 0;
    for (size_t i = 0, pass_start = 0; i < count; i++) {
        array_push(*times, (double)trials[i]->time_ns);
        total_ns += (double)trials[i]->time_ns;
        rank_total_ns += (double)trials[i]->mean_ns;
        if (i + 1 == count || trials[i + 1]->pass != trials[i]->pass) {
            double median = median_of(times->items + pass_start, i + 1 - pass_start);
            size.pass_medians_ns.low = fmin(size.pass_medians_ns.low, median);
            size.pass_medians_ns.high = fmax(size.pass_medians_ns.high, median);
            size.passes++;
            pass_start = i + 1;
        }
    }
    size.trials = (double)count;
    size.median_ns = reals_median(times);
    size.median_interval_ns = median_interval(times->items, count);
    size.min_ns = times->items[0];
    size.max_ns = times->items[count - 1];
    size.p99_ns = percentile_of(times->items, count, 0.99);
    size.mean_ns = total_ns / size.trials;
    size.quartile_ns = percentile_of(times->items, count, 0.25);
    size.base_ns = percentile_of(times->items, count, FAST_SHARE);
    add_rates(&size, &run->work, rank_total_ns / size.trials);
    return size;
}

static SizeSummaries summarize_list(const Run *run, const TrialList *list)
{
    SizeSummaries sizes = {0};
    Reals times = {0};
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        while (end < list->count && list->items[end]->bytes == list->items[first]->bytes)
            end++;
        array_push(sizes, summarize(run, list->items + first, end - first, &times));
    }
    array_free(times);
    return sizes;
}

SizeSummaries sizes_of_experiment(const Run *run, const char *name)
{
    TrialList list = list_trials(run, run_find_experiment(run, name));
    SizeSummaries sizes = summarize_list(run, &list);
    array_free(list);
    return sizes;
}

/* The most that a healthy trial of `bytes` should take, going by another size's lower quartile
 * (among hundreds of sizes, some minimum is always a fluke). A larger size takes at least as long.
 * From a smaller one, time grows at most in proportion to the bytes on the wire, headers included.
 * That estimate is not carried far, and it allows for at least a byte a nanosecond for each host,
 * because small sizes run from caches that large ones overflow.
 */
static double base_implied_by(const Run *run, const SizeSummary *other, int64_t bytes)
{
    const double farthest = 16;
    const Workload *work = &run->work;
    if (other->bytes >= bytes)
        return other->quartile_ns;
    double growth = ((double)workload_message_bytes(work, bytes) + HEADER_BYTES) /
                    ((double)workload_message_bytes(work, other->bytes) + HEADER_BYTES);
    double added_bytes = workload_bytes(work, bytes) - workload_bytes(work, other->bytes);
    if (growth > farthest)
        return INFINITY;
    return fmax(other->quartile_ns * growth,
                other->quartile_ns + added_bytes / (double)run->hosts.count);
}

double host_wire_bytes(const Run *run, int64_t size)
{
    const Workload *work = &run->work;
    return (workload_bytes(work, size) +
            HEADER_BYTES * (work->swept_messages + work->fixed_messages)) /
           (double)run->hosts.count;
}

/* A timer costs the same at any size. Time in proportion to the bytes is a slow link's honest rate.
 */
static bool share_a_rate(const Run *run, const SizeSummary *a, const SizeSummary *b)
{
    double a_bytes = host_wire_bytes(run, a->bytes), b_bytes = host_wire_bytes(run, b->bytes);
    double a_rate = a_bytes / a->base_ns, b_rate = b_bytes / b->base_ns;
    double spread = fmax(a_bytes, b_bytes) / fmin(a_bytes, b_bytes);
    return spread > 1.8 && spread < 5 && fmax(a_rate, b_rate) < 1.4 * fmin(a_rate, b_rate) &&
           a_rate > IDLE_BYTES_PER_NS;
}

typedef struct {
    double from_larger_ns, from_smaller_ns;
    bool at_line_rate;
} BaseSearch;

static void consult(const Run *run, const SizeSummary *size, const SizeSummary *other,
                    BaseSearch *search)
{
    double *base = other->bytes < size->bytes ? &search->from_smaller_ns : &search->from_larger_ns;
    *base = fmin(*base, base_implied_by(run, other, size->bytes));
    search->at_line_rate |= share_a_rate(run, size, other);
}

/* Where a link limits the rate, smaller sizes may have slipped through in its burst allowance, and
 * promise more than it can keep. */
static double find_base(const Run *run, const SizeSummaries *sizes, size_t index,
                        const SizeSummaries *references)
{
    const SizeSummary *size = &sizes->items[index];
    BaseSearch search = {size->base_ns, INFINITY, false};
    /* Every close size and a thinning sample of the rest, which keeps dense sweeps fast. */
    for (size_t distance = 1; distance < sizes->count; distance += 1 + distance / 16) {
        if (distance <= index)
            consult(run, size, size - distance, &search);
        if (index + distance < sizes->count)
            consult(run, size, size + distance, &search);
    }
    array_each (const SizeSummary, reference, *references)
        consult(run, size, reference, &search);
    return fmin(search.from_larger_ns, search.at_line_rate ? INFINITY : search.from_smaller_ns);
}

static void count_stalls(SizeSummary *size, const Trial *const *trials, StallRule rule)
{
    size->threshold_ns = stall_threshold(rule, size->base_ns);
    Reals ordinary = {0}, stalled = {0};
    for (size_t i = 0; i < (size_t)size->trials; i++) {
        Reals *mode = (double)trials[i]->time_ns > size->threshold_ns ? &stalled : &ordinary;
        array_push(*mode, (double)trials[i]->time_ns);
    }
    size->stalls = (double)stalled.count;
    size->stalled_ns = reals_median(&stalled);
    size->ordinary_ns = stalled.count ? reals_median(&ordinary) : size->median_ns;
    array_free(ordinary);
    array_free(stalled);
}

static void judge_sizes(const Run *run, const TrialList *list, SizeSummaries *sizes)
{
    SizeSummaries references = sizes_of_experiment(run, EXPERIMENT_REFERENCE);
    double *bases = allocate(sizes->count, sizeof *bases);
    for (size_t i = 0; i < sizes->count; i++)
        bases[i] = find_base(run, sizes, i, &references);
    for (size_t i = 0, first = 0; i < sizes->count; first += (size_t)sizes->items[i++].trials) {
        sizes->items[i].base_ns = bases[i];
        count_stalls(&sizes->items[i], list->items + first, run->stall_rule);
    }
    free(bases);
    array_free(references);
}

static SizeSummary from_log(const LoggedSize *logged)
{
    SizeSummary size = unknown_size(logged->bytes);
    size.trials = logged->trials;
    size.min_ns = logged->min_ns;
    size.median_ns = logged->median_ns;
    size.mean_ns = logged->mean_ns;
    size.p99_ns = logged->p99_ns;
    size.max_ns = logged->max_ns;
    size.bandwidth_mb_s = logged->bandwidth_mb_s;
    size.messages_per_s = logged->messages_per_s;
    size.algbw_gb_s = logged->algbw_gb_s;
    size.busbw_gb_s = logged->busbw_gb_s;
    return size;
}

SizeSummaries sizes_summarize(const Run *run)
{
    TrialList list = list_trials(run, MAIN_EXPERIMENT);
    SizeSummaries sizes = summarize_list(run, &list);
    judge_sizes(run, &list, &sizes);
    array_free(list);
    array_each (const LoggedSize, logged, run->logged)
        array_push(sizes, from_log(logged));
    return sizes;
}

static int compare_to_size(const void *bytes, const void *size)
{
    return ORDER_OF(*(const int64_t *)bytes, ((const SizeSummary *)size)->bytes);
}

const SizeSummary *sizes_find(const SizeSummaries *sizes, int64_t bytes)
{
    if (sizes->count == 0)
        return NULL;
    return bsearch(&bytes, sizes->items, sizes->count, sizeof *sizes->items, compare_to_size);
}

bool trial_stalled(const SizeSummaries *sizes, const Trial *trial)
{
    const SizeSummary *size = trial_is_measured(trial) ? sizes_find(sizes, trial->bytes) : NULL;
    return size && (double)trial->time_ns > size->threshold_ns;
}

double size_typical_ns(const SizeSummary *size)
{
    return isnan(size->median_ns) ? size->mean_ns : size->median_ns;
}

double sizes_mean_busbw(const SizeSummaries *sizes)
{
    double total = 0;
    array_each (const SizeSummary, size, *sizes)
        total += size->busbw_gb_s;
    return sizes->count ? total / (double)sizes->count : NAN;
}
