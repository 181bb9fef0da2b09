/* The program's account of itself, drawn from the tables of options, benchmarks and commands. */
#ifndef P2PBENCH_CLI_HELP_H
#define P2PBENCH_CLI_HELP_H

#include "cli/options.h"

void print_overview(void);
void print_help(const char *name); /* of a benchmark or a command */
void print_version(void);
void print_manual(void);     /* in roff */
void print_completion(void); /* for bash */

#endif
