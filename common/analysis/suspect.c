#include "analysis/suspect.h"

#include <math.h>

#include "probes/probes.h"

static bool shows(const Sighting *sighting, int counter)
{
    return !isnan(sighting->reading->moved[counter]) &&
           (!sighting->after || counter_at(counter)->lag_ns > 0) &&
           (!sighting->bystander || counter_scope(counter) == SCOPE_HOST);
}

double sighting_moved(const Sighting *sighting, int counter)
{
    CounterKind kind = counter_at(counter)->kind;
    if (!shows(sighting, counter))
        return kind == COUNTER_GAUGE ? UNAVAILABLE : 0;
    double share = kind == COUNTER_GAUGE  ? 1
                   : kind == COUNTER_TIME ? sighting->time_share
                                          : sighting->event_share;
    return sighting->reading->moved[counter] * share;
}

static double own_time_share(const Sighting *sighting)
{
    return sighting->after || sighting->bystander ? 0 : sighting->time_share;
}

double sighting_asleep_ns(const Sighting *sighting)
{
    return sighting->reading->asleep_ns * own_time_share(sighting);
}

double sighting_frozen_ns(const Sighting *sighting)
{
    return sighting->reading->frozen_ns * own_time_share(sighting);
}

double suspect_moved(const Suspect *suspect, int host, const char *column)
{
    int counter = counter_named(column);
    double total = 0;
    array_each (const Sighting, sighting, suspect->sightings)
        if (host == ANY_HOST || sighting->reading->host == host)
            total += sighting_moved(sighting, counter);
    return total;
}

bool suspect_is_seen_on(const Suspect *suspect, int host, const char *column)
{
    int counter = counter_named(column);
    array_each (const Sighting, sighting, suspect->sightings)
        if (sighting->reading->host == host && shows(sighting, counter))
            return true;
    return false;
}

bool suspect_is_covered(const Suspect *suspect, const char *column)
{
    int counter = counter_named(column);
    bool by_host = counter_scope(counter) == SCOPE_HOST;
    Integers readers = {0};
    array_each (const Sighting, sighting, suspect->sightings)
        if (!sighting->after && shows(sighting, counter))
            array_push(readers, by_host ? sighting->reading->host : sighting->reading->rank);
    integers_make_set(&readers);
    bool covered = readers.count >= (size_t)(by_host ? suspect->hosts : suspect->ranks);
    array_free(readers);
    return covered;
}
