#include "analysis/causes/shared/loads.h"

#include <math.h>

#include "base/clock.h"

static void add_pairs(const Case *it, int64_t size, RemoteLoad *loads)
{
    double bytes = workload_bytes(&it->run->work, size);
    array_each (const PairTime, each, *it->pairs) {
        int first = each->pair.first, second = each->pair.second;
        if (each->bytes != size || run_host_of(it->run, first) == run_host_of(it->run, second))
            continue;
        loads[first] = (RemoteLoad){bytes, bytes, fmin(loads[first].time_ns, each->median_ns)};
        loads[second] = (RemoteLoad){bytes, bytes, fmin(loads[second].time_ns, each->median_ns)};
    }
}

RemoteLoad *remote_loads(const Case *it)
{
    const Run *run = it->run;
    const SizeSummary *largest = &array_last(*it->sizes);
    double swept = (double)workload_message_bytes(&run->work, largest->bytes);
    RemoteLoad *loads = allocate(run->rank_info.count, sizeof *loads), *load = loads;
    array_each (const RankInfo, rank, run->rank_info) {
        double sent = (double)rank->remote_swept_sends * swept + (double)rank->remote_send_bytes;
        double received =
            (double)rank->remote_swept_receives * swept + (double)rank->remote_receive_bytes;
        bool counts = !run->work.by_pair && sent + received > 0;
        *load++ =
            counts ? (RemoteLoad){sent, received, largest->median_ns} : (RemoteLoad){0, 0, NAN};
    }
    add_pairs(it, largest->bytes, loads);
    return loads;
}

double remote_load_share(RemoteLoad load, double bytes_per_s)
{
    return fmax(load.sent, load.received) / bytes_per_s * SECOND / load.time_ns;
}
