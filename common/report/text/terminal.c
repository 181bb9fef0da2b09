#include "report/text/terminal.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

enum { LINE_WIDTH = 100, MOST_COLUMNS = 16 };

static void print_plain(FILE *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        fputc(iscntrl((unsigned char)text[i]) ? '?' : text[i], out);
}

void print_folded(FILE *out, const char *lead, const char *text)
{
    size_t indent = strlen(lead), column = indent;
    fputs(lead, out);
    for (size_t length; *text; text += length + (text[length] == ' ')) {
        length = strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE_WIDTH) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            fputc(' ', out);
            column++;
        }
        print_plain(out, text, length);
        column += length;
    }
    fputc('\n', out);
}

void print_sentences(FILE *out, Texts sentences)
{
    if (sentences.count > 0)
        fputc('\n', out);
    array_each (char *, sentence, sentences)
        print_folded(out, "", *sentence);
    texts_free(&sentences);
}

void columns_add(Columns *columns, const char *format, ...)
{
    char cell[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell, sizeof cell, format, arguments);
    va_end(arguments);
    array_push(columns->cells, text_copy(cell));
}

void columns_add_titles(Columns *columns, const char *titles)
{
    for (size_t length; *titles; titles += length + (titles[length] == '|')) {
        length = strcspn(titles, "|");
        columns_add(columns, "%.*s", (int)length, titles);
    }
}

void columns_print(FILE *out, Columns *columns)
{
    size_t count = strlen(columns->alignments), widths[MOST_COLUMNS] = {0};
    for (size_t i = 0; i < columns->cells.count; i++)
        widths[i % count] = MAX_OF(widths[i % count], strlen(columns->cells.items[i]));
    fputc('\n', out);
    for (size_t i = 0; i < columns->cells.count; i++) {
        const char *cell = columns->cells.items[i];
        size_t column = i % count;
        int padding = (int)(widths[column] - strlen(cell));
        bool left = columns->alignments[column] == 'l', last = column + 1 == count;
        fprintf(out, "%*s", left ? 0 : padding, "");
        print_plain(out, cell, strlen(cell));
        fprintf(out, "%*s%s", left && !last ? padding : 0, "", last ? "\n" : "   ");
    }
    texts_free(&columns->cells);
}
