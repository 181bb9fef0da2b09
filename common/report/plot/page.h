/* report.html: the verdict, then the plots, each run's table and its set-up, in one file. */
#ifndef P2PBENCH_REPORT_PLOT_PAGE_H
#define P2PBENCH_REPORT_PLOT_PAGE_H

#include <stdio.h>

#include "report/plot/plot_sides.h"

typedef struct {
    const char *title;
    char *svg_path, *caption;
} Picture;

typedef ARRAY(Picture) Pictures;

/* `note` follows the pictures, and may be NULL. Fails if a picture cannot be read. */
bool print_page(FILE *out, const PlotSides *sides, const Pictures *pictures, const char *note,
                Error *error);

#endif
