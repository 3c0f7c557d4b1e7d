/* The figures of a row. Each is declared once, in the table in figures.c, and every format walks
 * that table to find its keys, columns and values. */
#ifndef TACHO_RENDER_FIGURES_H
#define TACHO_RENDER_FIGURES_H

#include "timeline/tally.h"

/* The unit decides how each format writes a value. */
enum figure_unit {
    UNIT_SECONDS,
    UNIT_GHZ,
    UNIT_MFLOPS,
    UNIT_RATIO,
    UNIT_SHARE, /* It runs from 0 to 1, and people see it as a percentage. */
    UNIT_COUNT,
    UNIT_BITS, /* It is the width of a vector, and 0 means that there was none. */
    UNIT_TEXT,
    FIGURE_UNITS,
};

/* The places where a figure can appear. */
enum figure_place {
    /* Every row in JSON, also those of comparisons and traces. */
    IN_JSON = 1 << 0,
    /* Only the rows that describe their code: threads, phases, the total and the efficiency. */
    IN_JSON_WITH_CODE = 1 << 1,
    /* The columns after `message`, where every new figure goes. */
    IN_CSV = 1 << 2,
    /* The columns before `message`. Scripts rely on their positions, so this set is closed. */
    IN_CSV_FIXED = 1 << 3,
    /* The terminal's table of threads or groups. */
    IN_THREAD_TABLE = 1 << 4,
    /* The terminal's tables of phases and regions. */
    IN_SPAN_TABLES = 1 << 5,
    /* The page's tables of groups, threads, phases, regions and processes. */
    IN_PAGE_TABLES = 1 << 6,
    /* Further columns in the page's table of threads. */
    IN_PAGE_THREADS = 1 << 7,
    /* Further columns in the page's tables of phases and regions. */
    IN_PAGE_SPANS = 1 << 8,
    /* Only the rows in JSON that hold whole threads: threads, processes, groups and the total. */
    IN_JSON_OF_THREADS = 1 << 9,
};

struct figure {
    const char *key; /* It names the JSON member and the CSV column. */
    const char *heading, *page_heading;
    enum figure_unit unit;
    unsigned places;
    /* If set, the terminal shows the figure only where this holds for the run or a busy thread. */
    bool (*is_telling)(const struct row *row);
    bool gives_way;    /* The terminal leaves it out to make room for such a figure before it. */
    bool joins_column; /* The terminal shows it in the previous figure's column, after a slash. */

    /* Exactly one of these gives the value: NAN or NULL if it was not measured. */
    double (*of_row)(const struct row *row);
    double (*of_tally)(const struct tally *tally);
    const char *(*text_of_tally)(const struct tally *tally);
};

/* They are in the order in which every format shows them. A NULL key ends the table. */
extern const struct figure figures[];

/* Visits the figures that appear in any of the places. */
#define figures_each(each, wanted)                                     \
    for (const struct figure *(each) = figures; (each)->key; (each)++) \
        if ((each)->places & (wanted))

/* Returns NAN for a figure that is text. */
double figure_number(const struct figure *figure, const struct row *row);

/* Returns NULL for a figure that is a number. */
const char *figure_text(const struct figure *figure, const struct row *row);

#endif
