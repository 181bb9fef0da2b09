#include "analysis/curve.h"

#include <math.h>
#include <string.h>

#include "base/units.h"

#define ANOMALY_RATIO 1.3
enum { SIDE_SIZES = 8, MOST_GAPS = 6, MOST_EXAMPLES = 4 };

static bool mostly_stalls(const SizeSummary *size)
{
    return size->median_ns > size->threshold_ns;
}

static int compare_surprises(const void *a, const void *b)
{
    return ORDER_OF(((const Gap *)b)->surprise, ((const Gap *)a)->surprise);
}

Gaps curve_suspect_gaps(const SizeSummaries *sizes)
{
    Gaps gaps = {0};
    for (size_t i = 1; i < sizes->count; i++) {
        const SizeSummary *above = &sizes->items[i], *below = above - 1;
        const SizeSummary *before = i > 1 ? below - 1 : NULL;
        double slope = before ? fmax(below->median_ns - before->median_ns, 0) /
                                    (double)(below->bytes - before->bytes)
                              : 0;
        double predicted = below->median_ns + slope * (double)(above->bytes - below->bytes);
        if (above->bytes > below->bytes + 1 && above->median_ns > STEP_RATIO * below->median_ns &&
            !mostly_stalls(above))
            array_push(gaps, (Gap){below->bytes, above->bytes, above->median_ns / predicted});
    }
    array_sort(gaps, compare_surprises);
    gaps.count = MIN_OF(gaps.count, MOST_GAPS);
    return gaps;
}

static bool are_close(const SizeSummary *a, const SizeSummary *b, int64_t parts)
{
    return llabs(a->bytes - b->bytes) <= MAX_OF(a->bytes / parts, 1);
}

typedef double Measure(const SizeSummary *size);

static double by_median(const SizeSummary *size)
{
    return size->median_ns;
}

static double by_fastest_pass(const SizeSummary *size)
{
    return size->pass_medians_ns.low;
}

/* The times of the sizes from `first` outwards, as long as size alone cannot explain a change. */
static Reals side_of(const SizeSummaries *sizes, size_t first, int direction, Measure *measure)
{
    Reals medians = {0};
    for (size_t i = first; i < sizes->count && medians.count < SIDE_SIZES &&
                           are_close(&sizes->items[first], &sizes->items[i], 8);
         i += (size_t)direction)
        array_push(medians, measure(&sizes->items[i]));
    return medians;
}

/* How many of a side's sizes are on the wrong side of `level`. The two nearest count heavily, since
 * they fix the step to the byte. */
static size_t count_strays(const Reals *side, double level, bool should_be_above)
{
    size_t strays = 0;
    for (size_t i = 0; i < side->count; i++)
        if ((side->items[i] > level) != should_be_above)
            strays += i < 2 ? SIDE_SIZES : 1;
    return strays;
}

/* Of two middle values the lower, so that one slow size beside a fast one is no step. */
static double side_median(const Reals *side)
{
    Reals copy = {0};
    array_each (const double, value, *side)
        array_push(copy, *value);
    reals_sort(&copy);
    double median = percentile_of(copy.items, copy.count, 0.5);
    array_free(copy);
    return median;
}

static bool passes_agree(const SizeSummary *fast, const SizeSummary *slow, double ratio)
{
    return fast->passes > 1 && slow->passes > 1 &&
           slow->pass_medians_ns.low > ratio * fast->pass_medians_ns.high;
}

/* A step must repeat: over the sizes on both sides of it or, where those are few, in every pass. */
static bool is_step(const SizeSummaries *sizes, size_t index, Measure *measure)
{
    const SizeSummary *above = &sizes->items[index], *below = above - 1;
    if (!are_close(above, below, 32) || mostly_stalls(above) || measure(above) <= measure(below))
        return false;
    Reals left = side_of(sizes, index - 1, -1, measure), right = side_of(sizes, index, 1, measure);
    bool step;
    if (left.count > 1 && right.count > 1 && left.count + right.count >= SIDE_SIZES) {
        double low = side_median(&left), high = side_median(&right), level = sqrt(low * high);
        size_t strays = count_strays(&left, level, false) + count_strays(&right, level, true);
        step = high > STEP_RATIO * low && strays <= (left.count + right.count) / SIDE_SIZES;
    } else {
        step = measure(above) > STEP_RATIO * measure(below) && passes_agree(below, above, 1.1) &&
               side_median(&right) > STEP_RATIO * side_median(&left);
    }
    array_free(left);
    array_free(right);
    return step;
}

/* The step has already survived every halving, and these two sizes took turns in many passes, so
 * drift falls on both alike. */
static bool ends_a_bisection(const SizeSummary *below, const SizeSummary *above)
{
    const double least_ratio = 1.25;
    return above->bytes == below->bytes + 1 && above->median_ns > least_ratio * below->median_ns &&
           above->median_interval_ns.low > below->median_interval_ns.high;
}

static const char *protocol_setting(const Run *run)
{
    const char *transport = settings_get(&run->options, "transport");
    const char *library = settings_get(&run->libraries, "mpi");
    const char *btl = settings_get(&run->environment, "OMPI_MCA_btl");
    if (text_equal(transport, "nccl"))
        return "NCCL_PROTO";
    if (text_equal(transport, "ucx") ||
        text_equal(settings_get(&run->environment, "OMPI_MCA_pml"), "ucx"))
        return "UCX_RNDV_THRESH";
    if (!library || !text_starts_with(library, "Open MPI"))
        return "UCX_RNDV_THRESH over UCX, or the provider's limit over libfabric, such as "
               "FI_CXI_RDZV_THRESHOLD";
    bool only_tcp = btl && *btl != '^' && !strstr(btl, "vader") && !strstr(btl, "sm");
    if (only_tcp || run->work.within_host_messages == 0)
        return "--mca btl_tcp_eager_limit (over UCX, UCX_RNDV_THRESH)";
    return text_starts_with(library, "Open MPI v4") || text_starts_with(library, "Open MPI v3")
               ? "--mca btl_vader_eager_limit (over TCP, btl_tcp_eager_limit; over UCX, "
                 "UCX_RNDV_THRESH)"
               : "--mca btl_sm_eager_limit (over TCP, btl_tcp_eager_limit; over UCX, "
                 "UCX_RNDV_THRESH)";
}

static void add_step(const Run *run, const SizeSummary *above, Measure *measure, Findings *findings)
{
    const SizeSummary *below = above - 1;
    Finding *finding = findings_for(findings, CAUSE_PROTOCOL_SWITCH);
    if (!finding->summary) {
        finding->summary =
            text_copy("Time steps up at one size, as when a library changes protocol.");
        finding->advice = text_format("If your messages are just above the step, move it with %s. "
                                      "The limit counts some dozens of header bytes too.",
                                      protocol_setting(run));
    }
    text_append(&finding->evidence, "%s%s at %s, but %s at %s (%.1f times).",
                finding->evidence ? " " : "", format_duration(measure(below)).text,
                format_bytes(below->bytes).text, format_duration(measure(above)).text,
                format_bytes(above->bytes).text, measure(above) / measure(below));
    array_push(finding->sizes, above->bytes);
}

static void find_steps(const Run *run, const SizeSummaries *sizes, Findings *findings)
{
    /* A slow spell of the machine blurs the medians, but leaves some pass of each size alone. */
    Measure *const measures[] = {by_median, by_fastest_pass};
    for (size_t m = 0; m < COUNT_OF(measures) && !findings_find(findings, CAUSE_PROTOCOL_SWITCH);
         m++)
        for (size_t i = 1; i < sizes->count; i++)
            if (is_step(sizes, i, measures[m]))
                add_step(run, &sizes->items[i], measures[m], findings);

    SizeSummaries bisected = sizes_of_experiment(run, EXPERIMENT_CONFIRM);
    for (size_t i = 1; i < bisected.count; i++)
        if (ends_a_bisection(&bisected.items[i - 1], &bisected.items[i]))
            add_step(run, &bisected.items[i], by_median, findings);
    array_free(bisected);
}

/* A log of bandwidths gives no times, but bytes over bandwidth ranks its sizes the same way. */
static double cost_of(const SizeSummary *size)
{
    double time_ns = size_typical_ns(size);
    return isnan(time_ns) ? (double)size->bytes / size->bandwidth_mb_s * 1e3 : time_ns;
}

/* How far apart two passes over one size commonly are in this run; 1 for a log. */
static double pass_noise(const SizeSummaries *sizes)
{
    Reals ratios = {0};
    array_each (const SizeSummary, size, *sizes)
        if (size->pass_medians_ns.low > 0)
            array_push(ratios, size->pass_medians_ns.high / size->pass_medians_ns.low);
    reals_sort(&ratios);
    double noise = fmax(percentile_of(ratios.items, ratios.count, 0.75), 1);
    array_free(ratios);
    return noise;
}

static bool has_known_cause(const Findings *findings, const SizeSummary *size)
{
    array_each (const Finding, finding, *findings)
        if (mostly_stalls(size) && finding->stalls > 0 && finding->cause != CAUSE_UNEXPLAINED)
            array_each (const int64_t, bytes, finding->sizes)
                if (*bytes == size->bytes)
                    return true;
    return false;
}

static void add_anomaly(const SizeSummary *size, const SizeSummary *larger, Findings *findings)
{
    Finding *finding = findings_for(findings, CAUSE_SIZE_ANOMALY);
    if (!finding->summary) {
        finding->summary = text_copy("A size is slower than a larger one.");
        finding->advice = text_copy("The library may pick a poor protocol or algorithm here. Sweep "
                                    "densely around this size to find where that starts and ends.");
    }
    if (finding->sizes.count < MOST_EXAMPLES)
        text_append(&finding->evidence, "%s%s takes %.1f times as long as %s.",
                    finding->evidence ? " " : "", format_bytes(size->bytes).text,
                    cost_of(size) / cost_of(larger), format_bytes(larger->bytes).text);
    array_push(finding->sizes, size->bytes);
}

/* A single pass cannot tell a bad size from a bad moment, so it has to show twice the time. */
static bool is_beyond_noise(const SizeSummary *fast, const SizeSummary *slow)
{
    double ratio = slow->median_interval_ns.low / fast->median_interval_ns.high;
    return slow->passes == 1 ? ratio > 2 : ratio > 1 && passes_agree(fast, slow, ANOMALY_RATIO);
}

static void find_anomalies(const Run *run, const SizeSummaries *sizes, Findings *findings)
{
    bool logged = run->source != SOURCE_P2PBENCH;
    double noise = pass_noise(sizes);
    const SizeSummary *fastest = NULL; /* of the larger sizes */
    for (size_t i = sizes->count; i-- > 0;) {
        const SizeSummary *size = &sizes->items[i];
        if (!(cost_of(size) > 0) || isinf(cost_of(size)))
            continue;
        if (fastest && cost_of(size) >= ANOMALY_RATIO * noise * cost_of(fastest) &&
            (logged || is_beyond_noise(fastest, size)) && !has_known_cause(findings, size))
            add_anomaly(size, fastest, findings);
        if (!fastest || cost_of(size) < cost_of(fastest))
            fastest = size;
    }
}

void curve_add_findings(const Run *run, const SizeSummaries *sizes, Findings *findings)
{
    if (run->source == SOURCE_P2PBENCH)
        find_steps(run, sizes, findings);
    find_anomalies(run, sizes, findings);
}
