/* Seeded random numbers (SplitMix64): one seed gives one sequence on every rank and machine. */
#ifndef P2PBENCH_BASE_RANDOM_H
#define P2PBENCH_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state; /* start it at the seed */
} Random;

uint64_t random_next(Random *random);

/* From 0 to bound - 1. */
size_t random_below(Random *random, size_t bound);

void random_shuffle(Random *random, int64_t *values, size_t count);

#endif
