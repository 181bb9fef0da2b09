#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *text_format_list(const char *format, va_list arguments)
{
    char *text;
    return must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_copy(const char *text)
{
    return must_have(strdup(text));
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *tail = text_format_list(format, arguments);
    va_end(arguments);

    size_t length = *text ? strlen(*text) : 0, added = strlen(tail) + 1;
    *text = must_have(realloc(*text, length + added));
    memcpy(*text + length, tail, added);
    free(tail);
}

static bool is_plain_word(const char *word)
{
    for (const char *c = word; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("%+,-./:=@_", *c))
            return false;
    return *word != '\0';
}

void text_append_word(char **text, const char *word)
{
    const char *quote = is_plain_word(word) ? "" : "'";
    text_append(text, "%s%s", *text ? " " : "", quote);
    for (const char *mark; (mark = strchr(word, '\'')); word = mark + 1)
        text_append(text, "%.*s'\\''", (int)(mark - word), word);
    text_append(text, "%s%s", word, quote);
}

Texts text_split(const char *text, const char *separators)
{
    Texts parts = {0};
    for (size_t length; text && *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        array_push(parts, must_have(strndup(text, length)));
    }
    return parts;
}

Texts text_split_words(const char *command)
{
    Texts words = {0};
    for (const char *c = command; *(c += strspn(c, " "));) {
        char *end = allocate(strlen(c) + 1, 1);
        array_push(words, end);
        for (bool quoted = false; *c && (quoted || *c != ' '); c++) {
            if (*c == '\'')
                quoted = !quoted;
            else
                *end++ = *c == '\\' && !quoted && c[1] ? *++c : *c;
        }
    }
    return words;
}

/* The length of the character that `text` starts with, or 0 if it is not valid UTF-8. */
static size_t utf8_length(const unsigned char *text)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (*text < 0x80)
        return 1;
    if (*text < 0xc0 || *text >= 0xf8)
        return 0;
    size_t length = 2 + (*text >= 0xe0) + (*text >= 0xf0);
    uint32_t code = *text & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    bool barred_from_xml = code == 0xfffe || code == 0xffff;
    return code >= smallest[length] && code <= 0x10ffff && !surrogate && !barred_from_xml ? length
                                                                                          : 0;
}

char *text_as_utf8(const char *text)
{
    char *copy = text_copy(text);
    for (char *next = copy; *next;) {
        size_t length = utf8_length((const unsigned char *)next);
        if (length == 0)
            *next = '?';
        next += MAX_OF(length, 1);
    }
    return copy;
}

char *text_trim(char *text)
{
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]); end--)
        end[-1] = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

char *text_skip_mark(char *text)
{
    return *text == '\xef' && text_starts_with(text, "\xef\xbb\xbf") ? text + 3 : text;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

int text_position(const char *const *list, const char *text)
{
    for (int i = 0; list[i]; i++)
        if (text_equal(list[i], text))
            return i;
    return -1;
}

size_t texts_intern(Texts *texts, const char *text)
{
    for (size_t i = 0; i < texts->count; i++)
        if (text_equal(texts->items[i], text))
            return i;
    array_push(*texts, text_copy(text));
    return texts->count - 1;
}

static int compare_texts(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

char *texts_join_sorted(Texts *texts, const char *separator)
{
    char *joined = NULL;
    array_sort(*texts, compare_texts);
    array_each (char *, text, *texts)
        text_append(&joined, "%s%s", joined ? separator : "", *text);
    return joined;
}

void texts_free(Texts *texts)
{
    array_each (char *, text, *texts)
        free(*text);
    array_free(*texts);
}
