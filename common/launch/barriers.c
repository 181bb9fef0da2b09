#include "launch/barriers.h"

#include <unistd.h>

#include "base/clock.h"

void barrier_while(MPI_Comm ranks, void (*meanwhile)(void *context), void *context)
{
    /* Each test may advance only one of the barrier's rounds. */
    enum { TESTS_IN_A_ROW = 4 };
    MPI_Request barrier;
    MPI_Ibarrier(ranks, &barrier);
    for (int done = 0, tests = 1; !done; tests = tests % TESTS_IN_A_ROW + 1) {
        MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
        if (!done && tests == TESTS_IN_A_ROW)
            meanwhile(context);
    }
}

static void doze(void *duration_ns)
{
    clock_sleep(*(int64_t *)duration_ns);
}

/* Where dozens share a core, even waking up now and then keeps it busy. */
void barrier_dozing(const Job *job)
{
    int64_t ranks_a_cpu = job->host_ranks / MAX_OF(sysconf(_SC_NPROCESSORS_ONLN), 1);
    barrier_while(job->control, doze, &(int64_t){MAX_OF(ranks_a_cpu / 2, 2) * MILLISECOND});
}
