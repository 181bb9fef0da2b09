/* A benchmark describes its messages and does nothing else. */
#ifndef P2PBENCH_PLAN_BENCHMARK_H
#define P2PBENCH_PLAN_BENCHMARK_H

#include "base/units.h"
#include "plan/graph.h"
#include "plan/layout.h"
#include "plan/neighbors.h"
#include "plan/plan.h"

#define AUTOMATIC (-1)
#define ROOT_ROTATES (-2)

#define PAIR_SWEEP "1:4M"
#define PATTERN_SWEEP "1:64K:x4"

typedef enum { START_BARRIER, START_ALIGNED, START_BACK_TO_BACK } StartMode;
typedef enum { BLOCK_BOTH, BLOCK_SENDS, BLOCK_RECEIVES, BLOCK_NONE } Blocking;

/* The same on every rank, apart from `graph`. */
typedef struct {
    /* What the user asked for. `configure` replaces AUTOMATIC. */
    const Layout *layout;
    int messages;
    int start; /* a StartMode */
    int neighbors, remote;
    const char *grid;
    int root;
    int blocking; /* a Blocking */
    bool total;
    Graph graph; /* at least the edges that touch the rank being planned */

    /* What `configure` adds. */
    Phrase description;
    Grid shape;
    int rounds;        /* plans that differ, measured one after another; 1 by default */
    int size_divisor;  /* a message is the size over this; 1 by default */
    int buffer_parts;  /* nccl-tests' S, in messages; 0 if algbw does not apply */
    double bus_factor; /* busbw over algbw */
} Pattern;

typedef struct {
    const char *name;
    const char *summary; /* what one trial is */
    const char *options; /* its own long options, separated by spaces */
    const char *default_sizes;
    int default_messages;
    int default_start; /* a StartMode, or AUTOMATIC: back to back with two ranks, else barrier */
    bool round_trip;   /* a ping-pong: half of the time is reported */
    bool by_pair;      /* every round gets all the trials, and each pair its own rows */
    bool collective;
    bool counts_neighbors; /* the header says how many peers a rank has, and how many are remote */

    /* Checks the options against the job and completes the pattern. */
    bool (*configure)(Pattern *pattern, Error *error);

    /* Adds one rank's steps to an empty plan. A rank may have none. */
    void (*build)(const Pattern *pattern, int rank, int round, Plan *plan);
} Benchmark;

/* Fills in the benchmark's defaults, then calls its `configure`. */
bool benchmark_configure(const Benchmark *benchmark, Pattern *pattern, Error *error);

/* For benchmarks that set rank r against rank r + n/2. An odd rank out gets NO_PAIR. */
bool configure_opposite_pairs(Pattern *pattern, Error *error);
RankPair opposite_pair(const Pattern *pattern, int rank);

/* For benchmarks with a root. */
bool configure_root(Pattern *pattern, Error *error);
void plan_star(const Pattern *pattern, int rank, int round, OperationKind at_root, Plan *plan);

/* For benchmarks in which every rank has a part for, or from, every rank. */
bool configure_all_parts(Pattern *pattern, Error *error);

#endif
