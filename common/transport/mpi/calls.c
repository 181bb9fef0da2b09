#include "transport/mpi/calls.h"

Requests *requests_create(const Step *step)
{
    Requests *state = allocate(1, sizeof *state);
    *state = (Requests){allocate(step->count, sizeof(MPI_Request)),
                        allocate(step->count, sizeof(int)), MPI_STATUSES_IGNORE};
    return state;
}

void requests_free(void *requests)
{
    Requests *state = requests;
    free(state->requests);
    free(state->completed);
    free(state);
}

/* MPI_Waitany would report completions in index order; MPI_Waitsome reports all that it sees. */
static void stamp_completions(const Transport *self, const Step *step, Stamp *stamps,
                              int64_t *now_ns)
{
    const Requests *state = step->state;
    MPI_Request *requests = state->requests;
    for (int first = 0;;) {
        while (first < step->count && requests[first] == MPI_REQUEST_NULL)
            first++;
        if (first == step->count)
            return;
        int done = 0;
        transport_await(self, &step->transfers[first]);
        MPI_Waitsome(step->count - first, requests + first, &done, state->completed,
                     state->no_statuses);
        *now_ns = clock_now();
        for (int i = 0; i < done; i++)
            stamps[first + state->completed[i]].completed_ns = *now_ns;
    }
}

void trace_posted(const Transport *self, const Step *step, PostedSend *send, Stamp *stamps,
                  int64_t *now_ns)
{
    MPI_Request *requests = ((const Requests *)step->state)->requests;
    int64_t now = *now_ns;
    transport_announce(self, AWAITS_NOTHING);
    for (int i = 0; i < step->count; i++) {
        stamps[i].posted_ns = keep_pace(self, step, i, requests) ? clock_now() : now;
        if (i < step->receives)
            post_receive(&step->transfers[i], &requests[i]);
        else
            post_send(send, &step->transfers[i], &requests[i]);
        stamps[i].returned_ns = now = clock_now();
    }
    *now_ns = now;
    stamp_completions(self, step, stamps, now_ns);
}
