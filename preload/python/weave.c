#include "python/weave.h"

#include "loader/vdso.h"
#include "python/cpython.h"
#include "python/places.h"

/* Twice Python's own limit of recursion, since a call from C has a frame more. */
enum { MOST_STEPS = 2048, CREDIT_FOR_NAMES = 128 };

/* Where the kernel must copy, only so many frames have their code read each time. That of the outer
 * ones is read again after about a quarter of a second. */
enum { ALWAYS_READ = 4, PERIOD_SHIFT = 28 };

/* The innermost first. A gap has no code, and its place is unknown. */
struct chain {
    unsigned count;
    struct link {
        struct python_frame frame;
        uint64_t place;
    } at[PYTHON_FRAMES];
};

void python_mark_frame(struct stack_frame *frame, uintptr_t function)
{
    if (!cpython.layout) {
        cpython_note_unknown();
        return;
    }
    frame->runs_python = function && (function == cpython.loop || function == cpython.cold_loop);
    if (frame->runs_python || cpython.own_code.end)
        frame->runtimes = RUNTIME_PYTHON;
}

static void add_gap(struct chain *chain)
{
    chain->at[chain->count++] = (struct link){ .place = PLACE_UNKNOWN };
}

static void follow(struct chain *chain, struct python_walk *walk)
{
    struct python_frame frame, outer[PYTHON_OUTER_FRAMES];
    unsigned beyond = 0;
    bool is_whole = true;
    chain->count = 0;
    while (walk->next && (is_whole = beyond < MOST_STEPS && python_walk_step(walk, &frame)))
        if (chain->count < PYTHON_INNER_FRAMES)
            chain->at[chain->count++] = (struct link){ frame, 0 };
        else
            outer[beyond++ % PYTHON_OUTER_FRAMES] = frame;
    unsigned first = beyond > PYTHON_OUTER_FRAMES ? beyond - PYTHON_OUTER_FRAMES : 0;
    if (first || !is_whole)
        add_gap(chain);
    for (unsigned i = first; i < beyond && is_whole; i++)
        chain->at[chain->count++] = (struct link){ outer[i % PYTHON_OUTER_FRAMES], 0 };
}

/* False if it found none. */
static bool find_places(struct chain *chain, struct python_reader *reader)
{
    bool has_any = false, spares = reader->access == ACCESS_COPIED;
    uint64_t period = spares ? vdso_now_ns() >> PERIOD_SHIFT : 0;
    reader->credit += CREDIT_FOR_NAMES;
    for (struct link *link = chain->at; link < chain->at + chain->count; link++) {
        if (!link->frame.code)
            continue;
        bool recurs = link > chain->at && link->frame.code == link[-1].frame.code &&
                      link->frame.instruction == link[-1].frame.instruction;
        if (recurs)
            link->place = link[-1].place;
        else if (spares && link >= chain->at + ALWAYS_READ)
            link->place = python_recent_place_of(reader, &link->frame, period);
        else
            link->place = python_place_of(reader, &link->frame);
        has_any |= link->place && link->place != PLACE_UNKNOWN;
    }
    return has_any;
}

/* Before 3.11, each native frame of the loop runs one of Python's, but for one that is just being
 * entered or left. */
static void pair_with_loops(struct chain *chain, const struct weave *weave)
{
    unsigned loops = 0, next = 0;
    for (unsigned i = 0; i < weave->count; i++)
        loops += weave->frames[i].runs_python;
    for (unsigned i = weave->frames->runs_python && loops > chain->count; i < weave->count; i++)
        if (weave->frames[i].runs_python && next < chain->count)
            chain->at[next++].frame.entry = weave->frames[i].sp;
    if (next < chain->count && (weave->is_cut || !next))
        chain->at[chain->count - 1].frame.entry = UINTPTR_MAX;
}

/* Frames whose call from C was not reached go with the nearest inside them. 0 if none was. */
static uintptr_t outermost_entry(const struct chain *chain)
{
    unsigned known = chain->count;
    while (known && !chain->at[known - 1].frame.entry)
        known--;
    return known ? chain->at[known - 1].frame.entry : 0;
}

/* Where the native walk ended short of Python's outermost frame, a gap leads on to it. */
static void bridge_cut(struct weave *weave, uintptr_t outermost)
{
    uintptr_t reached = weave->frames[weave->count - 1].sp;
    if (!weave->is_cut || outermost < reached)
        return;
    weave->frames[weave->count++] = (struct stack_frame){ .sp = reached + 1, .kind = FRAME_GAP };
    weave->is_cut = false;
}

/* For a frame outside the innermost of Python's: the interpreter's own, or a gap among those. */
static bool only_leads_on(const struct stack_frame *frames, unsigned index)
{
    return frames[index - (frames[index].kind == FRAME_GAP)].runtimes == RUNTIME_PYTHON;
}

/* It fills the room from its far end, the outermost frame first. */
static void merge(struct weave *weave, const struct chain *chain, uintptr_t entry)
{
    struct stack_frame *frames = weave->frames, *end = frames + weave->count + chain->count,
                       *first = end, *innermost = end;
    unsigned left = weave->count;
    for (const struct link *link = chain->at + chain->count; link-- > chain->at;) {
        entry = link->frame.entry ? link->frame.entry : entry;
        if (!link->place)
            continue;
        for (; left > 1 && frames[left - 1].sp - 1 >= entry; left--)
            if (!only_leads_on(frames, left - 1))
                *--first = frames[left - 1];
        weave->has_gap |= link->place == PLACE_UNKNOWN;
        if (link->place != PLACE_UNKNOWN)
            *(innermost = --first) = (struct stack_frame){ link->place, .kind = FRAME_PYTHON };
        else if (first == end || first->kind != FRAME_GAP)
            *--first = (struct stack_frame){ .kind = FRAME_GAP };
    }
    weave->innermost = left + (unsigned)(innermost - first);
    weave->count = left;
    while (first < end)
        frames[weave->count++] = *first++;
}

/* Not inlined, so that its callers do not keep the room for a chain. */
__attribute__((noinline)) bool python_weave(struct weave *weave, struct python_thread *thread,
                                            bool is_calling_thread)
{
    struct python_walk walk;
    struct chain chain;
    python_reader_begin(&walk.reader,
                        is_calling_thread && thread->is_main ? ACCESS_TESTED : ACCESS_COPIED);
    if (!weave->count || (is_calling_thread && !python_thread_find(thread, &walk.reader)) ||
        !python_walk_begin(&walk, thread))
        return false;
    follow(&chain, &walk);
    if (!find_places(&chain, &walk.reader))
        return false;
    if (cpython.layout->minor <= 10)
        pair_with_loops(&chain, weave);
    uintptr_t outermost = outermost_entry(&chain);
    bridge_cut(weave, outermost);
    merge(weave, &chain, outermost);
    return true;
}
