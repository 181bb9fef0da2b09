/* Control traffic: the inside of a Job, for the engine alone. */
#ifndef P2PBENCH_LAUNCH_CONTROL_H
#define P2PBENCH_LAUNCH_CONTROL_H

#include <mpi.h>

#include "launch/job.h"
#include "run/run.h"
#include "system/addresses.h"

struct Job {
    int rank, ranks;
    MPI_Comm control; /* all ranks, apart from the payload's communicator */
    MPI_Comm host;    /* the ranks of this host, in rank order */
    int host_rank, host_ranks;
    Layout layout;
    Texts host_names;
    AddressBook addresses;
    Timing timing;
    int64_t timeout_ns;
};

/* A barrier that calls `meanwhile` until it is over. */
void barrier_while(MPI_Comm ranks, void (*meanwhile)(void *context), void *context);

/* A barrier of all ranks that sleeps, and leaves the CPU to ranks that are timing something. It
 * meets barrier_while on the control communicator. */
void barrier_dozing(const Job *job);

/* Rank 0 receives every rank's records, in rank order, through calls to `take`. It holds a few
 * megabytes at a time, or one rank's records if those are more. */
void job_funnel(const Job *job, const void *records, size_t count, size_t record_size,
                void (*take)(void *records, size_t count, void *context), void *context);

/* For a failure in mid-trial, when the other ranks cannot be told. Not collective. */
_Noreturn void job_abort(const Job *job, Error *error);

#endif
