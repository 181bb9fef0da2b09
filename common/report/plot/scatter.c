#include "report/plot/scatter.h"

#include <inttypes.h>
#include <string.h>

enum { PIXELS = SCATTER_WIDTH * SCATTER_HEIGHT };

/* A point takes about 110 bytes of SVG, so this many take 0.5 MB. */
enum { POINTS_OF_A_MARK = 4500 };

/* In pixels: half the width of a stall's mark, and the whole width of the others. */
enum { WIDEST_STALL_CELL = 4, WIDEST_CELL = 6 };

Scatter scatter_create(const Axis *x, const Axis *y)
{
    return (Scatter){.x = x, .y = y, .marks_at = allocate(PIXELS, 1)};
}

/* True if the point is the first with its mark in its square of `cell` pixels. */
static bool claim_cell(Scatter *scatter, const Point *point, int cell)
{
    double x = axis_share(scatter->x, point->x), y = axis_share(scatter->y, point->y);
    if (!(x >= 0 && x < 1 && y >= 0 && y < 1))
        return false;
    int column = (int)(x * SCATTER_WIDTH) / cell, row = (int)(y * SCATTER_HEIGHT) / cell;
    unsigned char *marks = &scatter->marks_at[row * SCATTER_WIDTH + column];
    bool first = !(*marks & 1U << point->mark);
    *marks |= 1U << point->mark;
    return first;
}

void scatter_add(Scatter *scatter, Point point)
{
    if (claim_cell(scatter, &point, 1))
        array_push(scatter->points, point);
}

/* The smallest cell that leaves at most `wanted` points with this mark, or else the widest. */
static int choose_cell(Scatter *scatter, Mark mark, size_t wanted)
{
    int widest = mark == MARK_STALL ? WIDEST_STALL_CELL : WIDEST_CELL;
    for (int cell = 1; cell < widest; cell++) {
        size_t count = 0;
        memset(scatter->marks_at, 0, PIXELS);
        array_each (const Point, point, scatter->points)
            count += point->mark == mark && claim_cell(scatter, point, cell);
        if (count <= wanted)
            return cell;
    }
    return widest;
}

void scatter_thin(Scatter *scatter, size_t wanted)
{
    int cells[MARK_KINDS];
    for (Mark mark = 0; mark < MARK_KINDS; mark++)
        cells[mark] = choose_cell(scatter, mark, wanted);
    size_t kept = 0;
    memset(scatter->marks_at, 0, PIXELS);
    array_each (const Point, point, scatter->points)
        if (claim_cell(scatter, point, cells[point->mark]))
            scatter->points.items[kept++] = *point;
    scatter->points.count = kept;
}

void scatter_free(Scatter *scatter)
{
    array_free(scatter->points);
    free(scatter->marks_at);
}

void write_point_header(FILE *table, const char *y_name)
{
    fprintf(table, "side\tkind\tbytes\tx\t%s\n", y_name);
}

void write_point(FILE *table, size_t side, const char *kind, int64_t bytes, double x, double y)
{
    fprintf(table, "%zu\t%s\t%" PRId64 "\t%.12g\t%.10g\n", side + 1, kind, bytes, x, y);
}

void scatter_write(Scatter *scatter, FILE *table, size_t side, size_t side_count)
{
    static const char *const names[MARK_KINDS] = {"trial", "stall", "warmup", "run"};
    scatter_thin(scatter, POINTS_OF_A_MARK / side_count);
    array_each (const Point, point, scatter->points)
        write_point(table, side, names[point->mark], point->bytes, point->x, point->y);
}
