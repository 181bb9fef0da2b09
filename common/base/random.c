#include "base/random.h"

uint64_t random_next(Random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

size_t random_below(Random *random, size_t bound)
{
    return random_next(random) % bound;
}

void random_shuffle(Random *random, int64_t *values, size_t count)
{
    for (size_t left = count; left > 1; left--) {
        size_t chosen = random_below(random, left);
        int64_t last = values[left - 1];
        values[left - 1] = values[chosen];
        values[chosen] = last;
    }
}
