/* The inside of a Launch, for the engine. */
#ifndef P2PBENCH_LAUNCH_INSIDE_H
#define P2PBENCH_LAUNCH_INSIDE_H

#include "launch/clock_sync.h"
#include "launch/launch.h"
#include "launch/sampler.h"
#include "launch/watchdog.h"

struct Launch {
    const Job *job;
    Watchdog *watchdog;
    RankState *state;
    ClockSync clock;
    Sampler sampler;
    Placement placement;
    bool oversubscribed; /* this host's ranks outnumber their CPUs */
};

#endif
