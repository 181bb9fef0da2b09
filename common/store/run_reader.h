/* Opens whatever a user may point at: a saved run, a folder of them, or another tool's log. */
#ifndef P2PBENCH_STORE_RUN_READER_H
#define P2PBENCH_STORE_RUN_READER_H

#include "run/run.h"

/* Appends at least one run. *several is true for a folder of runs, even of one, and for a log of
 * several tables. Free `runs` also after a failure. */
bool runs_read(const char *path, Runs *runs, bool *several, Error *error);

#endif
