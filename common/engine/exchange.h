/* A plan made ready to run at one size: its buffers, its transfers, and the check of its payload.
 */
#ifndef P2PBENCH_ENGINE_EXCHANGE_H
#define P2PBENCH_ENGINE_EXCHANGE_H

#include "system/budget.h"
#include "system/buffer.h"
#include "transport/transport.h"

/* Set the first five members; the rest start as zero. */
typedef struct {
    Transport *transport;
    BufferKind kind;
    bool staged; /* transfers use the pinned mirrors, which are copied to and from the GPU */
    bool reuse_buffer;
    bool sums; /* the send buffer holds addends */

    Buffer send, receive;
    Buffer send_mirror, receive_mirror;
    char acknowledgement; /* its byte, which should not cost a visit to the GPU */

    const Plan *plan;
    ARRAY(Transfer) transfers; /* one for each operation of the plan */
    ARRAY(Step) steps;
    int64_t message_bytes;
    size_t received_bytes; /* the part of the receive buffer that is in use */
} Exchange;

bool exchange_holds(const Exchange *exchange, const Footprint *footprint, int64_t message_bytes);
void exchange_release(Exchange *exchange);
void exchange_free(Exchange *exchange);

/* Allocates released buffers and touches every page, so that no trial has to. */
bool exchange_allocate(Exchange *exchange, const Footprint *footprint, int64_t message_bytes,
                       Error *error);

/* Collective. The buffers must hold the plan, and the plan must last until the next call. */
bool exchange_prepare(Exchange *exchange, const Plan *plan, int64_t message_bytes, int in_flight,
                      Error *error);

bool exchange_poison(const Exchange *exchange, Error *error);
bool exchange_verify(const Exchange *exchange, Error *error);

/* One trial with its copies to and from the mirrors. `stamps` has one for each transfer, or
 * is NULL. On failure the transport's error says why. */
bool exchange_run_staged(const Exchange *exchange, Stamp *stamps, int64_t *now_ns);

#endif
