/* MPI_Ssend or MPI_Issend, as the plan's step blocks or not. Such a send completes only once it has
 * been matched, so this is also what --in-flight uses: an ordinary one would pace nothing. */
#include "transport/mpi/calls.h"

static void *prepare(const Transport *self, Step *step)
{
    (void)self;
    step->synchronous = true;
    return requests_create(step);
}

static void run(const Transport *self, const Step *step)
{
    if (step->blocking) {
        run_in_turn(self, step, MPI_Ssend);
        return;
    }
    const Requests *state = step->state;
    transport_announce(self, AWAITS_NOTHING);
    for (int i = 0; i < step->receives; i++)
        post_receive(self, &step->transfers[i], &state->requests[i]);
    for (int i = step->receives; i < step->count; i++) {
        keep_pace(self, step, i, state->requests);
        post_send(self, MPI_Issend, &step->transfers[i], &state->requests[i]);
    }
    wait_for_step(self, step, state);
}

/* By the end of an Ssend the next message has come. So the time is read before it, while the peer
 * waits to hear that its own was matched. */
static int64_t answer(const Transport *self, const Step *in, const Step *out)
{
    if (in)
        receive_blocking(self, in);
    int64_t now_ns = clock_now();
    transport_await(self, out->transfers);
    call_send(self, MPI_Ssend, out->transfers);
    return now_ns;
}

static void start(const Transport *self, const Step *step, int index, MPI_Request *request)
{
    if (index < step->receives)
        post_receive(self, &step->transfers[index], request);
    else
        post_send(self, MPI_Issend, &step->transfers[index], request);
}

static void run_traced(const Transport *self, const Step *step, Stamp *stamps, int64_t *now_ns)
{
    if (!step->blocking) {
        trace_posted(self, step, step->state, start, stamps, now_ns);
        return;
    }
    for (int i = 0; i < step->count; i++) {
        const Transfer *it = &step->transfers[i];
        transport_await(self, it);
        if (i < step->receives)
            call_receive(self, it);
        else
            call_send(self, MPI_Ssend, it);
        int64_t returned = clock_now();
        stamps[i] = (Stamp){*now_ns, returned, returned};
        *now_ns = returned;
    }
}

const Method synchronous_method = {
    .cannot = {[NEED_COLLECTIVES] = NO_COLLECTIVES},
    .prepare = prepare,
    .run = run,
    .run_traced = run_traced,
    .answer = answer,
    .release = requests_free,
};
