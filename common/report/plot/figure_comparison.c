/* The second side's time over the first's, by size, as `compare` has it. */
#include <inttypes.h>

#include "report/plot/figures.h"

/* Stalls can make an interval so wide that it would flatten all else. The axis follows one only so
 * far beyond its ratio. */
#define WIDEST_SHOWN 4.0

static Interval write_changes(FILE *table, const Subject *subject, const SizeChanges *changes)
{
    Interval shown = {1 / (1 + SIDES_THRESHOLD), 1 + SIDES_THRESHOLD};
    fputs("verdict\tbytes\tx\tratio\tlow\thigh\n", table);
    array_each (const SizeChange, size, *changes) {
        fprintf(table, "%s\t%" PRId64 "\t%.12g\t%.10g\t%.10g\t%.10g\n", verdict_name(size->verdict),
                size->bytes, size_axis_place(&subject->sizes, size->bytes, 0.5), size->ratio,
                size->interval.low, size->interval.high);
        interval_cover(&shown, size->ratio);
        if (!isnan(size->interval.low)) {
            interval_cover(&shown, fmax(size->interval.low, size->ratio / WIDEST_SHOWN));
            interval_cover(&shown, fmin(size->interval.high, size->ratio * WIDEST_SHOWN));
        }
    }
    return shown;
}

static char *describe_comparison(const ReportSides *sides, bool has_intervals)
{
    char *caption =
        text_format("The mean time of %s over that of %s. Below 1 is faster, and "
                    "within the grey strip is the same to %g %%. ",
                    sides->items[AFTER].name, sides->items[BEFORE].name, 100 * SIDES_THRESHOLD);
    if (has_intervals)
        text_append(&caption, "With %g %% confidence, every bar holds its true ratio.",
                    100 * (1 - COMPARISON_RISK));
    else
        text_append(&caption, "These ratios may be chance: an interval takes %d launches of each.",
                    MIN_LAUNCHES);
    return caption;
}

char *write_comparison_figure(const Subject *subject, Sheet sheet)
{
    const ReportSides *sides = &subject->sides;
    if (sides->count != SIDES || sides->items->analyses.items->waits)
        return NULL;
    SizeChanges changes = report_sides_compare(&sides->items[BEFORE], &sides->items[AFTER], NULL);
    bool has_intervals = false;
    array_each (const SizeChange, size, changes)
        has_intervals |= size_has_enough_launches(size);
    char *caption = NULL;
    if (has_intervals || changes.count > 1) {
        Axis y = axis_logarithmic(write_changes(sheet.table, subject, &changes), label_ratio);
        write_sizes_and_switches(sheet.settings, subject);
        axis_write(sheet.settings, "y", &y);
        fprintf(sheet.settings, "bottom = %#.12g\ntop = %#.12g\n", y.low, y.high);
        fprintf(sheet.settings, "threshold = %#g\nconfidence = %g\nintervals = %d\n",
                SIDES_THRESHOLD, 100 * (1 - COMPARISON_RISK), has_intervals);
        caption = describe_comparison(sides, has_intervals);
    }
    size_changes_free(&changes);
    return caption;
}
