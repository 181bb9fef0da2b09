#include "analysis/summary/libraries.h"

#include <fnmatch.h>
#include <string.h>

#include "analysis/summary/variants.h"
#include "run/variables.h"
#include "system/probes/host_settings.h"

static bool uses_mpi(const Run *run, const char *pattern)
{
    const char *transport = settings_get(&run->options, "transport");
    const char *library = settings_get(&run->libraries, "mpi");
    return (!transport || text_equal(transport, "mpi")) && library &&
           fnmatch(pattern, library, FNM_EXTMATCH) == 0;
}

bool uses_open_mpi(const Run *run)
{
    return uses_mpi(run, "Open MPI*");
}

bool uses_mpich(const Run *run)
{
    return uses_mpi(run, "MPICH*");
}

bool has_ucx_before(const Run *run, int host, const char *version)
{
    const char *loaded = settings_get(&run->host_info.items[host].settings, "ucx");
    return loaded && strverscmp(loaded, phrase("UCX %s", version).text) < 0;
}

const char *shared_memory_btl(const Run *run)
{
    return uses_mpi(run, "Open MPI v[1-4].*") ? "vader" : "sm";
}

static Carrier carrier_named(const char *name)
{
    /* An MPICH that has several network modules lists them, and takes the first unless told. */
    static const struct {
        const char *pattern;
        Carrier carrier;
    } names[] = {
        {"nccl", CARRIER_NCCL},    {"tcp", CARRIER_SOCKETS},   {"ucx", CARRIER_UCX},
        {"ch4:ucx*", CARRIER_UCX}, {"ofi", CARRIER_LIBFABRIC}, {"ch4:ofi*", CARRIER_LIBFABRIC},
        {"psm2", CARRIER_PSM2},    {"ob1", CARRIER_BTL},       {"ch3:nemesis*", CARRIER_CH3},
    };
    for (size_t i = 0; name && i < COUNT_OF(names); i++)
        if (fnmatch(names[i].pattern, name, 0) == 0)
            return names[i].carrier;
    return CARRIER_UNKNOWN;
}

Carrier carrier_of(const Run *run)
{
    const char *layer = run_host_fact(run, 0, FACT_MPI_LAYER);
    bool has_libfabric =
        run->host_info.count > 0 && settings_get(&run->host_info.items->settings, "libfabric");
    /* The surest first. An MPI that names no layer, such as Intel's or Cray's, loads libfabric to
     * use it. Nothing follows from UCX being loaded: it may lie beneath libfabric, or unused. */
    const char *names[] = {
        settings_get(&run->options, "transport"),
        uses_mpich(run) ? settings_get(&run->environment, "MPIR_CVAR_CH4_NETMOD") : NULL,
        layer,
        uses_open_mpi(run) ? settings_get(&run->environment, MCA_PREFIX "pml") : NULL,
        has_libfabric && !layer && !uses_open_mpi(run) ? "ofi" : NULL,
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (carrier_named(names[i]) != CARRIER_UNKNOWN)
            return carrier_named(names[i]);
    return CARRIER_UNKNOWN;
}

bool variable_applies(const Run *run, const char *name)
{
    /* The first prefix that fits decides. */
    static const struct {
        const char *prefix;
        const char *mpi; /* a pattern for the library's name, or NULL if it need be no MPI */
        unsigned carriers;
    } owners[] = {
        {MCA_PREFIX "btl", "Open MPI*", 1U << CARRIER_BTL},
        {MCA_PREFIX "mtl", "Open MPI*", 1U << CARRIER_LIBFABRIC | 1U << CARRIER_PSM2},
        {MCA_PREFIX, "Open MPI*", ~0U},
        {"MPIR_CVAR_CH3_", "!(Open MPI*)", 1U << CARRIER_CH3},
        {"MPIR_CVAR_NEMESIS_", "!(Open MPI*)", 1U << CARRIER_CH3},
        {"MPIR_CVAR_CH4_", "!(Open MPI*)", ~(1U << CARRIER_CH3)},
        {"MPIR_CVAR_", "!(Open MPI*)", ~0U},
        {"MPICH_", "!(Open MPI*)", ~0U},
        {"I_MPI_", "Intel*", ~0U},
        {"UCX_", NULL, 1U << CARRIER_UCX},
        {"FI_", NULL, 1U << CARRIER_LIBFABRIC},
        {"PSM2_", NULL, 1U << CARRIER_PSM2},
        {"NCCL_", NULL, 1U << CARRIER_NCCL},
    };
    Carrier carrier = carrier_of(run);
    /* NCCL is never a guess, since the user asks for it. */
    unsigned possible = carrier == CARRIER_UNKNOWN ? ~(1U << CARRIER_NCCL) : 1U << carrier;
    for (size_t i = 0; i < COUNT_OF(owners); i++)
        if (text_starts_with(name, owners[i].prefix))
            return (!owners[i].mpi || uses_mpi(run, owners[i].mpi)) &&
                   (owners[i].carriers & possible);
    return true;
}

const char *variable_value(const Run *run, const char *name)
{
    const char *value = settings_get(&run->environment, name);
    Variants variants = variants_of(run, name);
    array_each (const Variant, variant, variants.list)
        value = value ? value : variant->value;
    variants_free(&variants);
    return value;
}

const char *value_in_file(const Run *run, const char *name)
{
    const char *value = NULL;
    array_each (const HostInfo, host, run->host_info)
        value = value ? value : settings_get(&host->settings, phrase(FILE_PREFIX "%s", name).text);
    return value;
}

const char *value_in_force(const Run *run, const char *name)
{
    return variable_value(run, name) ? variable_value(run, name) : value_in_file(run, name);
}

bool variable_is_everywhere(const Run *run, const char *name, const char *value)
{
    Variants variants = variants_of(run, name);
    bool everywhere = variants.list.count <= 1 && text_equal(variable_value(run, name), value);
    variants_free(&variants);
    return everywhere;
}
