/* What benchmarks with a root share: the options --root and --blocking, and the plan. */
#ifndef P2PBENCH_PLAN_STAR_H
#define P2PBENCH_PLAN_STAR_H

#include "plan/benchmark.h"

typedef struct {
    int root;
    int blocking;
} StarOptions;

extern const Option star_option_list[];
extern const StarOptions star_initial;

#define STAR_OPTIONS OWN_OPTIONS(star_option_list, star_initial)

bool star_configure(Pattern *pattern, Error *error);

/* `at_root` is what the root does with each of the other ranks. */
void star_build(const Pattern *pattern, int rank, int round, OperationKind at_root, Plan *plan);

#endif
