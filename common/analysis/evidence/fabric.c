#include "analysis/evidence/fabric.h"

#include <string.h>

#include "analysis/evidence/path.h"
#include "analysis/summary/libraries.h"
#include "system/probes/rdma.h"

/* The default of UCX_RC_MAX_NUM_EPS. In a larger job UCX takes DC on mlx5, and UD elsewhere. */
enum { MOST_CONNECTED_RANKS = 256 };

/* Far more than a run can need: for a message's handshakes, acknowledgements and barrier, and for
 * its bytes if each packet of 1 KiB is sent eight times. */
enum { MOST_PACKETS_A_MESSAGE = 32, LEAST_BYTES_A_PACKET = 128 };

static bool has_driver(const Run *run, int host, const char *name)
{
    return text_equal(run_host_fact(run, host, FACT_RDMA_DRIVER), name);
}

static bool any_host_has_driver(const Run *run, const char *name)
{
    for (int host = 0; host < (int)run->hosts.count; host++)
        if (has_driver(run, host, name))
            return true;
    return false;
}

Fabric fabric_of(const Evidence *evidence, int host)
{
    const Run *run = evidence->run;
    if (payload_path(evidence) == PATH_TCP)
        return FABRIC_ETHERNET;
    if (has_driver(run, host, "efa"))
        return FABRIC_EFA;
    if (has_driver(run, host, "hfi1"))
        return FABRIC_OMNI_PATH;
    if (has_driver(run, host, "cxi"))
        return FABRIC_SLINGSHOT;
    if (host >= (int)run->host_info.count)
        return FABRIC_UNKNOWN;
    const char *layer = settings_get(&run->host_info.items[host].settings, SETTING_RDMA_LINK_LAYER);
    if (text_equal(layer, "InfiniBand"))
        return FABRIC_INFINIBAND;
    return text_equal(layer, "Ethernet") ? FABRIC_ETHERNET : FABRIC_UNKNOWN;
}

/* Whether a word of a list such as "^rc_verbs,self" starts so. */
static bool names(const char *list, const char *start)
{
    for (const char *word = list; word && *word; word += strcspn(word, ",; ")) {
        word += strspn(word, ",; ^\\");
        if (text_starts_with(word, start))
            return true;
    }
    return false;
}

static bool names_connections(const char *list)
{
    return names(list, "rc") || names(list, "dc") || names(list, "ib") || names(list, "all");
}

static bool provider_resends(const Run *run, const char *variable)
{
    const char *list = settings_get(&run->environment, variable);
    return list && *list != '^' && (names(list, "psm") || names(list, "ofi_rxd"));
}

/* Until 1.14 UCX made its own queue pairs, through DevX, without the port's set of counters. It may
 * also lie beneath libfabric. */
static bool ucx_bypasses_counters(const Run *run)
{
    Carrier carrier = carrier_of(run);
    if (carrier != CARRIER_UCX && carrier != CARRIER_LIBFABRIC && carrier != CARRIER_UNKNOWN)
        return false;
    for (int host = 0; host < (int)run->host_info.count; host++)
        if (has_driver(run, host, "mlx5") && has_ucx_before(run, host, "1.14"))
            return true;
    return false;
}

ResendSight fabric_sight_of_resends(const Run *run)
{
    const char *lanes =
        run->ucx_lanes ? run->ucx_lanes : settings_get(&run->environment, "UCX_TLS");
    bool excludes = lanes && *lanes == '^';
    bool connected = lanes && !excludes && names_connections(lanes);
    if (any_host_has_driver(run, "efa") || any_host_has_driver(run, "cxi"))
        return (ResendSight){0};
    if (!connected && !excludes && names(lanes, "ud"))
        return (ResendSight){"UCX resends in software over UD", true};
    if (provider_resends(run, "FI_PROVIDER") || provider_resends(run, "I_MPI_OFI_PROVIDER"))
        return (ResendSight){"this libfabric provider resends in software", false};
    if (!connected && any_host_has_driver(run, "hfi1"))
        return (ResendSight){"PSM2 and OPX resend in software", true};
    if (!connected && any_host_has_driver(run, "irdma"))
        return (ResendSight){"PSM3, if it is in use, resends in software", false};
    if (ucx_bypasses_counters(run))
        return (ResendSight){"mlx5 does not count the retries of UCX before 1.14", false};
    bool too_many = run->ranks > MOST_CONNECTED_RANKS && !any_host_has_driver(run, "mlx5");
    if (!run->ucx_lanes && (too_many || (excludes && names_connections(lanes))))
        return (ResendSight){"UCX may have chosen UD, over which it resends in software", false};
    return (ResendSight){0};
}

bool fabric_is_shared(const Evidence *evidence)
{
    const Run *run = evidence->run;
    double trials = evidence->ordinary_trials + (double)evidence->events.count;
    double messages = trials * (run->work.swept_messages + run->work.fixed_messages + run->ranks);
    return evidence_total(evidence, WHOLE_RUN, "rdma_packets") >
           MOST_PACKETS_A_MESSAGE * messages + evidence->main_bytes / LEAST_BYTES_A_PACKET;
}
