/* Points of one side in a scatter plot, less those that another would hide. */
#ifndef P2PBENCH_REPORT_PLOT_SCATTER_H
#define P2PBENCH_REPORT_PLOT_SCATTER_H

#include "report/plot/axis.h"

/* The plotting area that plots/style.gp sets up, in pixels, roughly. */
enum { SCATTER_WIDTH = 860, SCATTER_HEIGHT = 440 };

/* A point hides only others with the same mark, so a stall never gives way to an ordinary trial. */
typedef enum { MARK_TRIAL, MARK_STALL, MARK_WARMUP, MARK_RUN, MARK_KINDS } Mark;

typedef struct {
    Mark mark;
    int64_t bytes;
    double x, y;
} Point;

typedef struct {
    const Axis *x, *y; /* must outlive the scatter */
    ARRAY(Point) points;
    unsigned char *marks_at; /* by pixel, a bit for each mark */
} Scatter;

Scatter scatter_create(const Axis *x, const Axis *y);

/* Drops a point that is out of range, or whose pixel already has its mark. */
void scatter_add(Scatter *scatter, Point point);

/* Where a mark has more than `wanted` points, merges those whose marks would overlap. No point
 * may be added afterwards. */
void scatter_thin(Scatter *scatter, size_t wanted);

void scatter_free(Scatter *scatter);

/* The table that all plots against size, and the plot of trials in order, share. A row's kind is a
 * mark's name, or names a line; one blank row ends a line, while two would start a new table. Sides
 * are numbered from 1. */
void write_point_header(FILE *table, const char *y_name);
void write_point(FILE *table, size_t side, const char *kind, int64_t bytes, double x, double y);

/* Thins the points to one side's share of a small file, and writes them. */
void scatter_write(Scatter *scatter, FILE *table, size_t side, size_t side_count);

#endif
