/* The Python functions and lines of all records, each known once, and their frames in the tree. */
#ifndef TACHO_REPORT_PYTHON_FRAMES_H
#define TACHO_REPORT_PYTHON_FRAMES_H

#include "model/call_tree.h"
#include "read/recording.h"

struct python_code {
    struct python_function function; /* its texts are pooled */
    const char *package;             /* the first part of its module's name, if it is packaged */
    bool is_imported;                /* it is a module that the import system has run */
    bool serves_package;             /* only packaged code has called it */
    uint32_t frame;                  /* in the tree, once it is needed */
};

struct python_place {
    uint32_t code;
    int line;
};

/* A zeroed one is empty. */
struct python_frames {
    LIST(struct python_code) codes;
    LIST(struct python_place) places;
    struct pair_map code_numbers, place_numbers;
    struct pair_map programs; /* the packages that were run as programs, and so are the user's */
    struct text_pool texts;
    uint32_t imports; /* their frame */
    bool runs_text;   /* the program itself has no file, as with -c */
};

/* The index of the place. `caller` is that of the nearest Python frame above it, counted from 1. */
uint32_t python_frames_add(struct python_frames *frames, const struct python_function *function,
                           int line, uint32_t caller);

/* Finds or adds it, once all places are known. */
uint32_t python_frames_in_tree(struct python_frames *frames, uint32_t place,
                               struct call_tree *tree);

void python_frames_free(struct python_frames *frames);

#endif
