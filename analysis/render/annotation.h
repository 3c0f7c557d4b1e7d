/* What is shown of a function's listing: its hot lines by file, and its hot instructions. */
#ifndef TACHO_RENDER_ANNOTATION_H
#define TACHO_RENDER_ANNOTATION_H

#include "model/report.h"

/* Figures are NAN where they were not measured, and both are for a line that has no code. */
struct annotated_line {
    int number;
    double share, flops;              /* the first is of all the sampled CPU time */
    const struct python_line *python; /* or NULL */
    char *text; /* printable; NULL if the file was not read, or has no such line */
};

struct annotated_file {
    const char *path;
    char *caveat; /* why its text is missing or may not be what was built; or NULL */
    bool has_text;
    double cpu_s;
    LIST(struct annotated_line) lines; /* the hot ones and those around them, in order */
};

struct annotated_instruction {
    const struct listed_instruction *listed;
    double share;
    char *text;
    bool follows_gap;
};

struct annotation {
    LIST(struct annotated_file) files; /* the hottest first */
    LIST(struct annotated_instruction) instructions;
    bool lacks_source; /* for most of its time */
};

struct annotation_request {
    bool reads_files;
    bool is_whole;       /* nothing is left out for being cold */
    const char *inlined; /* only the code of this function, in the report's own pointer; or NULL */
};

struct annotation annotation_of(const struct report *report, const struct hot_function *function,
                                struct annotation_request request);
void annotation_free(struct annotation *annotation);

#endif
