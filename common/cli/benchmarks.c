#include "cli/benchmarks.h"

#include "base/text.h"

/* A benchmark is a file NAME.c in pt2pt/ or patterns/ that defines NAME_benchmark, and a line here.
 */
#define BENCHMARKS(X)                                                                              \
    X(latency)                                                                                     \
    X(bandwidth)                                                                                   \
    X(bibandwidth)                                                                                 \
    X(pair_matrix)                                                                                 \
    X(neighbor_exchange)                                                                           \
    X(incast)                                                                                      \
    X(outcast)                                                                                     \
    X(ring)                                                                                        \
    X(all_to_all)                                                                                  \
    X(all_gather)                                                                                  \
    X(all_reduce)                                                                                  \
    X(replay)

#define DECLARE(name) extern const Benchmark name##_benchmark;
#define ADDRESS(name) &name##_benchmark,

BENCHMARKS(DECLARE)

const Benchmark *const benchmarks[] = {BENCHMARKS(ADDRESS) NULL};

const Benchmark *benchmark_named(const char *name)
{
    const Benchmark *const *benchmark = benchmarks;
    while (*benchmark && !text_equal((*benchmark)->name, name))
        benchmark++;
    return *benchmark;
}
