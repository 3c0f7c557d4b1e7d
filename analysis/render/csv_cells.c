#include "render/csv_cells.h"

#include "util/list.h"
#include "util/strings.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* A spreadsheet may drop spaces and quotes first, and takes the full-width signs too. */
static bool begins_like_formula(const char *text)
{
    static const char *const signs[] = {
        "=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20"
    };
    text += strspn(text, " \"");
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (!strncmp(text, signs[i], strlen(signs[i])))
            return true;
    return false;
}

/* A spreadsheet that splits at semicolons or tabs does not see our quotes, so for it a cell also
 * begins after each semicolon and line break. Tabs are not printable. */
void csv_put_text(const char *text, FILE *out)
{
    fputc(',', out);
    if (!text)
        return;
    char *printable = string_printable(text, "\n");
    bool quoted = strpbrk(printable, ",;\"\n");
    fputs(quoted ? "\"" : "", out);
    for (const char *at = printable; *at; at++) {
        if ((at == printable || at[-1] == ';' || at[-1] == '\n') && begins_like_formula(at))
            fputc('\'', out);
        *at == '"' ? fputs("\"\"", out) : fputc(*at, out);
    }
    fputs(quoted ? "\"" : "", out);
    free(printable);
}

void csv_put_number(double value, int decimals, FILE *out)
{
    fputc(',', out);
    if (isfinite(value))
        fprintf(out, "%.*f", decimals, value);
}
