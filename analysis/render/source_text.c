#include "render/source_text.h"

#include "shared/file_identity.h"
#include "util/strings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MAX_FILE_MB = 32, TAB_COLUMNS = 8, LONGEST_LINE_COLUMNS = 400 };

/* The path comes from a record, and merely opening a device can have effects. */
char *source_text_read(struct source_text *text, const char *path, double built_unix_s)
{
    struct stat status;
    FILE *file = NULL;
    const char *problem = stat(path, &status)        ? strerror(errno)
                          : !S_ISREG(status.st_mode) ? "It is not a regular file"
                                                     : NULL;
    if (!problem && status.st_size > MAX_FILE_MB * 1000000L)
        return string_format("This file is not shown, since it is over %d MB.", MAX_FILE_MB);
    if (!problem && !(file = fopen(path, "re")))
        problem = strerror(errno);
    if (problem)
        return string_format("This file cannot be read here: %s.", problem);
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) >= 0; line = NULL)
        *list_add(&text->lines) = line;
    free(line);
    fclose(file);
    return (double)file_modified_ns(&status) / 1e9 > built_unix_s
               ? string_format("This file has changed since the program was built, so the figures "
                               "may stand beside the wrong lines.")
               : NULL;
}

char *source_text_line(const struct source_text *text, int number)
{
    if (number < 1 || (size_t)number > text->lines.count)
        return NULL;
    const char *rest = text->lines.at[number - 1];
    char *spaced = string_copy("");
    if (number == 1 && !strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
        rest += strlen(BYTE_ORDER_MARK);
    size_t length = strlen(rest);
    while (length && strchr("\r\n \t", rest[length - 1]))
        length--;
    for (const char *end = rest + length;
         rest < end && strlen(spaced) < 4UL * LONGEST_LINE_COLUMNS;) {
        const char *tab = memchr(rest, '\t', (size_t)(end - rest));
        string_append(&spaced, "%.*s", (int)((tab ? tab : end) - rest), rest);
        if (tab)
            string_append(&spaced, "%*s", (int)(TAB_COLUMNS - strlen(spaced) % TAB_COLUMNS), "");
        rest = tab ? tab + 1 : end;
    }
    char *shown = string_fitted(spaced, LONGEST_LINE_COLUMNS);
    free(spaced);
    return shown;
}

void source_text_free(struct source_text *text)
{
    list_each (line, text->lines)
        free(*line);
    free(text->lines.at);
}
