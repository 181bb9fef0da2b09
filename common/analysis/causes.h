/* The rules that name a cause from counters. A duration alone never does. */
#ifndef P2PBENCH_ANALYSIS_CAUSES_H
#define P2PBENCH_ANALYSIS_CAUSES_H

#include "analysis/evidence.h"
#include "analysis/findings.h"
#include "analysis/pairs.h"

/* Gives each stall one cause, perhaps `unexplained`, and adds the causes of steady slowness.
 * Stalls of pairs that are slow throughout are left to pairs_add_findings. */
void causes_add_findings(const Run *run, const SizeSummaries *sizes, const PairTimes *pairs,
                         const Evidence *evidence, Findings *findings);

#endif
