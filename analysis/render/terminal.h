/* Paragraphs and colour for a terminal. Text is made printable on the way through. */
#ifndef TACHO_RENDER_TERMINAL_H
#define TACHO_RENDER_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

enum { SCREEN_COLUMNS = 100 };

enum tone { TONE_PLAIN, TONE_STRONG, TONE_ALARM, TONE_WARNING };

/* On a terminal, unless NO_COLOR is set. */
bool terminal_wants_colour(FILE *out);

/* Wraps the text to the screen; later lines are indented. */
void terminal_paragraph(FILE *out, bool colour, enum tone tone, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
