#include "transport/transport.h"

const bool ucx_built = false;

Transport *ucx_transport_open(const TransportSetup *setup, Error *error)
{
    (void)setup;
    error_set(error, STATUS_BAD_INPUT,
              "--transport ucx: this p2pbench was built without UCX; put the ucx.pc of UCX 1.13 or "
              "later on PKG_CONFIG_PATH and rebuild");
    return NULL;
}
