#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(Error *error, ExitStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_add_context(Error *error, const char *format, ...)
{
    Error inner = *error;
    char context[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_set(error, inner.status, "%s: %s", context, inner.message);
}

ExitStatus error_print(const Error *error)
{
    fprintf(stderr, "p2pbench: %s\n", error->message);
    return error->status;
}

void warn_user(const char *format, ...)
{
    Error warning = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    error_print(&warning);
}
