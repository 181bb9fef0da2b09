#include "transport/transport.h"

const bool nccl_built = false;

Transport *nccl_transport_open(const TransportSetup *setup, Error *error)
{
    (void)setup;
    error_set(error, STATUS_BAD_INPUT,
              "--transport nccl: this p2pbench was built without NCCL; rebuild with make "
              "NCCL_HOME=/path/to/nccl");
    return NULL;
}
