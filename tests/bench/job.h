/* A neighbor exchange on hosts that do not exist. */
#ifndef P2PBENCH_BENCH_JOB_H
#define P2PBENCH_BENCH_JOB_H

#include "plan/benchmark.h"

enum { RANKS_PER_HOST = 72 };

extern const Benchmark neighbor_exchange_benchmark;

static inline Layout layout_in_blocks(int ranks)
{
    int *leader_of = allocate(ranks, sizeof *leader_of);
    for (int rank = 0; rank < ranks; rank++)
        leader_of[rank] = rank - rank % RANKS_PER_HOST;
    Layout layout = layout_create(leader_of, ranks);
    free(leader_of);
    return layout;
}

static inline Pattern default_exchange(const Layout *layout)
{
    Pattern pattern = pattern_create(&neighbor_exchange_benchmark);
    pattern.layout = layout;
    Error error;
    if (!benchmark_configure(&neighbor_exchange_benchmark, &pattern, &error))
        exit(error_print(&error));
    return pattern;
}

#endif
