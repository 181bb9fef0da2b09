/* What to measure, and how. The same on every rank. */
#ifndef P2PBENCH_ENGINE_SPEC_H
#define P2PBENCH_ENGINE_SPEC_H

#include "plan/benchmark.h"
#include "plan/filter.h"
#include "system/buffer_kind.h"
#include "transport/catalog.h"

typedef enum { ORDER_SHUFFLED, ORDER_ASCENDING } Order;
typedef enum { CHECK_BATCH, CHECK_EVERY, CHECK_OFF } Check;

/* Choices are ints so that options can store them all alike. */
typedef struct {
    /* The messages. */
    const Benchmark *benchmark;
    Pattern pattern;
    Filter filter;
    Integers sizes; /* ascending */

    /* How they travel. */
    const TransportType *transport;
    const Method *method;                           /* or NULL for the benchmark's own calls */
    const void *transport_options, *method_options; /* the structs that their own options fill */
    int buffer[2];                                  /* a BufferKind for each half of the ranks */
    bool reuse_buffer;
    bool stage;       /* device buffers travel through pinned memory */
    int64_t headroom; /* in bytes, or AUTOMATIC */

    /* The trials. */
    int trials, warmup, passes; /* or AUTOMATIC */
    int order;                  /* an Order */
    int64_t seed;
    int check; /* a Check */
    bool isolate;

    /* What is kept. */
    const char *folder; /* in which to save the run, or NULL */
    bool per_message;
    int64_t trace_budget; /* in messages */
} Spec;

/* With no sizes and no transport yet, and all else left to the benchmark. That may be NULL. */
Spec spec_create(const Benchmark *benchmark);
void spec_free(Spec *spec);

static inline BufferKind spec_buffer_of(const Spec *spec, int rank, int ranks)
{
    return spec->buffer[rank >= ranks / 2];
}

static inline bool spec_uses_gpu(const Spec *spec)
{
    return spec->buffer[0] != BUFFER_HOST || spec->buffer[1] != BUFFER_HOST;
}

/* Why the transport or the method cannot meet a need, or NULL if they can. */
const char *spec_limit(const Spec *spec, Need need);

/* The one place that holds a spec against those limits, and against its benchmark. It needs no job,
 * but only the plans show whether there are two-way steps, so the engine asks again when it has
 * them. */
bool spec_check(const Spec *spec, bool two_way_steps, Error *error);

#endif
