#include "transport/catalog.h"

const TransportType ucx_transport = {
    .cannot[NEED_LIBRARY] = "--transport ucx: this p2pbench was built without UCX; put the ucx.pc "
                            "of UCX 1.13 or later on PKG_CONFIG_PATH and rebuild",
};
