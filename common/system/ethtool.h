/* What the kernel answers about a network interface of our own namespace, as it does to `ethtool
 * -S` and `ethtool -k`. None of it needs root. */
#ifndef P2PBENCH_SYSTEM_ETHTOOL_H
#define P2PBENCH_SYSTEM_ETHTOOL_H

#include "base/text.h"
#include "base/units.h"

/* Its first six bytes, as sysfs spells them. Empty if there is no such interface. */
Phrase hardware_address(const char *interface);

/* The driver's statistics. All zero has none. */
typedef struct {
    char *interface;
    Texts names;
    struct ethtool_stats *latest;
} Statistics;

/* Reads them once. Has no names if the driver has none, or there is no such interface. */
Statistics statistics_open(const char *interface);
void statistics_close(Statistics *statistics);

/* Reads them all again, which may ask the adapter's firmware. */
void statistics_refresh(Statistics *statistics);

/* That of a name, by its place. UNAVAILABLE if the last reading failed, or the list has changed. */
int64_t statistics_value(const Statistics *statistics, size_t place);

typedef enum {
    FEATURE_ABSENT,     /* the device lacks it, or it is off only for want of another */
    FEATURE_TURNED_OFF, /* `ethtool -K` could turn it on */
    FEATURE_ON,
} FeatureState;

/* The highest state among the features whose kernel names fit a shell pattern, with +(a|b). */
FeatureState feature_state(const char *interface, const char *pattern);

#endif
