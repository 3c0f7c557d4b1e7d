#include "read/parser.h"

#include "abi/checksum.h"
#include "read/consistency.h"

#include <string.h>

#define TERMINATE(array) ((array)[sizeof(array) - 1] = '\0')

struct parser {
    struct recording *recording;
    size_t event_count, reading_bytes;
};

const char *parse_header(const struct record_header *header, size_t file_size)
{
    size_t magic_bytes = file_size < sizeof header->magic ? file_size : sizeof header->magic;
    if (!file_size)
        return "it is empty";
    if (memcmp(header->magic, RECORD_MAGIC, magic_bytes) != 0)
        return "it is not a tacho record";
    if (file_size >= offsetof(struct record_header, header_size) &&
        header->version > RECORD_VERSION)
        return "a newer tacho wrote it; read it with that version";
    if (file_size < sizeof *header)
        return "it is truncated";
    uint64_t used = header->used & ~RECORD_CLOSED;
    if (!header->version || header->header_size < sizeof *header || header->header_size > used ||
        header->header_size % RECORD_ALIGNMENT || used % RECORD_ALIGNMENT ||
        used > RECORD_MAX_BYTES || header->state > RECORD_SANDBOXED ||
        header->event_count > RECORD_MAX_EVENTS || header->flops_mode >= FLOPS_MODES ||
        header->flops_asked >= FLOPS_MODES)
        return "its header is corrupt";
    return used > file_size ? "it is truncated" : NULL;
}

static bool ends_string(const struct record_block *block, const char *text)
{
    const char *end = (const char *)block + block->size;
    return text < end && memchr(text, '\0', (size_t)(end - text));
}

static bool lies_before(const void *log, const void *address)
{
    return (uintptr_t)((const struct thread_log *)log)->totals < *(const uintptr_t *)address;
}

/* Threads lie in the file in the order of the list. */
static struct thread_log *thread_at(const struct recording *recording, uint32_t offset)
{
    uintptr_t address = (uintptr_t)recording->header + offset;
    size_t i = list_count_before(&recording->threads, &address, lies_before);
    return i < recording->threads.count && (uintptr_t)recording->threads.at[i].totals == address
               ? &recording->threads.at[i]
               : NULL;
}

static bool has_region(const struct recording *recording, uint32_t id)
{
    return id < recording->regions.count && recording->regions.at[id];
}

/* Each of these returns false for a corrupt block. One that a kill left half-written is skipped. */

static bool take_event(struct parser *parser, struct record_event *event)
{
    if (event->block.size < sizeof *event || event->role > ROLE_FLOPS ||
        parser->event_count == RECORD_MAX_EVENTS)
        return false;
    TERMINATE(event->name);
    parser->recording->events[parser->event_count++] = event;
    return true;
}

static bool take_note(struct recording *recording, const struct record_note *note)
{
    if (!ends_string(&note->block, note->text))
        return false;
    const char *reason = note->text + strlen(note->text) + 1;
    if (note->code >= NOTE_CODES || !ends_string(&note->block, reason))
        return true;
    *list_add(&recording->notes) = (struct note){ note->code, note->number, note->text, reason };
    return true;
}

static bool take_thread(struct parser *parser, struct record_thread *thread)
{
    struct recording *recording = parser->recording;
    if (thread->block.size < sizeof *thread + parser->reading_bytes ||
        parser->event_count < recording->header->event_count)
        return false;
    TERMINATE(thread->name);
    if (thread->start.ns && thread->last.ns)
        list_add(&recording->threads)->totals = thread;
    return true;
}

static bool take_series(struct parser *parser, const struct record_series *series)
{
    bool has_samples = series->block.type == BLOCK_SAMPLES;
    size_t item_bytes = has_samples ? sizeof(struct record_sample) + parser->reading_bytes
                                    : sizeof(struct record_call);
    struct thread_log *log = thread_at(parser->recording, series->thread);
    if (series->count > (series->block.size - sizeof *series) / item_bytes)
        return false;
    for (size_t i = 0; log && i < series->count; i++) {
        const void *item = (const char *)series->items + i * item_bytes;
        if (has_samples)
            *list_add(&log->samples) = item;
        else
            *list_add(&log->calls) = item;
    }
    return true;
}

static bool take_region(struct recording *recording, const struct record_region *region)
{
    if (region->id >= RECORD_MAX_REGIONS || !ends_string(&region->block, region->name))
        return false;
    while (recording->regions.count <= region->id)
        (void)list_add(&recording->regions);
    if (region->name[0])
        recording->regions.at[region->id] = region;
    return true;
}

static bool take_credit(struct parser *parser, const struct record_credit *credit)
{
    if (credit->block.size < sizeof *credit + parser->reading_bytes)
        return false;
    struct thread_log *log = thread_at(parser->recording, credit->thread);
    if (log && has_region(parser->recording, credit->region))
        *list_add(&log->credits) = credit;
    return true;
}

static bool take_module(struct recording *recording, const struct record_module *module)
{
    if (module->end > module->start)
        *list_add(&recording->modules) = module;
    return ends_string(&module->block, module->path);
}

/* A block is never shorter than RECORD_ALIGNMENT, which covers the smaller structures. */
static bool take_block(struct parser *parser, struct record_block *block)
{
    switch (block->type) {
    case BLOCK_EVENT:
        return take_event(parser, (void *)block);
    case BLOCK_NOTE:
        return take_note(parser->recording, (void *)block);
    case BLOCK_THREAD:
        return take_thread(parser, (void *)block);
    case BLOCK_SAMPLES:
    case BLOCK_CALLS:
        return take_series(parser, (void *)block);
    case BLOCK_REGION:
        return take_region(parser->recording, (void *)block);
    case BLOCK_CREDIT:
        return take_credit(parser, (void *)block);
    case BLOCK_MODULE:
        return take_module(parser->recording, (void *)block);
    default:
        return false;
    }
}

static bool take_blocks(struct recording *recording, size_t used)
{
    struct parser parser = { recording, 0, record_reading_bytes(recording->header->event_count) };
    for (size_t at = recording->header->header_size; at < used;) {
        struct record_block *block = (struct record_block *)((char *)recording->header + at);
        bool is_hole = !block->type && !block->size;
        if (!is_hole && (!block->size || block->size % RECORD_ALIGNMENT ||
                         block->size > used - at || !take_block(&parser, block)))
            return false;
        at += is_hole ? RECORD_ALIGNMENT : block->size;
    }
    if (parser.event_count < recording->header->event_count)
        recording->header->event_count = 0; /* then there is no thread either */
    return true;
}

static void drop_calls_without_region(const struct recording *recording, struct thread_log *log)
{
    size_t kept = 0;
    list_each (call, log->calls)
        if (has_region(recording, (*call)->region))
            log->calls.at[kept++] = *call;
    log->calls.count = kept;
}

const char *parse_recording(void *bytes, size_t size, uint64_t verified_checksum,
                            struct recording *recording)
{
    struct record_header *header = bytes;
    const char *problem = parse_header(header, size);

    *recording = (struct recording){ .header = header };
    if (problem)
        return problem;
    size_t used = header->used & ~RECORD_CLOSED;
    if (header->checksum && header->checksum != verified_checksum &&
        header->checksum != record_checksum(header, used))
        return "its checksum does not match";
    TERMINATE(header->host);
    TERMINATE(header->run);
    TERMINATE(header->job);
    TERMINATE(header->pmu);
    TERMINATE(header->program);
    TERMINATE(header->command);
    TERMINATE(header->cpu.vendor);
    TERMINATE(header->cpu.brand);
    if (!take_blocks(recording, used))
        return "its contents are corrupt";
    list_each (log, recording->threads)
        drop_calls_without_region(recording, log);
    return consistency_check(recording);
}
