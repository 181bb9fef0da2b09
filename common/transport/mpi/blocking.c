/* MPI_Recv and MPI_Send, one after another. */
#include "transport/mpi/calls.h"

static void *prepare(const Transport *self, Step *step)
{
    (void)self;
    step->blocking = true;
    return NULL;
}

static void run(const Transport *self, const Step *step)
{
    run_in_turn(self, step, MPI_Send);
}

static void run_traced(const Transport *self, const Step *step, Stamp *stamps, int64_t *now_ns)
{
    trace_in_turn(self, step, MPI_Send, stamps, now_ns);
}

const Method blocking_method = {
    .cannot =
        {[NEED_PACING] = NO_PACING,
         [NEED_COLLECTIVES] = NO_COLLECTIVES,
         [NEED_TWO_WAY_STEPS] =
             "--method blocking would deadlock here, since ranks send and receive in one step"},
    .prepare = prepare,
    .run = run,
    .run_traced = run_traced,
};
