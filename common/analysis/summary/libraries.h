/* Which libraries carried a run's payload, and so which variables can bear on it. */
#ifndef P2PBENCH_ANALYSIS_SUMMARY_LIBRARIES_H
#define P2PBENCH_ANALYSIS_SUMMARY_LIBRARIES_H

#include "run/run.h"

/* The library that picks protocols and devices for the payload, and so the one to be tuned. */
typedef enum {
    CARRIER_UNKNOWN,
    CARRIER_NCCL,
    CARRIER_UCX,
    CARRIER_LIBFABRIC,
    CARRIER_PSM2,
    CARRIER_BTL,     /* Open MPI's own transports, under its PML ob1 */
    CARRIER_CH3,     /* MPICH's own */
    CARRIER_SOCKETS, /* none: --transport tcp */
} Carrier;

Carrier carrier_of(const Run *run);

/* Whether the payload went through Open MPI, or through MPICH, whatever was beneath it. */
bool uses_open_mpi(const Run *run);
bool uses_mpich(const Run *run);

/* Whether the host is known to have loaded a UCX older than a version, such as "1.14". */
bool has_ucx_before(const Run *run, int host, const char *version);

/* What this Open MPI calls its BTL for shared memory: "vader" or "sm". */
const char *shared_memory_btl(const Run *run);

/* False if the variable's library is known not to have carried the payload. */
bool variable_applies(const Run *run, const char *name);

/* Its value on the first host or rank that has it, or NULL. */
const char *variable_value(const Run *run, const char *name);

/* The same in the libraries' own files; and there or, before that, in the environment. */
const char *value_in_file(const Run *run, const char *name);
const char *value_in_force(const Run *run, const char *name);

/* Whether every host and rank has this value. */
bool variable_is_everywhere(const Run *run, const char *name, const char *value);

#endif
