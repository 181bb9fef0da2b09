/* Errors are described where they are found, returned upwards, and printed in one place. */
#ifndef P2PBENCH_BASE_ERROR_H
#define P2PBENCH_BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_GATE_TRIPPED = 3,
    STATUS_HANG = 4,
} ExitStatus;

/* Holds no pointers, so one rank can send it to another. */
typedef struct {
    ExitStatus status;
    char message[1024];
} Error;

void error_set(Error *error, ExitStatus status, const char *format, ...) PRINTF_LIKE(3, 4);

/* Both are false, so a function can end with `return refuse(error, ...)`. */
#define fail(error, ...) (error_set(error, STATUS_FAILED, __VA_ARGS__), false)
#define refuse(error, ...) (error_set(error, STATUS_BAD_INPUT, __VA_ARGS__), false)

/* Puts "CONTEXT: " before the message. */
void error_add_context(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prints "p2pbench: MESSAGE" on stderr and returns the error's status. */
ExitStatus error_print(const Error *error);

/* Prints a line in the same form, for something that does not end the program. */
void warn_user(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
