/* The scripts of plots/, which travel inside the binary, and the program that runs them. */
#ifndef P2PBENCH_REPORT_PLOT_GNUPLOT_H
#define P2PBENCH_REPORT_PLOT_GNUPLOT_H

#include <stdio.h>

#include "base/error.h"

typedef struct {
    const char *file_name, *text;
} Script;

/* Ends with one that has no name. */
extern const Script plot_scripts[];

/* Writes any text as one cell of a table, which gnuplot reads as that text and never as code. Past
 * `longest` bytes, its middle is left out. */
void gnuplot_write_text(FILE *table, const char *text, size_t longest);

/* Runs FOLDER/NAME.gp in that folder, which makes NAME.svg or NAME.png there. */
bool gnuplot_run(const char *folder, const char *name, bool png, Error *error);

#endif
