/* What the ranks' very first barrier cost. */
#ifndef P2PBENCH_LAUNCH_FIRST_CONTACT_H
#define P2PBENCH_LAUNCH_FIRST_CONTACT_H

#include "run/run.h"

/* Collective. Call it straight after MPI_Init. Fills in the members about barriers. */
Timing time_first_contact(void);

#endif
