/* The heat maps: of single messages, of the pair matrix, of health, and of an application's
 * traffic. */
#include <inttypes.h>

#include "report/plot/figures.h"
#include "report/plot/gnuplot.h"
#include "report/words/application.h"

enum { LABEL_BYTES = 26 };

/* Colours stretched over a narrower range would make noise look like a fault. */
#define NARROWEST_RATIO 2

static void write_labels(FILE *table, const HeatMap *map)
{
    for (size_t group = 0; group < map->group_count; group++) {
        const RankGroup *ranks = &map->groups[group];
        bool new_host = !map->whole_hosts && group > 0 && ranks[-1].first_host != ranks->first_host;
        char *label = heat_map_label(map, group);
        fprintf(table, "%s\t%zu\t%zu\t0\tNaN\tNaN\t",
                new_host || ranks->begins_switch ? "next-host" : "label", group, group);
        gnuplot_write_text(table, label, LABEL_BYTES);
        fputc('\n', table);
        free(label);
    }
}

/* Widens the two intervals by the cells' means and maxima. */
static void write_cells(FILE *table, const HeatMap *map, Interval *means, Interval *maxima)
{
    size_t groups = map->group_count;
    for (size_t i = 0; i < groups * groups; i++) {
        const Cell *cell = &map->cells[i];
        if (cell->count == 0)
            continue;
        double mean_ns = fmax(cell->total_ns / (double)cell->count, 1);
        double max_ns = fmax(cell->max_ns, 1);
        fprintf(table, "%s\t%zu\t%zu\t%" PRId64 "\t%.10g\t%.10g\t-\n", cell->slow ? "slow" : "cell",
                i / groups, i % groups, cell->count, mean_ns, max_ns);
        interval_cover(means, mean_ns);
        interval_cover(maxima, max_ns);
    }
}

typedef enum { BY_MEAN, BY_MAXIMUM, BY_BYTES, BY_RATIO } Colouring;

static Phrase label_bytes(double bytes)
{
    return bytes >= 1e9   ? phrase("%g GB", bytes / 1e9)
           : bytes >= 1e6 ? phrase("%g MB", bytes / 1e6)
           : bytes >= 1e3 ? phrase("%g kB", bytes / 1e3)
                          : phrase("%g B", bytes);
}

static const struct {
    const char *columns;
    TickLabel *label;
} colourings[] = {
    [BY_MEAN] = {"mean_ns\tmax_ns", format_duration},
    [BY_MAXIMUM] = {"mean_ns\tmax_ns", format_duration},
    [BY_BYTES] = {"bytes\tmost_bytes", label_bytes},
    [BY_RATIO] = {"mean_ratio\tmax_ratio", label_ratio},
};

/* False if the map is empty. */
static bool write_map(Sheet sheet, const HeatMap *map, Colouring by)
{
    Interval means = NO_VALUES, maxima = NO_VALUES;
    fprintf(sheet.table, "kind\trow\tcolumn\tcount\t%s\tlabel\n", colourings[by].columns);
    write_labels(sheet.table, map);
    write_cells(sheet.table, map, &means, &maxima);
    Interval times = by == BY_MAXIMUM || by == BY_RATIO ? maxima : means;
    interval_cover(&times, NARROWEST_RATIO * times.low);
    Axis colours = axis_logarithmic(times, colourings[by].label);
    axis_write(sheet.settings, "cb", &colours);
    fprintf(sheet.settings, "groups = %zu\nunit = '%s'\n", map->group_count,
            map->whole_hosts ? "host" : "rank");
    return !isnan(times.low);
}

char *write_heat_map_figure(const Subject *subject, Sheet sheet)
{
    const Traced *traced = &subject->traced;
    if (!traced->analysis || !write_map(sheet, &traced->heat_map, BY_MEAN))
        return NULL;
    return text_format("The mean time of the traced messages of %s. A dark row is a slow sender, a "
                       "dark column a slow receiver, and a dark block a slow way between hosts. "
                       "Blank cells had no messages.",
                       traced->analysis->run->path);
}

/* Of all runs and sizes, the pair that stands out most; one that was judged slow comes first. */
static const PairTime *find_worst_pair(const ReportSides *sides, const Analysis **owner)
{
    const PairTime *worst = NULL;
    array_each (const ReportSide, side, *sides) {
        array_each (const Analysis, analysis, side->analyses) {
            array_each (const PairTime, pair, analysis->pairs) {
                if (worst && (pair->slow == worst->slow ? pair->ratio < worst->ratio : worst->slow))
                    continue;
                worst = pair;
                *owner = analysis;
            }
        }
    }
    return worst;
}

static HeatMap map_pairs(const Analysis *analysis, int64_t bytes)
{
    HeatMap map = heat_map_create(analysis->run, analysis->run->hosts.count > 1);
    array_each (const PairTime, time, analysis->pairs) {
        if (time->bytes != bytes)
            continue;
        RankPair pair = time->pair;
        heat_map_add(&map, pair.first, pair.second, time->median_ns)->slow |= time->slow;
        heat_map_add(&map, pair.second, pair.first, time->median_ns)->slow |= time->slow;
    }
    return map;
}

char *write_pairs_figure(const Subject *subject, Sheet sheet)
{
    const Analysis *analysis = NULL;
    const PairTime *worst = find_worst_pair(&subject->sides, &analysis);
    if (!worst || analysis->run->ranks < 3)
        return NULL;
    HeatMap map = map_pairs(analysis, worst->bytes);
    write_map(sheet, &map, BY_MAXIMUM);
    heat_map_free(&map);
    fprintf(sheet.settings, "size = '%s'\n", format_bytes(worst->bytes).text);
    return text_format("Each pair's median time in %s at %s, where a pair stands out most. A cell "
                       "of several pairs shows the slowest. A dark row and column are a slow host, "
                       "and a lone dark cell is a slow link.%s",
                       analysis->run->path, format_bytes(worst->bytes).text,
                       worst->slow ? " Dots mark the pairs that the findings call slow." : "");
}

/* A pair that ran alone counts as it was then. */
static double test_ratio(const PairTests *tests, const PairTest *test)
{
    return test->repeats > 0 ? test->ratio : test->together / tests->typical;
}

/* The greatest ratio of a pair that was judged slow, or 0. */
static double worst_slow_test(const PairTests *tests)
{
    double worst = 0;
    array_each (const PairTest, test, tests->pairs)
        if (test_is_slow(tests, test))
            worst = fmax(worst, test_ratio(tests, test));
    return worst;
}

static HeatMap map_tests(const Run *run, const PairTests *tests, const Switches *switches)
{
    Integers order = hosts_by_switch(switches, tests->hosts);
    HeatMap map = heat_map_of_hosts(run, &order, switches->of_host);
    array_free(order);
    array_each (const PairTest, test, tests->pairs) {
        double ratio = test_ratio(tests, test);
        if (isfinite(ratio))
            heat_map_add(&map, test->ranks.first, test->ranks.second, ratio)->slow |=
                test_is_slow(tests, test);
    }
    return map;
}

/* More rows for a map that has one for each host: each switch's name, at the middle of its own, as
 * far as it fits there. */
static void write_switch_names(FILE *table, const Switches *switches, size_t all_hosts)
{
    enum { BYTES_ACROSS = 54, FEWEST_BYTES = 6 };
    size_t first = 0;
    for (int leaf = 0; leaf < switches->count; first += switches->hosts[leaf++].count) {
        size_t hosts = switches->hosts[leaf].count, room = BYTES_ACROSS * hosts / all_hosts;
        double middle = (double)first + ((double)hosts - 1) / 2;
        fprintf(table, "switch\t%g\t%g\t0\tNaN\tNaN\t", middle, middle);
        gnuplot_write_text(table, room < FEWEST_BYTES ? "" : switch_name(switches, leaf), room);
        fputc('\n', table);
    }
}

/* The tests that have the slowest of the slow pairs, or else those of bandwidth. */
static const PairTests *find_telling_tests(const Health *health)
{
    const PairTests *worst = &health->tests[METRIC_BANDWIDTH];
    if (worst_slow_test(&health->tests[METRIC_LATENCY]) > worst_slow_test(worst))
        worst = &health->tests[METRIC_LATENCY];
    array_each (const PairTests, tests, health->card_tests)
        worst = worst_slow_test(tests) > worst_slow_test(worst) ? tests : worst;
    return worst;
}

/* Where no pair is slow and no uplink thin, the table of hosts says it all. */
char *write_hosts_figure(const Subject *subject, Sheet sheet)
{
    const Analysis *analysis = worst_answer(&subject->answers)->analysis;
    const Health *health = analysis->health;
    if (!health)
        return NULL;
    const PairTests *shown = find_telling_tests(health);
    bool has_slow_pairs = health->failures.count > 0 && worst_slow_test(shown) > 0;
    if (!has_slow_pairs && !health_has_thin_uplinks(health))
        return NULL;
    const Switches *switches = health_switches(health);
    HeatMap map = map_tests(analysis->run, shown, switches);
    bool telling = write_map(sheet, &map, BY_RATIO);
    if (switches->names.count > 1 && map.group_count == analysis->run->hosts.count) {
        write_switch_names(sheet.table, switches, map.group_count);
        fprintf(sheet.settings, "leaves = %d\n", switches->count);
    }
    fprintf(sheet.settings, "gauge = '%s'\n",
            shown->metric == METRIC_LATENCY ? "Latency"
            : shown->card                   ? "Transfer time over one card"
                                            : "Transfer time");
    heat_map_free(&map);
    if (!telling)
        return NULL;
    char *caption = text_format(
        "How many times as long as the typical pair each pair of hosts took%s%s in %s. Dots mark "
        "those that are judged slow: a row or a column of them is a host, and a lone one is a "
        "link.",
        shown->card ? " over " : "", shown->card ? shown->card : "", analysis->run->path);
    if (switches->count > 1)
        text_append(&caption, " Lines part the switches, and whole blocks of dots are an uplink. A "
                              "pair that shared an uplink with others is darker for it.");
    text_append(&caption, " Blank cells were not measured.");
    return caption;
}

char *write_traffic_figure(const Subject *subject, Sheet sheet)
{
    const Analysis *analysis = subject->traced.analysis;
    if (!analysis || !analysis->waits)
        return NULL;
    HeatMap map = heat_map_create(analysis->run, false);
    Flows pairs = flows_by_pair(analysis->run);
    array_each (const Flow, flow, pairs)
        heat_map_add(&map, flow->source, flow->destination, (double)flow->bytes);
    bool any = write_map(sheet, &map, BY_BYTES);
    array_free(pairs);
    heat_map_free(&map);
    return any ? text_format("What the ranks of %s sent each other, outside collectives. A cell of "
                             "several pairs shows their mean.",
                             analysis->run->path)
               : NULL;
}
