/* How to measure, as opposed to what. The same on every rank. */
#ifndef P2PBENCH_ENGINE_CONFIG_H
#define P2PBENCH_ENGINE_CONFIG_H

#include "plan/filter.h"
#include "system/buffer_kind.h"

typedef enum { ORDER_SHUFFLED, ORDER_ASCENDING } Order;
typedef enum { CHECK_BATCH, CHECK_EVERY, CHECK_OFF } Check;
typedef enum { TRANSPORT_MPI, TRANSPORT_UCX, TRANSPORT_NCCL } TransportKind;

/* Choices are ints so that the option table can store them all alike. */
typedef struct {
    int trials, warmup, passes; /* or AUTOMATIC */
    int order;                  /* an Order */
    int64_t seed;
    int check;     /* a Check */
    int transport; /* a TransportKind */
    int buffer[2]; /* a BufferKind for each half of the ranks */
    bool reuse_buffer;
    bool stage; /* device buffers travel through pinned memory */
    bool assume_cuda_aware;
    bool bind;
    bool per_message;
    int64_t trace_budget; /* in messages */
    int64_t headroom;     /* in bytes, or AUTOMATIC */
    int64_t timeout_ns;   /* 0 for none */
    int64_t stall_floor_ns;
} EngineConfig;

#endif
