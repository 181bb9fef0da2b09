#include "report/plot/html.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"

void html_text(FILE *out, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    char *valid = text_as_utf8(text);
    for (const char *c = valid; *c; c++) {
        const char *found = strchr(special, *c);
        if (found)
            fputs(entities[found - special], out);
        else
            fputc((unsigned char)*c < ' ' ? ' ' : *c, out);
    }
    free(valid);
}

void html_element(FILE *out, const char *tag, const char *text)
{
    fprintf(out, "<%s>", tag);
    html_text(out, text);
    fprintf(out, "</%s>\n", tag);
}

/* For SVG, percent-encoding is shorter than base64. */
static void copy_as_url(FILE *out, FILE *svg)
{
    for (int c; (c = getc(svg)) != EOF;) {
        if (c < ' ' || c > '~' || strchr("%#&\"<>", c))
            fprintf(out, "%%%02X", (unsigned)c);
        else
            putc(c, out);
    }
}

bool html_picture(FILE *out, const char *svg_path, const char *description, Error *error)
{
    FILE *svg = fopen(svg_path, "r");
    if (!svg)
        return fail(error, "cannot read %s: %s", svg_path, strerror(errno));
    fputs("<img alt=\"", out);
    html_text(out, description);
    fputs("\" src=\"data:image/svg+xml,", out);
    copy_as_url(out, svg);
    fputs("\">\n", out);
    bool ok = !ferror(svg) || fail(error, "cannot read %s: %s", svg_path, strerror(errno));
    fclose(svg);
    return ok;
}
