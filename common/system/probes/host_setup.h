/* Facts about how a host was set up. Those about a fault are absent where there is none. */
#ifndef P2PBENCH_SYSTEM_PROBES_HOST_SETUP_H
#define P2PBENCH_SYSTEM_PROBES_HOST_SETUP_H

/* "yes". A GPU's UUID follows the second. */
#define FACT_SETUP_READ "set-up read"
#define FACT_GPU_READ "set-up read of "

/* In place of a value, for a link or for ACS. */
#define SETUP_UNREADABLE "unreadable"

/* An interface's name follows. The value has ethtool's names for them: "tx tso". */
#define FACT_OFFLOADS_OFF "offloads off on "

/* An interface, an RDMA port or a GPU's UUID follows, whose link is below what the device can do.
 * The value is the present speed in GT/s and the lanes, then the device's best: "8 4 16 16". */
#define FACT_PCIE_LINK "PCIe link of "

/* A GPU's UUID follows each. The first gives the type of an IOMMU domain that translates; the
 * second a switch port above the GPU that redirects. */
#define FACT_IOMMU "IOMMU of "
#define FACT_ACS "ACS above "

/* No module lets an RDMA adapter into NVIDIA's memory: "yes", or HAS_DMA_BUF if the GPU's driver
 * can hand it over in that form. */
#define FACT_NO_PEER_MEMORY "no peer memory"
#define HAS_DMA_BUF "dma-buf"

/* In bytes. The first only on a host that uses RDMA or could use InfiniBand, unless there is no
 * limit. */
#define FACT_LOCKED_MEMORY "locked memory limit"
#define FACT_SHM_FREE "free in /dev/shm"

/* What the ranks of one host do not have in common, as in containers: "/dev/shm". */
#define FACT_NOT_SHARED "ranks do not share"

#endif
