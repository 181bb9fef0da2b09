/* What the environment says about the launch. */
#ifndef P2PBENCH_SYSTEM_ENVIRONMENT_H
#define P2PBENCH_SYSTEM_ENVIRONMENT_H

#include "run/run.h"

/* What the launcher says before MPI has started, or -1 if there is none. */
int launcher_rank(void);
int launcher_size(void);
int launcher_local_rank(void);

/* Ends the job with a status, from any thread or a signal handler, where MPI_Abort is not safe. */
_Noreturn void launcher_exit(int status);

/* Adds the variables that tune a library, by name. People attach runs to public reports, so this
 * leaves out all else, and the keys, addresses and job ids that launchers keep under the same
 * prefixes. `variables` is a list like `environ`. */
void tuning_variables(char *const *variables, Settings *settings);

#endif
