#include "analysis/gaps.h"

#include <math.h>

/* Each takes some dozen series to bisect. */
enum { MOST_GAPS = 6 };

static int compare_surprises(const void *a, const void *b)
{
    return ORDER_OF(((const Gap *)b)->surprise, ((const Gap *)a)->surprise);
}

Gaps gaps_to_bisect(const SizeSummaries *sizes)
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
            !size_mostly_stalls(above))
            array_push(gaps, (Gap){below->bytes, above->bytes, above->median_ns / predicted});
    }
    array_sort(gaps, compare_surprises);
    gaps.count = MIN_OF(gaps.count, MOST_GAPS);
    return gaps;
}
