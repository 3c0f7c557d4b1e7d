/* Reading options, and saying what is wrong with them. */
#ifndef TACHO_CLI_USAGE_H
#define TACHO_CLI_USAGE_H

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>

#include "render/formats.h"

struct usage {
    const char *help;          /* printed for -h and --help */
    const char *short_options; /* as for getopt, with ":" first, or "+:" to stop at an operand */
    const struct option *options;
};

/* The next option's key, or -1. It exits after help and after a wrong option. */
int usage_next_option(const struct usage *usage, int argc, char **argv);

/* The index of the word among the names, ignoring letter case and spaces; else it refuses, with
 * any that is near. The names lie `stride` bytes apart, and end at `count` or at NULL. */
size_t usage_choose(const char *what, const char *word, const char *const *names, size_t stride,
                    size_t count);

/* A finite number that is not negative, perhaps followed by the unit; else it refuses. */
double usage_number(const char *option, const char *text, const char *unit);

/* A whole number from 1 to `most`; else it refuses. */
unsigned usage_count(const char *option, const char *text, unsigned most);

/* The value of --top. */
unsigned usage_top(const char *text);

/* The value of --total-flops. */
double usage_total_flops(const char *text);

/* The value of --format. `offered` has a bit for each of the command's formats. */
enum format usage_format(const char *word, unsigned offered);

#endif
