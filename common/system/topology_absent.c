#include "system/topology.h"

const bool topology_built = false;

Topology *topology_load(const char *synthetic)
{
    (void)synthetic;
    return NULL;
}

void topology_free(Topology *topology)
{
    (void)topology;
}

void topology_describe(const Topology *topology, const cpu_set_t *cpus, Placement *placement)
{
    (void)topology, (void)cpus, (void)placement;
}

cpu_set_t topology_choose_share(const Topology *topology, const Seating *seating)
{
    (void)topology;
    return seating->given;
}

bool topology_bind(const Topology *topology, const Seating *seating, Error *error)
{
    (void)topology, (void)seating;
    return refuse(error, "--bind needs hwloc, and this p2pbench was built without it; install "
                         "hwloc and rebuild, or bind with the launcher's options");
}
