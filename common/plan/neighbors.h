/* Neighbor graphs. Each is symmetric, has no loops or repeats, and gives one rank's neighbors in
 * time that depends only on their number. */
#ifndef P2PBENCH_PLAN_NEIGHBORS_H
#define P2PBENCH_PLAN_NEIGHBORS_H

#include "base/array.h"
#include "base/error.h"
#include "plan/layout.h"

/* Checks the two counts and replaces those that are negative with defaults that suit the layout.
 * `*remote` stays negative where uneven hosts allow only about half. */
bool neighbors_choose(const Layout *layout, int *neighbors, int *remote, Error *error);

/* Appends a rank's neighbors, for counts that neighbors_choose gave. */
void neighbors_of(const Layout *layout, int neighbors, int remote, int rank, Integers *peers);

enum { MAX_GRID_DIMENSIONS = 6 };

typedef struct {
    int dimensions;
    int extent[MAX_GRID_DIMENSIONS];
} Grid;

/* "4x6x6", which must have one cell for each rank. */
bool grid_parse(const char *text, int ranks, Grid *grid, Error *error);

/* Fills an empty array with the cells that touch a rank's, corners included, wrapping round.
 * The last dimension varies fastest, as in MPI_Cart_create. */
void grid_neighbors_of(const Grid *grid, int rank, Integers *peers);

#endif
