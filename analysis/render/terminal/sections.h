/* The tables of the terminal report. Each prints nothing if it has no rows. */
#ifndef TACHO_RENDER_TERMINAL_SECTIONS_H
#define TACHO_RENDER_TERMINAL_SECTIONS_H

#include "render/annotation.h"
#include "render/formats.h"
#include "render/terminal/grid.h"

typedef mark_set rate_table_fn(const struct report *report, const struct render_options *options,
                               FILE *out);

rate_table_fn table_of_threads, table_of_phases, table_of_regions, table_of_functions,
    table_of_loops, table_of_libraries, table_of_python;
render_fn table_of_events, table_of_parallel_regions;

/* Sleep and the kernel's time by caller, and with --all each process's I/O and memory. The second
 * says whether the default report has any. */
render_fn tables_of_lost_time;
bool shows_lost_time(const struct report *report);

/* Whether the default report has that table, which then takes most of the functions' room. */
bool shows_python(const struct report *report);

/* The hottest function's share of its roof, or with --all each one's. Nothing without --roofs. */
void lines_of_roofs(const struct report *report, const struct render_options *options, FILE *out);

/* In place of the report: the call tree, or the callers of the chosen frames, for each of which
 * there is a flag. */
render_fn render_call_tree;
void render_callers(const struct report *report, const bool *is_chosen,
                    const struct render_options *options, FILE *out);

/* Likewise: one function's loops, lines and instructions. `inlined` is as in the request. */
void render_source(const struct report *report, const struct hot_function *function,
                   struct annotation_request request, const struct render_options *options,
                   FILE *out);
mark_set table_of_loops_in(const struct report *report, const struct hot_function *function,
                           const char *inlined, const struct render_options *options, FILE *out);

#endif
