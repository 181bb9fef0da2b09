/* The calls and loops that the methods share. All that a trial runs is inline, so a send that is
 * passed in costs no extra call. */
#ifndef P2PBENCH_TRANSPORT_MPI_CALLS_H
#define P2PBENCH_TRANSPORT_MPI_CALLS_H

#include "transport/transport.h"

extern const Method blocking_method, nonblocking_method, synchronous_method, collective_method;

#define NO_COLLECTIVES "--method chooses point-to-point calls, and a collective makes its own"
#define NO_PACING "--in-flight takes synchronous sends; leave out --method"
#define NO_ROTATION                                                                                \
    "a persistent request is bound to its buffer; use --rotate-buffers fresh, or another --method"

/* MPI_Send and MPI_Isend, and those with the same arguments. */
typedef int BlockingSend(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int PostedSend(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static inline void call_receive(const Transport *self, const Transfer *it)
{
    MPI_Recv(it->buffer, it->count, it->type, it->peer, it->tag, self->setup.payload,
             MPI_STATUS_IGNORE);
}

static inline void call_send(const Transport *self, BlockingSend *send, const Transfer *it)
{
    send(it->buffer, it->count, it->type, it->peer, it->tag, self->setup.payload);
}

/* A step of blocking calls. The watchdog is told only of a change, since each store queues up
 * behind the library's own, which wait for the peer's cache. */
static inline void run_in_turn(const Transport *self, const Step *step, BlockingSend *send)
{
    const Transfer *first = step->transfers, *sends = first + step->receives,
                   *end = first + step->count;
    for (const Transfer *it = first; it < sends; it++) {
        if (it == first || it->peer != it[-1].peer)
            transport_await(self, it);
        call_receive(self, it);
    }
    for (const Transfer *it = sends; it < end; it++) {
        if (it == sends || it->peer != it[-1].peer)
            transport_await(self, it);
        call_send(self, send, it);
    }
}

/* The first half of an answer by blocking calls. */
static inline void receive_blocking(const Transport *self, const Step *in)
{
    transport_await(self, in->transfers);
    call_receive(self, in->transfers);
}

/* The state of a step of nonblocking calls: one of each for every transfer. */
typedef struct {
    int count;
    MPI_Request *requests;
    int *completed;
    MPI_Status *no_statuses; /* GCC takes MPICH's constant for an array that is too short */
} Requests;

Requests *requests_create(const Step *step);
void requests_free(void *requests); /* and those of them that are persistent */

static inline void post_receive(const Transport *self, const Transfer *it, MPI_Request *request)
{
    MPI_Irecv(it->buffer, it->count, it->type, it->peer, it->tag, self->setup.payload, request);
}

static inline void post_send(const Transport *self, PostedSend *send, const Transfer *it,
                             MPI_Request *request)
{
    send(it->buffer, it->count, it->type, it->peer, it->tag, self->setup.payload, request);
}

/* Waits for an earlier send if --in-flight says so, and returns whether it did. */
static inline bool keep_pace(const Transport *self, const Step *step, int index,
                             MPI_Request *requests)
{
    if (!step_must_wait(step, index))
        return false;
    transport_await(self, &step->transfers[index - step->in_flight]);
    MPI_Wait(&requests[index - step->in_flight], MPI_STATUS_IGNORE);
    return true;
}

/* Computes first, if the step does. Among several peers, waiting for one at a time ends at the same
 * moment as MPI_Waitall, and lets the watchdog name the peer. */
static inline void wait_for_step(const Transport *self, const Step *step, const Requests *state)
{
    MPI_Request *requests = state->requests;
    step_compute(step);
    if (step->one_peer) {
        transport_await(self, step->transfers);
        MPI_Waitall(step->count, requests, state->no_statuses);
        return;
    }
    for (int i = 0; i < step->count; i++) {
        transport_await(self, &step->transfers[i]);
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
}

/* The two halves of an answer by persistent requests, between which the reply is started. */
static inline void receive_persistent(const Transport *self, const Step *in, const Requests *state)
{
    transport_await(self, in->transfers);
    MPI_Start(state->requests);
    MPI_Wait(state->requests, MPI_STATUS_IGNORE);
}

static inline int64_t finish_reply(const Transport *self, const Step *out, MPI_Request *send)
{
    int64_t now_ns = clock_now();
    transport_await(self, out->transfers);
    MPI_Wait(send, MPI_STATUS_IGNORE);
    return now_ns;
}

/* Begins transfer `index` of a step. */
typedef void Start(const Transport *self, const Step *step, int index, MPI_Request *request);

/* A step of nonblocking calls, with its times. */
void trace_posted(const Transport *self, const Step *step, const Requests *state, Start *start,
                  Stamp *stamps, int64_t *now_ns);

#endif
