/* From each structure of the file to its counterpart in a recording, one line for each field.
 * The parser has checked that the bytes are there. */
#ifndef TACHO_READ_DECODE_H
#define TACHO_READ_DECODE_H

#include "read/recording.h"
#include "shared/record.h"

#include <string.h>

/* A structure as it lies in the file, where it may have more or fewer fields than we know.
 * Its reading, text or items follow the fields. */
struct stored {
    const char *start;
    size_t fields_size, size;
};

/* What decoding needs to know about the file as a whole. */
struct decoder {
    size_t word_count;              /* in a reading, before those of the events */
    int word_index[READING_EVENTS]; /* for each kind of word; -1 if readings lack it */
    uint64_t start_ticks;
    double ticks_per_ns; /* needed only for calls and credits */
};

static inline const char *stored_tail(struct stored stored)
{
    return stored.start + stored.fields_size;
}

/* Fills in one of our record_ structures. The fields that the file lacks become 0. */
static inline void stored_load(struct stored stored, void *fields, size_t size)
{
    if (stored.fields_size >= size)
        memcpy(fields, stored.start, size);
    else
        memcpy(memset(fields, 0, size), stored.start, stored.fields_size);
}

struct decoder decoder_for(const struct record_header *header);

struct process_facts decode_process(const struct record_header *header);
struct counted_event decode_event(struct stored stored);
struct note decode_note(struct stored stored);
struct thread_totals decode_thread(const struct decoder *decoder, struct stored stored);
void decode_sample(const struct decoder *decoder, const struct stored *stored,
                   struct sample *sample);
struct recorded_wait decode_wait(struct stored stored);
struct call decode_call(const struct decoder *decoder, struct stored stored);
struct credit decode_credit(const struct decoder *decoder, struct stored stored);
struct hooked_region decode_region(struct stored stored);
struct loaded_module decode_module(struct stored stored);
struct recorded_symbol decode_symbol(struct stored stored);
struct stack_node decode_stack_node(struct stored stored);
struct counted_code decode_function(struct stored stored);

/* Without its code. */
struct basic_block decode_basic_block(struct stored stored, uint64_t graph_start);

#endif
