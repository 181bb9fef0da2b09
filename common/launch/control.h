/* The inside of a Job, for the layers that call MPI. */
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

/* For a failure in mid-trial, when the other ranks cannot be told. Not collective. */
_Noreturn void job_abort(const Job *job, Error *error);

#endif
