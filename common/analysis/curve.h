/* What the curve of time against size shows without any counter. */
#ifndef P2PBENCH_ANALYSIS_CURVE_H
#define P2PBENCH_ANALYSIS_CURVE_H

#include "analysis/findings.h"
#include "analysis/sizes.h"

/* Neighboring sizes differ by a fifth through noise alone. */
#define STEP_RATIO 1.4

typedef struct {
    int64_t below, above;
    double surprise; /* the time at `above` over what the sizes before it predict */
} Gap;

typedef ARRAY(Gap) Gaps;

/* The few gaps of a sweep most likely to hide a protocol switch, the likeliest first. */
Gaps curve_suspect_gaps(const SizeSummaries *sizes);

/* Adds protocol-switch and size-anomaly. Call it after the causes of stalls have been added, since
 * a size that is slow for a known cause is neither. */
void curve_add_findings(const Run *run, const SizeSummaries *sizes, Findings *findings);

#endif
