/* Each command prints its own errors and returns the exit status. */
#ifndef P2PBENCH_CLI_COMMANDS_H
#define P2PBENCH_CLI_COMMANDS_H

#include "analysis/analysis.h"
#include "cli/options.h"

ExitStatus run_report(const Options *options);
ExitStatus run_plot(const Options *options);
ExitStatus run_compare(const Options *options);

/* Prints results in the chosen format and applies --fail-on. */
ExitStatus present_results(const Options *options, const Analysis *analyses, size_t count,
                           bool several);

#endif
