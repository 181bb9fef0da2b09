#ifndef P2PBENCH_SYSTEM_BUFFER_KIND_H
#define P2PBENCH_SYSTEM_BUFFER_KIND_H

typedef enum { BUFFER_HOST, BUFFER_PINNED, BUFFER_DEVICE, BUFFER_MANAGED } BufferKind;

/* By kind, and ended by NULL. */
extern const char *const buffer_kind_names[];

#endif
