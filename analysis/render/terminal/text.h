/* Paragraphs and colour for a terminal. Text is made printable on the way through. */
#ifndef TACHO_RENDER_TERMINAL_TEXT_H
#define TACHO_RENDER_TERMINAL_TEXT_H

#include "render/formats.h"

#include <stdbool.h>
#include <stdio.h>

enum { SCREEN_COLUMNS = 100 };

enum tone { TONE_PLAIN, TONE_STRONG, TONE_ALARM, TONE_WARNING };

/* Colour is wanted on a terminal that can show it, unless NO_COLOR is set. */
bool terminal_wants_colour(FILE *out);

/* What COLUMNS says, or else the terminal. A file or a pipe gets SCREEN_COLUMNS. */
size_t terminal_columns(FILE *out);

/* Wraps the text to the screen; later lines are indented. */
void terminal_paragraph(FILE *out, bool colour, enum tone tone, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* The same for a window of another width, of at least 4 columns. */
void terminal_wrap(FILE *out, size_t columns, bool colour, enum tone tone, const char *words);

/* A paragraph of allocated text, which may be NULL. */
void print_and_free(char *text, enum tone tone, const struct render_options *options, FILE *out);

/* Prints a finding as a paragraph in the colour of its level. */
void print_finding(const struct finding *finding, const struct render_options *options, FILE *out);
void print_findings_of_level(finding_list findings, enum finding_level level,
                             const struct render_options *options, FILE *out);

#endif
