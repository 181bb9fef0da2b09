/* The small text files of /proc and /sys. A number that is not there is UNAVAILABLE. */
#ifndef P2PBENCH_SYSTEM_KERNEL_FILE_H
#define P2PBENCH_SYSTEM_KERNEL_FILE_H

#include "base/text.h"
#include "run/records.h"

/* A descriptor to read again and again, or -1. */
int kernel_file_open(const char *folder, const char *name);

/* The start of the file's present contents; "" if `descriptor` is -1. Allocates nothing. */
const char *kernel_file_read(int descriptor, char *buffer, size_t size);

/* The number that follows `key` in the text; with an empty key, the one at its start. */
int64_t number_after(const char *text, const char *key);

/* Opens, reads and closes. */
int64_t kernel_file_number(const char *folder, const char *name, const char *key);

/* The folders of this process's cgroup and its ancestors, in version 1 or 2, that may hold a
 * controller's files. `root` is "" but in tests. */
Texts cgroup_folders(const char *root, const char *controller);

#endif
