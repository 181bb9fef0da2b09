#include "transport/catalog.h"

const TransportType nccl_transport = {
    .cannot[NEED_LIBRARY] = "--transport nccl: this p2pbench was built without NCCL; rebuild with "
                            "make NCCL_HOME=/path/to/nccl",
};
