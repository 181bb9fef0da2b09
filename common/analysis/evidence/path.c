#include "analysis/evidence/path.h"

#include <float.h>
#include <math.h>

#include "analysis/summary/libraries.h"

/* No library's header is shorter, so empty messages leave a trace too. */
#define LEAST_HEADER_BYTES 8

/* Messages differ in size, and some readings may be missing. */
#define LEAST_PAYLOAD_SHARE 0.5

/* Launchers keep a nearly idle local socket in every job. This is more than their chatter. */
#define LEAST_LOCAL_BYTES 1024

/* Where each message has its own size, those within and between hosts may differ widely. */
static double bytes_a_message(const Evidence *evidence, bool remote)
{
    const Workload *work = &evidence->run->work;
    double all = work->swept_messages + work->fixed_messages, remote_bytes = 0;
    array_each (const RankInfo, rank, evidence->run->rank_info)
        remote_bytes += (double)rank->remote_send_bytes;
    if (!workload_is_fixed(work) || remote_bytes == 0)
        return evidence->main_bytes / fmax(all, DBL_MIN);
    return evidence->main_trials *
           (remote ? remote_bytes / (all - work->within_host_messages)
                   : (work->fixed_bytes - remote_bytes) / fmax(work->within_host_messages, 1));
}

static double least_bytes_for(const Evidence *evidence, double messages, bool remote)
{
    return LEAST_PAYLOAD_SHARE * messages *
           (bytes_a_message(evidence, remote) + evidence->main_trials * LEAST_HEADER_BYTES);
}

/* Under MPIR_CVAR_NOLOCAL, the library calls each rank a host. */
static bool splits_hosts(const Run *run)
{
    for (size_t host = 1; host < run->hosts.count; host++)
        if (text_equal(run->hosts.items[host], run->hosts.items[0]))
            return true;
    return false;
}

double fewest_local_messages(const Run *run)
{
    return fmax(run->work.within_host_messages, splits_hosts(run));
}

PayloadPath payload_path(const Evidence *evidence)
{
    const Run *run = evidence->run;
    const Workload *work = &run->work;
    double remote = work->swept_messages + work->fixed_messages - work->within_host_messages;
    if (run_is_log(run))
        return PATH_UNKNOWN;
    /* A collective's messages are the library's own, and some of them always cross. */
    if (run->hosts.count == 1 || (remote <= 0 && work->buffer_parts == 0 && !evidence->waits))
        return PATH_WITHIN_HOST;
    if (carrier_of(run) == CARRIER_SOCKETS)
        return PATH_TCP;
    if (!evidence_has(evidence, "remote_tcp_bytes"))
        return PATH_UNKNOWN;
    double seen = evidence_total(evidence, WHOLE_RUN, "remote_tcp_bytes");
    if (splits_hosts(run))
        seen += evidence_total(evidence, WHOLE_RUN, "local_tcp_bytes");
    return seen > 0 && seen >= least_bytes_for(evidence, remote, true) ? PATH_TCP : PATH_FABRIC;
}

bool payload_uses_local_tcp(const Evidence *evidence)
{
    double seen = evidence_total(evidence, WHOLE_RUN, "local_tcp_bytes");
    double expected = least_bytes_for(evidence, fewest_local_messages(evidence->run), false);
    return expected > 0 && seen >= MAX_OF(expected, LEAST_LOCAL_BYTES);
}
