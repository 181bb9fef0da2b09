/* A comparison on stdout, in each --format. */
#ifndef P2PBENCH_REPORT_TEXT_COMPARISON_H
#define P2PBENCH_REPORT_TEXT_COMPARISON_H

#include <stdio.h>

#include "analysis/compare/compare.h"

/* Only the JSON document holds the warnings, so print them on stderr as well. */
void print_comparison_table(FILE *out, const Comparison *comparison);
void print_comparison_json(FILE *out, const Comparison *comparison);

/* One header row, then a row for each size. */
void print_comparison_csv(FILE *out, const Comparison *comparison);

#endif
