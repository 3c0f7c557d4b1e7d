/* The figures of a row, a thread and a function. Each is declared once, in one of two tables, and
 * every format walks those to find its keys, columns and values. */
#ifndef TACHO_RENDER_FIGURES_H
#define TACHO_RENDER_FIGURES_H

#include "model/report.h"

#include <jansson.h>

/* The unit decides how each format writes a value. */
enum figure_unit {
    UNIT_SECONDS,
    UNIT_GHZ,
    UNIT_MFLOPS,
    UNIT_RATIO,
    UNIT_INTENSITY,
    UNIT_SHARE, /* from 0 to 1; people see a percentage */
    UNIT_COUNT,
    UNIT_BILLIONS, /* a count that people see in billions */
    UNIT_AMOUNT,   /* of any size, which people see with about three digits */
    UNIT_BITS,     /* of a vector; 0 means that there was none */
    UNIT_ID,
    UNIT_FLAG,
    UNIT_TEXT,
    UNIT_OBJECT, /* only JSON can hold it */
    FIGURE_UNITS,
};

enum figure_place {
    IN_JSON = 1 << 0,            /* every row, also of comparisons and traces */
    IN_JSON_WITH_CODE = 1 << 1,  /* threads, phases, the total and the efficiency */
    IN_JSON_OF_THREADS = 1 << 2, /* whole threads, processes, groups and the total */
    IN_CSV = 1 << 3,
    IN_THREAD_TABLE = 1 << 4, /* the terminal's, of threads or groups */
    IN_SPAN_TABLES = 1 << 5,  /* the terminal's, of phases and regions */
    IN_FUNCTION_TABLE = 1 << 6,
    IN_LIBRARY_TABLE = 1 << 7,
    IN_PAGE_TABLES = 1 << 8,        /* all of the page's that have rows of its kind */
    IN_PAGE_THREADS = 1 << 9,       /* further columns there, for threads and groups */
    IN_PAGE_SPANS = 1 << 10,        /* and for phases and regions */
    IN_TOTALS_TABLE = 1 << 11,      /* the terminal's, of functions with what they call */
    IN_JSON_OF_PROCESSES = 1 << 12, /* processes, groups and the total */
    IN_LOOP_TABLE = 1 << 13,
};

/* What one line of a table is about: a row, or else the code of a loop, a function or a library. */
struct subject {
    const struct row *row;
    const struct thread_report *thread; /* if the row is one thread's */
    const struct code_row *code;
    double share;                     /* the code's, of the sampled CPU time */
    const struct code_limits *limits; /* unless the code is a library's */
    const struct hot_function *function;
    const struct hot_loop *loop;
};

struct figure {
    const char *key; /* It names the JSON member and the CSV column. */
    enum figure_unit unit;
    unsigned places;
    const char *heading, *page_heading;
    bool needs_thread, needs_function, needs_python, needs_loop,
        needs_limits;  /* Other subjects do not have it. */
    bool is_spare;     /* The terminal leaves it out when room is short. */
    bool joins_column; /* The terminal shows it in the previous figure's column, after a slash. */
    /* If set, the terminal shows a row's figure only where this holds for the run or a busy thread.
     * Room is then short for the figures after it. */
    bool (*shown_if)(const struct row *row);
    /* If set, it says whether a count of code is whole. */
    enum flops_bound (*bound)(const struct subject *subject);

    /* Exactly one of these gives the value: NAN or NULL if it was not measured. */
    double (*of)(const struct subject *subject);
    double (*of_row)(const struct row *row);
    double (*of_code)(const struct code_row *code);
    double (*of_tally)(const struct tally *tally);
    char *(*text_of)(const struct subject *subject); /* allocated */
    const char *(*text_of_tally)(const struct tally *tally);
    json_t *(*object_of)(const struct subject *subject);
};

/* Defines a function for `of`, from an expression in `subject`. */
#define FIGURE_GETTER(name, value)                    \
    static double name(const struct subject *subject) \
    {                                                 \
        return (double)(value);                       \
    }

/* They are in the order in which all formats but CSV show them. A NULL key ends each table. */
extern const struct figure row_figures[], code_figures[];

/* Visits a table's figures that appear in any of the places. */
#define figures_each(each, table, wanted)                              \
    for (const struct figure *(each) = (table); (each)->key; (each)++) \
        if ((each)->places & (wanted))

static inline struct subject subject_of_thread(const struct thread_report *thread)
{
    return (struct subject){ .row = &thread->row, .thread = thread };
}

static inline struct subject subject_of_function(const struct hot_function *function)
{
    return (struct subject){ .code = &function->row,
                             .share = function->share,
                             .limits = &function->limits,
                             .function = function };
}

static inline struct subject subject_of_loop(const struct hot_loop *loop)
{
    return (struct subject){
        .code = &loop->row, .share = loop->share, .limits = &loop->limits, .loop = loop
    };
}

static inline struct subject subject_of_library(const struct library_report *library)
{
    return (struct subject){ .code = &library->row, .share = library->share };
}

bool figure_applies(const struct figure *figure, const struct subject *subject);

/* NAN for a figure that is no number, or does not apply. */
double figure_number(const struct figure *figure, const struct subject *subject);

/* NULL likewise. The caller frees it. */
char *figure_text(const struct figure *figure, const struct subject *subject);

/* Adds the subject's figures of these places, and returns the object. */
json_t *json_with_figures(json_t *object, struct subject subject, unsigned places);

/* The same for those that every row has. */
json_t *json_with_row(json_t *object, const struct row *row);

#endif
