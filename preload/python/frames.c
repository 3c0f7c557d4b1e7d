#include "python/frames.h"

#include "python/cpython.h"
#include "shared/hash.h"

#include <pthread.h>

enum { SEARCHED_KEYS = 128, MOST_DIGESTED_FRAMES = 96 };

/* Of the thread-specific value in which CPython keeps each thread's state. */
static _Atomic pthread_key_t state_key;

static uintptr_t value_of(pthread_key_t key)
{
    return (uintptr_t)cpython.get_specific(key);
}

static bool is_state_of(uintptr_t state, uintptr_t id, struct python_reader *reader)
{
    return state && python_read(reader, state + cpython.layout->thread.id) == id;
}

/* The key's place in the interpreter differs from build to build, but a state names its thread. */
bool python_thread_find(struct python_thread *thread, struct python_reader *reader)
{
    thread->id = (uintptr_t)pthread_self();
    for (pthread_key_t i = 0, first = state_key; i < SEARCHED_KEYS; i++) {
        pthread_key_t key = (first + i) % SEARCHED_KEYS;
        thread->state = value_of(key);
        if (!is_state_of(thread->state, thread->id, reader))
            continue;
        if (i)
            state_key = key;
        return true;
    }
    thread->state = 0;
    return false;
}

bool python_walk_begin(struct python_walk *walk, const struct python_thread *thread)
{
    const struct python_layout *layout = cpython.layout;
    if (!is_state_of(thread->state, thread->id, &walk->reader))
        return false;
    walk->next = walk->cframe =
        python_read(&walk->reader, thread->state + layout->thread.innermost);
    if (layout->cframe.previous)
        walk->next = python_read(&walk->reader, walk->cframe + layout->cframe.frame);
    return true;
}

bool python_walk_step(struct python_walk *walk, struct python_frame *frame)
{
    const uintptr_t tag_bits = 7;
    const struct python_layout *layout = cpython.layout;
    struct python_reader *reader = &walk->reader;
    uintptr_t at = walk->next;
    reader->has_failed = false;
    uint8_t owner =
        layout->frame.owner ? (uint8_t)python_read(reader, at + layout->frame.owner) : 0;

    *frame = (struct python_frame){
        python_read(reader, at + layout->frame.code) & ~tag_bits,
        python_read(reader, at + layout->frame.instruction),
        .copy = layout->frame.copy ? (uint32_t)python_read(reader, at + layout->frame.copy) : 0,
        .is_generator = owner == OWNER_IS_GENERATOR,
    };
    walk->next = python_read(reader, at + layout->frame.previous);
    if (layout->minor <= 10) {
        frame->instruction = (uintptr_t)(int32_t)frame->instruction * (layout->minor == 10 ? 2 : 1);
    } else if (owner >= OWNER_IS_C) {
        *frame = (struct python_frame){ .entry = at };
    } else if (layout->frame.is_entry &&
               (uint8_t)python_read(reader, at + layout->frame.is_entry)) {
        frame->entry = walk->cframe;
        walk->cframe = python_read(reader, walk->cframe + layout->cframe.previous);
    }
    return !reader->has_failed;
}

__attribute__((flatten)) uint64_t python_digest(const struct python_thread *thread)
{
    struct python_walk walk;
    struct python_frame frame;
    uint64_t digest = 0;
    python_reader_begin(&walk.reader, thread->is_main ? ACCESS_TRUSTED : ACCESS_COPIED);
    if (value_of(state_key) != thread->state || !python_walk_begin(&walk, thread))
        return 0;
    for (unsigned count = 0; walk.next; count++) {
        if (count == MOST_DIGESTED_FRAMES || !python_walk_step(&walk, &frame))
            return 0;
        digest = hash_add(digest + frame.code, frame.instruction);
    }
    return digest;
}
