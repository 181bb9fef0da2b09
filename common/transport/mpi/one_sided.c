/* MPI_Put by a message's sender, or MPI_Get by its receiver. Each step is one epoch. */
#include "transport/mpi/calls.h"
#include "transport/mpi/window.h"

/* All that a step's calls need, so that a loop can keep a copy at hand. */
typedef struct {
    const Transfer *calls, *end; /* those that this rank makes */
    Integers targets;            /* their peers */
    MPI_Group target_group, origin_group;
    MPI_Win window;
    bool exposes;  /* peers make calls that reach this rank */
    bool is_first; /* of a trial */
} Epoch;

static Integers peers_of(const Transfer *it, const Transfer *end)
{
    Integers peers = {0};
    for (; it < end; it++)
        array_push(peers, it->peer);
    integers_make_set(&peers);
    return peers;
}

static MPI_Group group_of(const Transport *self, const Integers *peers)
{
    int *ranks = allocate(peers->count, sizeof *ranks);
    for (size_t i = 0; i < peers->count; i++)
        ranks[i] = (int)peers->items[i];
    MPI_Group all, group;
    MPI_Comm_group(self->setup.payload, &all);
    MPI_Group_incl(all, (int)peers->count, ranks, &group);
    MPI_Group_free(&all);
    free(ranks);
    return group;
}

static void *prepare(const Transport *self, Step *step)
{
    bool puts = self->setup.method->caller == CALLER_SENDER;
    const Transfer *receives = step->transfers, *sends = receives + step->receives,
                   *end = receives + step->count;
    Epoch *epoch = allocate(1, sizeof *epoch);
    epoch->calls = puts ? sends : receives;
    epoch->end = puts ? end : sends;
    epoch->targets = peers_of(epoch->calls, epoch->end);
    epoch->window = self->window;
    epoch->is_first = step->number == 0;
    Integers origins = puts ? peers_of(receives, sends) : peers_of(sends, end);
    epoch->exposes = origins.count > 0;
    epoch->target_group = group_of(self, &epoch->targets);
    epoch->origin_group = group_of(self, &origins);
    array_free(origins);
    step->blocking = false;
    return epoch;
}

static void release(void *state)
{
    Epoch *epoch = state;
    if (epoch->targets.count > 0)
        MPI_Group_free(&epoch->target_group);
    if (epoch->exposes)
        MPI_Group_free(&epoch->origin_group);
    array_free(epoch->targets);
    free(epoch);
}

/* A put or a get through shared memory is some hundred instructions, so every one counts. What
 * follows is compiled for each kind of synchronization, with that choice already made. */
#define SPECIALIZED static inline __attribute__((always_inline))

/* The fence that ends one step opens the next. */
SPECIALIZED void open_epoch(const Epoch *epoch, Sync sync)
{
    if (sync == SYNC_FENCE && epoch->is_first)
        MPI_Win_fence(0, epoch->window);
    if (sync == SYNC_PSCW && epoch->exposes)
        MPI_Win_post(epoch->origin_group, 0, epoch->window);
    if (sync == SYNC_PSCW && epoch->targets.count > 0)
        MPI_Win_start(epoch->target_group, 0, epoch->window);
}

SPECIALIZED void make_calls(const Transfer *it, const Transfer *end, MPI_Win window)
{
    if (it < end && it->kind == OP_SEND)
        for (; it < end; it++)
            MPI_Put(it->buffer, it->count, it->type, it->peer, it->remote, it->count, it->type,
                    window);
    else
        for (; it < end; it++)
            MPI_Get(it->buffer, it->count, it->type, it->peer, it->remote, it->count, it->type,
                    window);
}

SPECIALIZED void close_epoch(const Transport *self, const Epoch *epoch, Sync sync)
{
    switch (sync) {
    case SYNC_FLUSH:
        array_each (const int64_t, target, epoch->targets) {
            transport_await(self, &(Transfer){.kind = epoch->calls->kind, .peer = (int)*target});
            MPI_Win_flush((int)*target, epoch->window);
        }
        break;
    case SYNC_FENCE:
        MPI_Win_fence(0, epoch->window);
        break;
    case SYNC_PSCW:
        if (epoch->targets.count > 0)
            MPI_Win_complete(epoch->window);
        if (epoch->exposes)
            MPI_Win_wait(epoch->window);
    }
}

SPECIALIZED void run_epoch(const Transport *self, const Step *step, const Epoch *epoch, Sync sync)
{
    open_epoch(epoch, sync);
    make_calls(epoch->calls, epoch->end, epoch->window);
    step_compute(step);
    close_epoch(self, epoch, sync);
}

/* Polling in the library wipes out the processor's history of branches, and it then predicts only
 * those that always go the same way. So the two steps of a ping-pong each get their own code. */
SPECIALIZED void repeat_epochs(const Transport *self, const Step *steps, int count, int times,
                               Sync sync)
{
    const Epoch first = *(const Epoch *)steps->state, last = *(const Epoch *)steps[count - 1].state;
    transport_announce(self, AWAITS_ALL);
    while (times-- > 0) {
        run_epoch(self, steps, &first, sync);
        for (int i = 1; i < count - 1; i++)
            run_epoch(self, &steps[i], steps[i].state, sync);
        if (count > 1)
            run_epoch(self, &steps[count - 1], &last, sync);
    }
}

/* One call, and its flush. */
static void repeat_lone_call(const Transport *self, const Transfer *shared, int times)
{
    const Transfer it = *shared; /* a copy can stay in registers across the calls */
    transport_await(self, &it);
    while (times-- > 0) {
        make_calls(&it, &it + 1, self->window);
        MPI_Win_flush(it.peer, self->window);
    }
}

static void repeat(const Transport *self, const Step *steps, int count, int times)
{
    const Epoch *epoch = steps->state;
    if (self->setup.sync == SYNC_FENCE)
        repeat_epochs(self, steps, count, times, SYNC_FENCE);
    else if (self->setup.sync == SYNC_PSCW)
        repeat_epochs(self, steps, count, times, SYNC_PSCW);
    else if (count == 1 && epoch->end - epoch->calls == 1 && steps->compute_ns == 0)
        repeat_lone_call(self, epoch->calls, times);
    else
        repeat_epochs(self, steps, count, times, SYNC_FLUSH);
}

static void run(const Transport *self, const Step *step)
{
    repeat(self, step, 1, 1);
}

/* A step's messages are all seen to complete at once. The end that makes no call for one is ready
 * as soon as it has entered the step. */
static void run_traced(const Transport *self, const Step *step, Stamp *stamps, int64_t *now_ns)
{
    const Epoch *epoch = step->state;
    for (int i = 0; i < step->count; i++)
        stamps[i] = (Stamp){*now_ns, *now_ns, 0};
    transport_announce(self, AWAITS_ALL);
    open_epoch(epoch, self->setup.sync);
    for (const Transfer *it = epoch->calls; it < epoch->end; it++) {
        Stamp *stamp = &stamps[it - step->transfers];
        stamp->posted_ns = *now_ns;
        make_calls(it, it + 1, epoch->window);
        stamp->returned_ns = *now_ns = clock_now();
    }
    close_epoch(self, epoch, self->setup.sync);
    *now_ns = clock_now();
    for (int i = 0; i < step->count; i++)
        stamps[i].completed_ns = *now_ns;
}

#define ONE_SIDED(who)                                                                             \
    {                                                                                              \
        .cannot = {[NEED_PACING] = NO_PACING,                                                      \
                   [NEED_COLLECTIVES] = NO_COLLECTIVES,                                            \
                   [NEED_MATCHING] = "put and get match no messages, so --queue-depth would "      \
                                     "change nothing",                                             \
                   [NEED_STAGING] = "the target of a put or a get makes no call at which to "      \
                                    "copy; leave out --stage"},                                    \
        .options = OWN_OPTIONS(window_option_list, window_initial), .caller = (who),               \
        .prepare = prepare, .run = run, .repeat = repeat, .run_traced = run_traced,                \
        .release = release,                                                                        \
    }

const Method put_method = ONE_SIDED(CALLER_SENDER);
const Method get_method = ONE_SIDED(CALLER_RECEIVER);
