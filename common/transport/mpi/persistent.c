/* Requests that are made once, and started with MPI_Startall. */
#include "transport/mpi/calls.h"

static void *prepare(const Transport *self, Step *step)
{
    Requests *state = requests_create(step);
    step->blocking = false;
    for (int i = 0; i < step->count; i++) {
        const Transfer *it = &step->transfers[i];
        if (i < step->receives)
            MPI_Recv_init(it->buffer, it->count, it->type, it->peer, it->tag, self->setup.payload,
                          &state->requests[i]);
        else
            MPI_Send_init(it->buffer, it->count, it->type, it->peer, it->tag, self->setup.payload,
                          &state->requests[i]);
    }
    return state;
}

static void run(const Transport *self, const Step *step)
{
    const Requests *state = step->state;
    transport_announce(self, AWAITS_NOTHING);
    MPI_Startall(step->count, state->requests);
    wait_for_step(self, step, state);
}

static int64_t answer(const Transport *self, const Step *in, const Step *out)
{
    MPI_Request *send = ((const Requests *)out->state)->requests;
    if (in)
        receive_persistent(self, in, in->state);
    MPI_Start(send);
    return finish_reply(self, out, send);
}

static void start(const Transport *self, const Step *step, int index, MPI_Request *request)
{
    (void)self, (void)step, (void)index;
    MPI_Start(request);
}

static void run_traced(const Transport *self, const Step *step, Stamp *stamps, int64_t *now_ns)
{
    trace_posted(self, step, step->state, start, stamps, now_ns);
}

const Method persistent_method = {
    .cannot = {[NEED_PACING] = NO_PACING,
               [NEED_COLLECTIVES] = NO_COLLECTIVES,
               [NEED_ROTATION] = NO_ROTATION},
    .prepare = prepare,
    .run = run,
    .run_traced = run_traced,
    .answer = answer,
    .release = requests_free,
};
