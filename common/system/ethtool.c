#include "system/ethtool.h"

#include <fnmatch.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "run/records.h"

/* The kernel writes as many entries as it has, whatever the room. Their number grows with the
 * interface's queues, which may change between two requests. */
enum { SPARE_FACTOR = 4 };

enum { FEATURES_A_BLOCK = 32 };

static bool ask_kernel(const char *interface, unsigned long question, struct ifreq *request)
{
    snprintf(request->ifr_name, sizeof request->ifr_name, "%s", interface);
    int any = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (any < 0)
        return false;
    bool answered = ioctl(any, question, request) == 0;
    close(any);
    return answered;
}

static bool ask(const char *interface, void *command)
{
    return ask_kernel(interface, SIOCETHTOOL, &(struct ifreq){.ifr_data = command});
}

Phrase hardware_address(const char *interface)
{
    struct ifreq request = {0};
    if (!ask_kernel(interface, SIOCGIFHWADDR, &request))
        return (Phrase){""};
    const unsigned char *at = (const unsigned char *)request.ifr_hwaddr.sa_data;
    return phrase("%02x:%02x:%02x:%02x:%02x:%02x", at[0], at[1], at[2], at[3], at[4], at[5]);
}

static size_t count_names(const char *interface, enum ethtool_stringset set)
{
    struct ethtool_sset_info *info = allocate(1, sizeof *info + sizeof *info->data);
    info->cmd = ETHTOOL_GSSET_INFO;
    info->sset_mask = UINT64_C(1) << set;
    size_t count = ask(interface, info) && info->sset_mask ? *info->data : 0;
    free(info);
    return count;
}

static Texts list_names(const char *interface, enum ethtool_stringset set)
{
    Texts names = {0};
    size_t count = count_names(interface, set);
    struct ethtool_gstrings *list =
        allocate(1, sizeof *list + SPARE_FACTOR * count * ETH_GSTRING_LEN);
    list->cmd = ETHTOOL_GSTRINGS;
    list->string_set = set;
    if (count > 0 && ask(interface, list) && list->len == count)
        for (size_t i = 0; i < count; i++)
            array_push(names, text_format("%.*s", ETH_GSTRING_LEN,
                                          (const char *)list->data + i * ETH_GSTRING_LEN));
    free(list);
    return names;
}

Statistics statistics_open(const char *interface)
{
    Statistics all = {text_copy(interface), .names = list_names(interface, ETH_SS_STATS)};
    all.latest =
        allocate(1, sizeof *all.latest + SPARE_FACTOR * all.names.count * sizeof(uint64_t));
    statistics_refresh(&all);
    return all;
}

void statistics_close(Statistics *statistics)
{
    free(statistics->interface);
    texts_free(&statistics->names);
    free(statistics->latest);
}

void statistics_refresh(Statistics *statistics)
{
    size_t count = statistics->names.count;
    if (count == 0)
        return;
    statistics->latest->cmd = ETHTOOL_GSTATS;
    statistics->latest->n_stats = (uint32_t)count;
    if (count_names(statistics->interface, ETH_SS_STATS) != count ||
        !ask(statistics->interface, statistics->latest))
        statistics->latest->n_stats = 0;
}

int64_t statistics_value(const Statistics *statistics, size_t place)
{
    return statistics->latest->n_stats == statistics->names.count
               ? (int64_t)statistics->latest->data[place]
               : UNAVAILABLE;
}

FeatureState feature_state(const char *interface, const char *pattern)
{
    Texts names = list_names(interface, ETH_SS_FEATURES);
    size_t blocks = (names.count + FEATURES_A_BLOCK - 1) / FEATURES_A_BLOCK;
    struct ethtool_gfeatures *all = allocate(1, sizeof *all + blocks * sizeof *all->features);
    all->cmd = ETHTOOL_GFEATURES;
    all->size = (uint32_t)blocks;
    FeatureState state = FEATURE_ABSENT;
    bool answered = ask(interface, all);
    for (size_t i = 0; answered && i < names.count; i++) {
        const struct ethtool_get_features_block *block = &all->features[i / FEATURES_A_BLOCK];
        uint32_t bit = UINT32_C(1) << i % FEATURES_A_BLOCK;
        if (fnmatch(pattern, names.items[i], FNM_EXTMATCH) != 0)
            continue;
        if (block->active & bit)
            state = FEATURE_ON;
        else if (block->available & ~block->requested & bit)
            state = MAX_OF(state, FEATURE_TURNED_OFF);
    }
    free(all);
    texts_free(&names);
    return state;
}
