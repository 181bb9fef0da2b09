#include "analysis/statistics.h"

#include <math.h>

static int compare_reals(const void *a, const void *b)
{
    return ORDER_OF(*(const double *)a, *(const double *)b);
}

void reals_sort(Reals *values)
{
    array_sort(*values, compare_reals);
}

double median_of(const double *sorted, size_t count)
{
    return count ? (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : NAN;
}

double percentile_of(const double *sorted, size_t count, double share)
{
    /* The allowance keeps 0.07 * 100, which rounds to just above 7, from becoming rank 8. */
    size_t rank = (size_t)fmax(ceil(share * (double)count - 1e-9), 1);
    return count ? sorted[rank - 1] : NAN;
}

/* The number of values below the median is binomial(n, 1/2). The k-th value lies above the median
 * when that number is under k, so k may grow while that has a chance of at most 2.5 %. */
Interval median_interval(const double *sorted, size_t count)
{
    double log_chance = (double)count * log(0.5), tail = exp(log_chance);
    size_t rank = 0;
    while (tail <= 0.025) {
        log_chance += log((double)(count - rank) / (double)(rank + 1));
        tail += exp(log_chance);
        rank++;
    }
    return rank ? (Interval){sorted[rank - 1], sorted[count - rank]} : (Interval){NAN, NAN};
}

double reals_median(Reals *values)
{
    reals_sort(values);
    return median_of(values->items, values->count);
}
