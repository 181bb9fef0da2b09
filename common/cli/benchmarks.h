#ifndef P2PBENCH_CLI_BENCHMARKS_H
#define P2PBENCH_CLI_BENCHMARKS_H

#include "plan/benchmark.h"

/* Ends with NULL. */
extern const Benchmark *const benchmarks[];

const Benchmark *benchmark_named(const char *name); /* or NULL */

#endif
