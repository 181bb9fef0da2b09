/* A transport that moves nothing, for tests of the engine. The command line does not offer it. */
#ifndef P2PBENCH_TRANSPORT_NULL_H
#define P2PBENCH_TRANSPORT_NULL_H

#include "transport/catalog.h"

/* Its options. A test makes time pass in `on_step`, which may be NULL. */
typedef struct {
    void (*on_step)(const Step *step, void *context);
    void *context;
} NullOptions;

extern const TransportType null_transport;

#endif
