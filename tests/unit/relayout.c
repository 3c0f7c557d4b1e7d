#include "relayout.h"

#include "util/list.h"

#include <string.h>

enum { ROOM = 1 << 20, UNKNOWN = 0xa5, VERSION_1_HEADER_SIZE = 1600 };

struct writer {
    struct layout layout;
    const struct record_header *from;
    char *bytes;
    size_t used;
    uint32_t thread; /* the new offset of the latest thread, which later blocks refer to */
};

static void put(struct writer *writer, const void *bytes, size_t size)
{
    memcpy(writer->bytes + writer->used, bytes, size);
    writer->used += size;
}

static void put_unknown(struct writer *writer, size_t size)
{
    memset(writer->bytes + writer->used, UNKNOWN, size);
    writer->used += size;
}

static void align(struct writer *writer)
{
    writer->used += -writer->used % RECORD_ALIGNMENT;
}

/* Returns the size that the fields have now. */
static size_t put_fields(struct writer *writer, const void *fields, size_t size)
{
    put(writer, fields, size);
    put_unknown(writer, writer->layout.extra_bytes);
    return size + writer->layout.extra_bytes;
}

static size_t kept_words(struct layout layout)
{
    if (layout.is_version_1)
        return READING_CODE_FLOPS + 1;
    return layout.lacks_last_word ? READING_CODE_FLOPS : READING_EVENTS;
}

static void put_reading(struct writer *writer, const char *reading)
{
    const size_t word = sizeof(uint64_t);
    put_unknown(writer, writer->layout.has_extra_word ? word : 0);
    put(writer, reading, kept_words(writer->layout) * word);
    put(writer, reading + READING_EVENTS * word, writer->from->event_count * word);
}

static void put_items(struct writer *writer, const struct record_series *from,
                      struct record_series *to)
{
    bool has_samples = from->block.type == BLOCK_SAMPLES;
    size_t cut = has_samples ? writer->layout.sample_fields_size : writer->layout.call_fields_size;
    for (size_t i = 0; i < from->count; i++) {
        const char *item = (const char *)from->items + i * from->item_size;
        size_t start = writer->used;
        size_t fields_size = put_fields(writer, item, cut ? cut : from->item_fields_size);
        if (has_samples)
            put_reading(writer, item + from->item_fields_size);
        if (!writer->layout.is_version_1) {
            to->item_fields_size = (uint32_t)fields_size;
            to->item_size = (uint32_t)(writer->used - start);
        }
    }
}

static void put_nodes(struct writer *writer, const struct record_stack_nodes *from,
                      struct record_stack_nodes *to)
{
    size_t count = (from->block.size - from->block.fields_size) / from->item_size;
    for (size_t i = 0; i < count; i++)
        to->item_size = (uint32_t)put_fields(
            writer, (const char *)from->items + i * from->item_size, from->item_size);
}

static void put_block(struct writer *writer, const struct record_block *from)
{
    static const uint8_t version_1_sizes[BLOCK_TYPES] = { 0, 128, 16, 144, 16, 16, 104, 16, 32 };
    bool is_old = writer->layout.is_version_1;
    const char *tail = (const char *)from + from->fields_size;
    size_t start = writer->used;
    struct record_block *to = (void *)(writer->bytes + start);
    size_t size =
        put_fields(writer, from, is_old ? version_1_sizes[from->type] : from->fields_size);

    if (from->type == BLOCK_THREAD) {
        writer->thread = (uint32_t)start;
        put_reading(writer, tail);
    } else if (from->type == BLOCK_CREDIT) {
        ((struct record_credit *)to)->thread = writer->thread;
        put_reading(writer, tail);
    } else if (from->type == BLOCK_SAMPLES || from->type == BLOCK_CALLS) {
        ((struct record_series *)to)->thread = writer->thread;
        put_items(writer, (const void *)from, (void *)to);
    } else if (from->type == BLOCK_STACK_NODES) {
        put_nodes(writer, (const void *)from, (void *)to);
    } else {
        put(writer, tail, from->size - from->fields_size);
    }
    align(writer);
    to->fields_size = is_old ? 0 : (uint16_t)size;
    to->size = (uint32_t)(writer->used - start);
}

static void put_header(struct writer *writer)
{
    struct record_header *header = (void *)writer->bytes;
    if (writer->layout.is_version_1) {
        put(writer, writer->from, offsetof(struct record_header, word_count));
        header->version = 1;
        header->header_size = writer->used = VERSION_1_HEADER_SIZE;
        return;
    }
    put_fields(writer, writer->from, sizeof *header);
    align(writer);
    header->header_size = (uint32_t)writer->used;
    header->word_count = 0;
    if (writer->layout.has_extra_word)
        header->word_kinds[header->word_count++] = UNKNOWN;
    for (size_t kind = 0; kind < kept_words(writer->layout); kind++)
        header->word_kinds[header->word_count++] = (uint8_t)kind;
}

void relayout(struct synthetic *record, struct layout layout)
{
    struct writer writer = { .layout = layout, .from = record->header, .bytes = allocate(ROOM, 1) };
    const struct record_block unknown = { UNKNOWN, layout.unknown_block_flags, sizeof unknown,
                                          RECORD_ALIGNMENT };
    if (layout.is_version_1) {
        writer.layout.sample_fields_size = 96;
        writer.layout.call_fields_size = 32;
    }
    put_header(&writer);
    for (size_t at = record->header->header_size; at < record->header->used;) {
        const struct record_block *block = (const void *)((char *)record->header + at);
        if (layout.has_unknown_blocks) {
            put(&writer, &unknown, sizeof unknown);
            put_unknown(&writer, unknown.size - sizeof unknown);
        }
        put_block(&writer, block);
        at += block->size;
    }
    free(record->header);
    record->header = (void *)writer.bytes;
    record->header->used = writer.used;
    record->thread = NULL;
}
