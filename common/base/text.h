/* Strings on the heap. Whoever receives one frees it. */
#ifndef P2PBENCH_BASE_TEXT_H
#define P2PBENCH_BASE_TEXT_H

#include <stdarg.h>

#include "base/array.h"
#include "base/error.h"

typedef ARRAY(char *) Texts;

char *text_copy(const char *text) __attribute__((returns_nonnull));
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *text_format_list(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* Extends *text, which may be NULL. */
void text_append(char **text, const char *format, ...) PRINTF_LIKE(2, 3);

/* Extends *text with one word of a shell command, quoted if it needs to be. */
void text_append_word(char **text, const char *word);

/* The parts between any of the separators, without empty ones. NULL has none. */
Texts text_split(const char *text, const char *separators);

/* The words of a command that text_append_word made. */
Texts text_split_words(const char *command);

/* A copy in which each byte that is not part of valid UTF-8 has become '?', as have those of U+FFFE
 * and U+FFFF, which XML does not allow. */
char *text_as_utf8(const char *text);

/* Cuts trailing white space in place and returns the first character that is not white space. */
char *text_trim(char *text);

/* Steps over a UTF-8 byte-order mark, if there is one. */
char *text_skip_mark(char *text);

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);

/* The position of `text` in a list that ends with NULL, or -1. */
int text_position(const char *const *list, const char *text);

/* The position of `text`, which is copied to the end if it is new. */
size_t texts_intern(Texts *texts, const char *text);

/* Sorts the texts, numbers in them by value, and makes one of them. NULL if there are none. */
char *texts_join_sorted(Texts *texts, const char *separator);

void texts_free(Texts *texts);

#endif
