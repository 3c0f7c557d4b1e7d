/* The lines of a source file, as they are to be shown. */
#ifndef TACHO_RENDER_SOURCE_TEXT_H
#define TACHO_RENDER_SOURCE_TEXT_H

#include "util/list.h"

/* A zeroed one has no lines. */
struct source_text {
    LIST(char *) lines;
};

/* Returns NULL, or a sentence: that the file could not be read, or that it was written after the
 * build. The caller frees that. */
char *source_text_read(struct source_text *text, const char *path, double built_unix_s);

/* Printable, with spaces for tabs; or NULL past the end. The caller frees it. */
char *source_text_line(const struct source_text *text, int number);

void source_text_free(struct source_text *text);

#endif
