/* Allocation for bookkeeping, and growing arrays. Running out of memory here ends the process with
 * a message; message buffers, which may well not fit, come from system/buffer.h instead. */
#ifndef P2PBENCH_BASE_ARRAY_H
#define P2PBENCH_BASE_ARRAY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/* Returns `pointer`, or exits if an allocator returned NULL. */
void *must_have(void *pointer) __attribute__((returns_nonnull));

/* Zeroed memory for `count` items, which may be none. */
void *allocate(size_t count, size_t item_size) __attribute__((returns_nonnull));

/* An all-zero array is empty. Growing one moves its items. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define array_reserve(array, wanted)                                                               \
    ((array).items = array_grow((array).items, &(array).capacity, wanted, sizeof *(array).items))
#define array_push(array, ...)                                                                     \
    (array_reserve(array, (array).count + 1), (array).items[(array).count] = (__VA_ARGS__),        \
     (void)(array).count++)
#define array_last(array) ((array).items[(array).count - 1])
#define array_each(type, item, array)                                                              \
    for (type *item = (array).items; item && item < (array).items + (array).count; item++)
#define array_sort(array, compare)                                                                 \
    ((array).count > 1 ? qsort((array).items, (array).count, sizeof *(array).items, compare)       \
                       : (void)0)
#define array_free(array)                                                                          \
    (free((array).items), (array).items = NULL, (void)((array).count = (array).capacity = 0))

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
    __attribute__((returns_nonnull));

typedef ARRAY(int64_t) Integers;
typedef ARRAY(double) Reals;

/* Sorts in ascending order and drops repeats. */
void integers_make_set(Integers *integers);

#endif
