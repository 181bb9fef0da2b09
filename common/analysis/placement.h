/* Findings about where the ranks were put. */
#ifndef P2PBENCH_ANALYSIS_PLACEMENT_H
#define P2PBENCH_ANALYSIS_PLACEMENT_H

#include "analysis/findings.h"
#include "run/run.h"

void placement_add_findings(const Run *run, Findings *findings);

#endif
