/* One metric of a health run: how long each pair of hosts took, and which stand out. It may be
 * that of one card or GPU. For METRIC_UPLINK, leaf switches stand in the place of hosts.
 *
 * Pairs that are tested at once compete for switches and CPUs, so they only point at suspects. A
 * pair is judged by its better repeats alone. A busy period slows every pair in it, so one must
 * also have been slower than the controls of most of its repeats.
 *
 * Noise makes it harder to fail, and never easier to pass. A pair that does neither is in doubt. */
#ifndef P2PBENCH_ANALYSIS_HEALTH_PAIR_TESTS_H
#define P2PBENCH_ANALYSIS_HEALTH_PAIR_TESTS_H

#include "analysis/health/switches.h"
#include "run/health.h"
#include "stats/pair_fit.h"

/* In the first passes alone, each host is tested with the next on its switch, and once more to show
 * the noise. In later ones, the first pair is the control. */
enum { RING_PASSES = 2 };

/* Costs are nanoseconds: of half a round trip, or for each byte. They are NAN until measured. */
typedef struct PairTest {
    int from, to;    /* hosts; the same for a test within one */
    RankPair ranks;  /* that stood for them */
    double together; /* the cost beside other pairs */
    int repeats;     /* alone */
    double alone;    /* the least cost of those */
    double fastest;  /* that of their fastest trial */
    double median;   /* once there are two */
    double quartile; /* the cost of the faster ones */
    double ratio;    /* that over the typical cost, as far as the controls bear it out */
    double design;   /* the ratio of a sound pair like it: across thin uplinks, or of few flows */
    int flows;       /* the pairs of ranks that sent at once */
    bool slow_link;
    bool dipped; /* in some repeat alone it was far slower than in its best */
} PairTest;

typedef ARRAY(PairTest *) PairTestList;

/* Which tests. */
typedef struct {
    Metric metric;
    const char *card; /* or NULL; must outlive what is read with it */
    double host_cost; /* for METRIC_UPLINK: that of a typical pair of hosts */
} PairKind;

typedef struct {
    Metric metric;
    const char *card;
    int hosts;
    Switches switches;           /* as known, or as these times show them */
    ARRAY(PairTest) pairs;       /* by their hosts */
    PairTestList *of_host;       /* by host, its pairs */
    double (*costs)[PAIR_SIDES]; /* by host: its least cost alone with any partner */
    double ring_cost;            /* of the faster repeats of the ring */
    double typical;    /* that, or what a quarter of the ends can do with other partners */
    double noise;      /* the median difference between two repeats, as a logarithm */
    double tolerated;  /* the ratio to the typical cost that was asked for */
    double slow_ratio; /* at which a host fails: that, or more if the noise needs it */
    double link_ratio; /* the same for a single link */
    PairFit fit;       /* of the ratios of the pairs that were tested alone */
} PairTests;

/* `tolerance` is the share of the typical bandwidth that a pair may lack. */
double metric_tolerated_ratio(Metric metric, double tolerance);
PairTests pair_tests_read(const Run *run, PairKind kind, double tolerance);
void pair_tests_free(PairTests *tests);

/* In any one test. */
static inline int most_flows(const PairTests *tests)
{
    int flows = 0;
    array_each (const PairTest, test, tests->pairs)
        flows = MAX_OF(flows, test->flows);
    return flows;
}

/* A host as sender or as receiver. Only bandwidth tells the two apart. */
typedef struct {
    int host;
    PairSide side;
} HostEnd;

static inline bool test_has_end(const PairTests *tests, const PairTest *test, HostEnd end)
{
    bool either = !metric_is_directed(tests->metric);
    return (test->from == end.host && (either || end.side == SENDING)) ||
           (test->to == end.host && (either || end.side == RECEIVING));
}

static inline double end_cost(const PairTests *tests, HostEnd end)
{
    return tests->costs[end.host][end.side];
}

/* 1 unless the end is slow. */
static inline double end_factor(const PairTests *tests, HostEnd end)
{
    return tests->fit.nodes[end.host][end.side];
}

static inline bool test_crosses(const PairTests *tests, const PairTest *test)
{
    const int *groups = tests->fit.groups;
    return groups && groups[test->from] != groups[test->to];
}

static inline bool test_has_slow_end(const PairTests *tests, const PairTest *test)
{
    return tests->fit.nodes[test->from][SENDING] * tests->fit.nodes[test->to][RECEIVING] > 1;
}

static inline bool test_has_slow_uplink(const PairTests *tests, const PairTest *test)
{
    const int *groups = tests->fit.groups;
    return test_crosses(tests, test) && (tests->fit.uplinks[groups[test->from]][SENDING] > 1 ||
                                         tests->fit.uplinks[groups[test->to]][RECEIVING] > 1);
}

/* Its link is slow, or another part of its path. */
static inline bool test_is_slow(const PairTests *tests, const PairTest *test)
{
    return test->slow_link || pair_fit_parts(&tests->fit, test->from, test->to) > 1;
}

/* It did not pass beside others, was not tested alone, and no slow part accounts for that. */
bool test_is_open(const PairTests *tests, const PairTest *test);

/* It was tested alone, and neither passes nor is slow. Slow controls save a pair from failing, but
 * do not pass it. */
bool test_is_in_doubt(const PairTests *tests, const PairTest *test);

#endif
