/* What the benchmarks that follow nccl-tests share: the option --total, and buffers cut into a
 * part for each rank. */
#ifndef P2PBENCH_PLAN_PARTS_H
#define P2PBENCH_PLAN_PARTS_H

#include "plan/benchmark.h"

typedef struct {
    bool total;
} PartsOptions;

extern const Option parts_option_list[];
extern const PartsOptions parts_initial;

/* A benchmark whose buffer has one part takes --total too, so one command line serves them all. */
#define PARTS_OPTIONS OWN_OPTIONS(parts_option_list, parts_initial)

/* For benchmarks in which every rank has a part for, or from, every rank. */
bool parts_configure(Pattern *pattern, Error *error);

#endif
