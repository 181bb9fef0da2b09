/* plan_time RANKS prints the milliseconds that one rank needs to lay out a job of so many ranks,
 * 72 to a host, and to build its neighbor plan. */
#include <stdio.h>

#include "base/clock.h"
#include "job.h"

int main(int argc, char **argv)
{
    int64_t ranks;
    if (argc != 2 || !parse_integer(argv[1], &ranks) || ranks < 2 || ranks > INT32_MAX) {
        fputs("usage: plan_time RANKS\n", stderr);
        return STATUS_BAD_INPUT;
    }
    int64_t start = clock_now();
    Layout layout = layout_in_blocks((int)ranks);
    Pattern pattern = default_exchange(&layout);
    Plan plan = {0};
    plan_reset(&plan);
    neighbor_exchange_benchmark.build(&pattern, layout.ranks / 2, 0, &plan);
    printf("%.3f\n", (double)(clock_now() - start) / MILLISECOND);

    plan_free(&plan);
    pattern_free(&pattern);
    layout_free(&layout);
    return STATUS_DONE;
}
