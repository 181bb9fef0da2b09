/* Puts a run before every cause. */
#ifndef P2PBENCH_ANALYSIS_DIAGNOSIS_H
#define P2PBENCH_ANALYSIS_DIAGNOSIS_H

#include "analysis/findings.h"
#include "analysis/pairs.h"

/* Gives each stall one cause, perhaps `unexplained`, and adds the causes of steady slowness. Fails
 * only if counters.tsv is damaged. Free the findings either way. */
bool diagnose(const Run *run, const SizeSummaries *sizes, const PairTimes *pairs,
              Findings *findings, Error *error);

#endif
