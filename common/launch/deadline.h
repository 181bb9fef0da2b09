/* Guards the start and the end of a job, when the ranks cannot yet, or no longer, keep watch
 * together. It uses the process's alarm. */
#ifndef P2PBENCH_LAUNCH_DEADLINE_H
#define P2PBENCH_LAUNCH_DEADLINE_H

#include <stdint.h>

/* Unless cleared in time, one rank of each host says where it hung and all exit with status 4.
 * A timeout of 0 sets nothing; any other is stretched for the number of ranks. */
void deadline_set(int64_t timeout_ns, int ranks, const char *where);
void deadline_clear(void);

#endif
