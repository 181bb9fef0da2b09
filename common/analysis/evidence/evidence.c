#include "analysis/evidence/evidence.h"

#include "system/probes/probes.h"

void evidence_free(Evidence *evidence)
{
    events_free(&evidence->events);
    for (size_t rank = 0; rank < evidence->run->rank_info.count; rank++)
        for (ReadingSet set = IN_CONTROL; set < READING_SETS; set++)
            array_free(evidence->ranks[rank].totals[set].sample);
    free(evidence->ranks);
    routes_free(&evidence->routes);
}

double evidence_on_rank(const Evidence *evidence, ReadingSet set, int rank, const char *column)
{
    return evidence->ranks[rank].totals[set].moved[counter_named(column)];
}

double evidence_on_host(const Evidence *evidence, ReadingSet set, int host, const char *column)
{
    int counter = counter_named(column);
    double total = 0;
    for (int rank = 0; rank < (int)evidence->run->rank_info.count; rank++)
        if (host == ANY_HOST || run_host_of(evidence->run, rank) == host)
            total += evidence->ranks[rank].totals[set].moved[counter];
    return total;
}

double evidence_total(const Evidence *evidence, ReadingSet set, const char *column)
{
    return evidence_on_host(evidence, set, ANY_HOST, column);
}

bool evidence_has(const Evidence *evidence, const char *column)
{
    return evidence->available[counter_named(column)];
}

bool evidence_has_on_all_hosts(const Evidence *evidence, const char *column)
{
    int counter = counter_named(column);
    Integers hosts = {0};
    for (int rank = 0; rank < (int)evidence->run->rank_info.count; rank++)
        if (evidence->ranks[rank].available[counter])
            array_push(hosts, run_host_of(evidence->run, rank));
    integers_make_set(&hosts);
    bool all = hosts.count == evidence->run->hosts.count;
    array_free(hosts);
    return all;
}
