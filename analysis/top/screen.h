/* Takes over the terminal for a view that is redrawn, and leaves it as it was. */
#ifndef TACHO_TOP_SCREEN_H
#define TACHO_TOP_SCREEN_H

#include <stdbool.h>
#include <stddef.h>

enum screen_event { SCREEN_TIME_IS_UP, SCREEN_NEEDS_DRAWING, SCREEN_QUIT };

/* Whether stdout is a terminal that can be redrawn. */
bool screen_is_available(void);

/* Changes nothing where stdout does not tell its size. */
void screen_measure(size_t *lines, size_t *columns);

void screen_open(void);

/* The text must fit, and each of its lines must end in a newline. */
void screen_draw(const char *text);

/* Waits until that time of CLOCK_MONOTONIC. It gives the terminal back while we are stopped. */
enum screen_event screen_wait(double until_s);

/* If a signal asked us to quit, this ends the process by that signal. */
void screen_close(void);

#endif
