/* A whole walk, at a cost that is bounded however deep the stack is.
 *
 * Of a very deep one, the frames at both ends are visited. The way to the outer end is long, so it
 * is taken seldom. In between, the walk resumes at a place near that end, if it then ends as it did
 * before. */
#ifndef TACHO_UNWIND_BACKTRACE_H
#define TACHO_UNWIND_BACKTRACE_H

#include "shared/vocabulary.h"
#include "unwind/walk.h"

enum { BACKTRACE_INNER_FRAMES = 384, BACKTRACE_OUTER_FRAMES = 128 };

/* What a thread remembers. Zero bytes are nothing. */
struct outer_end {
    struct frame frame;
    uintptr_t word_below; /* its stack pointer: on x86, the return address */
    enum frame_kind cut;
    unsigned steps, backtraces_since; /* that it took to find, and that have been made since */
};

typedef void frame_visitor(const struct frame *frame, void *context);

/* Visits frames from the walk's own outwards. Returns 0 if it reached the outermost, or else the
 * kind of frame that says why not. */
enum frame_kind backtrace_visit(struct walk *walk, struct outer_end *known, frame_visitor *visit,
                                void *context);

#endif
