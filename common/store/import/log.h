/* Logs of the OSU point-to-point benchmarks and of nccl-tests. */
#ifndef P2PBENCH_STORE_IMPORT_LOG_H
#define P2PBENCH_STORE_IMPORT_LOG_H

#include "run/run.h"

#define ACCEPTED_INPUTS                                                                            \
    "give a saved run's folder, a folder of runs made with -o, or a log of OSU's point-to-point "  \
    "benchmarks or of nccl-tests"

/* Appends one run for each table, with `logged` in place of trials; at least one on success. */
bool log_read(const char *path, Runs *runs, Error *error);

#endif
