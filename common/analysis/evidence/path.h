/* What carried a run's payload between hosts. Settings only say what was allowed, so this goes by
 * the bytes that the counters saw. */
#ifndef P2PBENCH_ANALYSIS_EVIDENCE_PATH_H
#define P2PBENCH_ANALYSIS_EVIDENCE_PATH_H

#include "analysis/evidence/evidence.h"

typedef enum {
    PATH_WITHIN_HOST, /* no message left its host */
    PATH_TCP,
    PATH_FABRIC,  /* something that bypasses the kernel's TCP */
    PATH_UNKNOWN, /* a log, or a run without the counters */
} PayloadPath;

PayloadPath payload_path(const Evidence *evidence);

/* Of a trial, that stay within a host; one, if the library takes one host for several. */
double fewest_local_messages(const Run *run);

/* Whether the messages that stay within a host went through TCP. */
bool payload_uses_local_tcp(const Evidence *evidence);

#endif
