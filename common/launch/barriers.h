/* Barriers that leave a rank free to do something else. */
#ifndef P2PBENCH_LAUNCH_BARRIERS_H
#define P2PBENCH_LAUNCH_BARRIERS_H

#include "launch/control.h"

/* A barrier that calls `meanwhile` until it is over. */
void barrier_while(MPI_Comm ranks, void (*meanwhile)(void *context), void *context);

/* A barrier of all ranks that sleeps, and leaves the CPU to ranks that are timing something. It
 * meets barrier_while on the control communicator. */
void barrier_dozing(const Job *job);

#endif
