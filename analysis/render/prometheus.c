#include "render/prometheus.h"

#include "shared/ascii.h"
#include "util/list.h"
#include "util/strings.h"

#include <math.h>
#include <search.h>
#include <string.h>

enum { DIGEST_BYTES = 9 };

static char *bounded(const char *value)
{
    char *text = string_printable(value, "");
    size_t bytes = strlen(text), cut = LABEL_BYTES - DIGEST_BYTES;
    if (bytes <= LABEL_BYTES)
        return text;
    unsigned digest = ascii_hash(ASCII_HASH_START, text, bytes);
    while (((unsigned char)text[cut] & 0xc0) == 0x80)
        cut--;
    snprintf(text + cut, DIGEST_BYTES + 1, "-%08x", digest);
    return text;
}

static void append_label(char **text, struct label label)
{
    char *value = bounded(label.value), escaped[2 * LABEL_BYTES + 1], *to = escaped;
    for (const char *at = value; *at; at++) {
        if (*at == '"' || *at == '\\')
            *to++ = '\\';
        *to++ = *at;
    }
    *to = '\0';
    string_append(text, "%s%s=\"%s\"", **text ? "," : "", label.name, escaped);
    free(value);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

void gauge_add(struct gauge *gauge, struct labels labels, double value)
{
    if (!isfinite(value))
        return;
    char *text = string_copy("");
    for (size_t i = 0; i < MAX_LABELS; i++)
        if (labels.at[i].value && *labels.at[i].value)
            append_label(&text, labels.at[i]);
    if (!gauge->written)
        fprintf(gauge->out, "# HELP %s %s\n# TYPE %s gauge\n", gauge->name, gauge->help,
                gauge->name);
    if (*(char **)must_exist(tsearch(text, &gauge->written, by_text)) != text)
        free(text);
    else
        fprintf(gauge->out, *text ? "%s{%s} %.12g\n" : "%s%s %.12g\n", gauge->name, text, value);
}

void gauge_end(struct gauge *gauge)
{
    tdestroy(gauge->written, free);
    gauge->written = NULL;
}

void gauge_single(FILE *out, const char *name, const char *help, struct labels labels, double value)
{
    struct gauge gauge = { out, name, help, NULL };
    gauge_add(&gauge, labels, value);
    gauge_end(&gauge);
}
