/* MPI_Recv and MPI_Send, one after another, and MPI_Sendrecv where a step has both.
 *
 * Under --method, every rank makes a step's calls in order of distance: first all messages that go
 * one rank up, then two, and so on. The two ends of a message then come to it in the same turn, and
 * a rank's send and receive of that turn are one call, so no pattern can deadlock. */
#include "transport/mpi/calls.h"

static int distance_of(const Transport *self, const Transfer *it)
{
    int up = it->kind == OP_SEND ? it->peer - self->setup.rank : self->setup.rank - it->peer;
    return up < 0 ? up + self->setup.ranks : up;
}

typedef struct {
    int distance, place;
    Transfer transfer;
} Turn;

/* Messages between two ranks stay in their order. */
static int compare_turns(const void *a, const void *b)
{
    const Turn *first = a, *second = b;
    int order = ORDER_OF(first->distance, second->distance);
    return order ? order : ORDER_OF(first->place, second->place);
}

static void sort_by_distance(const Transport *self, Transfer *transfers, int count)
{
    ARRAY(Turn) turns = {0};
    for (int i = 0; i < count; i++)
        array_push(turns, (Turn){distance_of(self, &transfers[i]), i, transfers[i]});
    array_sort(turns, compare_turns);
    array_each (const Turn, turn, turns)
        *transfers++ = turn->transfer;
    array_free(turns);
}

static void *prepare(const Transport *self, Step *step)
{
    step->blocking = true;
    if (self->setup.method) {
        sort_by_distance(self, step->transfers, step->receives);
        sort_by_distance(self, step->transfers + step->receives, step->count - step->receives);
    }
    return NULL;
}

/* The places of a step's next receive and next send. */
typedef struct {
    int in, out;
} Cursor;

static bool has_calls_left(const Step *step, Cursor next)
{
    return next.in < step->receives || next.out < step->count;
}

/* Returns the cursor after the call. */
static Cursor make_call(const Transport *self, const Step *step, Cursor next)
{
    const Transfer *in = &step->transfers[next.in], *out = &step->transfers[next.out];
    int order = next.in == step->receives ? 1
                : next.out == step->count ? -1
                                          : distance_of(self, in) - distance_of(self, out);
    transport_await(self, order <= 0 ? in : out);
    if (order < 0)
        call_receive(self, in);
    else if (order > 0)
        call_send(self, MPI_Send, out);
    else
        MPI_Sendrecv(out->buffer, out->count, out->type, out->peer, out->tag, in->buffer, in->count,
                     in->type, in->peer, in->tag, self->setup.payload, MPI_STATUS_IGNORE);
    return (Cursor){next.in + (order <= 0), next.out + (order >= 0)};
}

static void run(const Transport *self, const Step *step)
{
    if (step->receives == 0 || step->receives == step->count) {
        run_in_turn(self, step, MPI_Send);
        return;
    }
    for (Cursor next = {0, step->receives}; has_calls_left(step, next);)
        next = make_call(self, step, next);
}

static int64_t answer(const Transport *self, const Step *in, const Step *out)
{
    const Transfer *reply = out->transfers;
    if (in)
        receive_blocking(self, in);
    transport_await(self, reply);
    call_send(self, MPI_Send, reply);
    return clock_now();
}

static void run_traced(const Transport *self, const Step *step, Stamp *stamps, int64_t *now_ns)
{
    for (Cursor own = {0, step->receives}, next; has_calls_left(step, own); own = next) {
        next = make_call(self, step, own);
        int64_t returned = clock_now();
        if (next.in > own.in)
            stamps[own.in] = (Stamp){*now_ns, returned, returned};
        if (next.out > own.out)
            stamps[own.out] = (Stamp){*now_ns, returned, returned};
        *now_ns = returned;
    }
}

const Method blocking_method = {
    .cannot = {[NEED_PACING] = NO_PACING,
               [NEED_COLLECTIVES] = NO_COLLECTIVES,
               [NEED_OVERLAP] = "a blocking call leaves no time to compute in; leave out "
                                "--overlap or --method"},
    .prepare = prepare,
    .run = run,
    .run_traced = run_traced,
    .answer = answer,
};
