#include "python/places.h"

#include "base/memory.h"
#include "python/cpython.h"
#include "python/line_table.h"
#include "shared/hash.h"
#include "store/store.h"

#include <stdatomic.h>

enum { FUNCTION_SLOTS = RECORD_MAX_PYTHON_FUNCTIONS, MOST_FUNCTIONS = FUNCTION_SLOTS / 4 * 3 };
enum { KNOWN_PLACES = 4096 };
enum { NAME_BYTES = 256, PATH_BYTES = 1024, LONGEST_LINE_TABLE = 1 << 16, PARTS_OF_RECORD = 8 };

struct tables {
    _Atomic uint32_t function_count, recorded_bytes;
    /* The check is the key mixed with the place, so an entry that is half written matches none. */
    struct {
        _Atomic uint64_t check, place;
    } places[KNOWN_PLACES];
    _Atomic uint64_t functions[FUNCTION_SLOTS]; /* a hash of the names, with the number below it */
};

static struct tables *_Atomic shared_tables;

struct code {
    uintptr_t name, qualified_name, file, line_table;
    int32_t first_line;
};

struct names {
    size_t bytes;
    char text[2 * NAME_BYTES + PATH_BYTES];
};

static struct tables *tables_of_process(void)
{
    struct tables *none = NULL, *added = shared_tables ? NULL : memory_map(sizeof *added);
    if (added && !atomic_compare_exchange_strong(&shared_tables, &none, added))
        memory_unmap(added, sizeof *added);
    return shared_tables;
}

static uint64_t member(struct python_reader *reader, uintptr_t object, unsigned offset)
{
    return python_read(reader, object + cpython.layout->counts_bytes + offset);
}

/* In UTF-8. Python keeps a file name's bytes that are no UTF-8 as these surrogates. */
static void append_character(struct names *names, uint32_t point)
{
    bool is_byte = point < 0x80 || (point >= 0xdc80 && point <= 0xdcff);
    unsigned more = is_byte ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    names->text[names->bytes++] = (char)(more ? 0xff80U >> more | point >> 6 * more : point);
    while (more--)
        names->text[names->bytes++] = (char)(0x80 | (point >> 6 * more & 0x3f));
}

/* With its NUL, in at most this many bytes. */
static void append_text(struct names *names, struct python_reader *reader, uintptr_t text,
                        size_t room)
{
    enum { WIDTH = 7, IS_COMPACT = 8, IS_ASCII = 16, LONGEST_CHARACTER = 4 };
    const struct python_layout *layout = cpython.layout;
    uint64_t length = member(reader, text, TEXT_LENGTH);
    uint64_t state = member(reader, text, TEXT_STATE) >> layout->text.kind_bit;
    uintptr_t data = text + (state & IS_ASCII ? layout->text.ascii_data : layout->text.other_data);
    size_t width = state & WIDTH, end = names->bytes + room - LONGEST_CHARACTER;
    if (!(state & IS_COMPACT)) /* an instance of a subclass */
        data = python_read(reader, text + layout->text.other_data);
    reader->has_failed |= width != 1 && width != 2 && width != 4;
    for (uint64_t i = 0; i < length && names->bytes < end && !reader->has_failed; i++) {
        uint64_t point = python_read(reader, data + i * width) & ((UINT64_C(1) << 8 * width) - 1);
        append_character(names, point ? (uint32_t)point : '?');
    }
    names->text[names->bytes++] = '\0';
}

/* 0 if there is no room. */
static uint32_t record_function(struct tables *tables, const struct names *names,
                                int32_t first_line)
{
    size_t bytes = sizeof(struct record_python_function) + names->bytes;
    if (tables->function_count >= MOST_FUNCTIONS ||
        tables->recorded_bytes + bytes > store_series_budget() / PARTS_OF_RECORD)
        return 0;
    struct record_python_function *function = store_claim(BLOCK_PYTHON_FUNCTION, bytes);
    if (!function)
        return 0;
    uint32_t number = ++tables->function_count;
    tables->recorded_bytes += function->block.size;
    __builtin_memcpy(function->text, names->text, names->bytes);
    function->first_line = first_line;
    __atomic_store_n(&function->number, number, __ATOMIC_RELEASE);
    return number;
}

/* Two threads may each record the same function at once. The reader joins those. */
static uint32_t number_of(struct tables *tables, const struct names *names, int32_t first_line)
{
    uint64_t hash = (uint32_t)first_line;
    for (size_t i = 0; i < names->bytes; i++)
        hash = hash_add(hash, (uint8_t)names->text[i]);
    for (uint64_t slot = hash % FUNCTION_SLOTS;; slot = (slot + 1) % FUNCTION_SLOTS) {
        uint64_t entry = tables->functions[slot];
        if (entry && (entry ^ hash) < FUNCTION_SLOTS)
            return entry % FUNCTION_SLOTS;
        if (entry)
            continue;
        uint32_t number = record_function(tables, names, first_line);
        if (number)
            tables->functions[slot] = hash - hash % FUNCTION_SLOTS + number;
        return number;
    }
}

/* Not inlined, since few samples need the room for names. */
static __attribute__((noinline)) uint64_t
find_place(struct tables *tables, struct python_reader *reader, struct code code, int64_t offset)
{
    struct names names;
    names.bytes = 0;
    append_text(&names, reader, code.name, NAME_BYTES);
    append_text(&names, reader, code.qualified_name, NAME_BYTES);
    append_text(&names, reader, code.file, PATH_BYTES);
    uint64_t bytes = member(reader, code.line_table, OBJECT_SIZE);
    uintptr_t table = code.line_table + cpython.layout->counts_bytes + BYTES_DATA;
    uint32_t line = 0;
    if (bytes <= LONGEST_LINE_TABLE)
        line = (uint32_t)code.first_line +
               (uint32_t)line_table_find(reader, cpython.layout->minor,
                                         (struct span){ table, table + bytes }, offset);
    uint32_t number = reader->has_failed ? 0 : number_of(tables, &names, code.first_line);
    return number ? (uint64_t)number << 32 | line : PLACE_UNKNOWN;
}

/* Of its instruction in the bytecode. False if it has not yet begun its function's own work. */
static bool find_offset(struct python_reader *reader, const struct python_frame *frame,
                        int64_t *offset)
{
    const struct python_layout *layout = cpython.layout;
    uintptr_t start = layout->minor <= 10 ? 0 : frame->code + layout->code.size;
    if (frame->copy) /* the copies follow their count */
        start = python_read(reader, python_read(reader, frame->code + layout->code.copies) +
                                        sizeof start * (1 + (size_t)frame->copy));
    *offset = (int64_t)(frame->instruction - start);
    return !start || frame->is_generator ||
           *offset / 2 >= (int32_t)python_read(reader, frame->code + layout->code.first_traceable);
}

/* 0 if there is none. */
static uint64_t recall(const struct tables *tables, uint64_t key)
{
    uint64_t place = tables->places[key % KNOWN_PLACES].place;
    return (tables->places[key % KNOWN_PLACES].check ^ place) == key ? place : 0;
}

static void remember(struct tables *tables, uint64_t key, uint64_t place)
{
    tables->places[key % KNOWN_PLACES].place = place;
    tables->places[key % KNOWN_PLACES].check = key ^ place;
}

uint64_t python_place_of(struct python_reader *reader, const struct python_frame *frame)
{
    const struct python_layout *layout = cpython.layout;
    int64_t offset;
    reader->has_failed = false;
    if (member(reader, frame->code, OBJECT_TYPE) != cpython.code_type ||
        !find_offset(reader, frame, &offset))
        return reader->credit ? 0 : PLACE_UNKNOWN;
    struct code code = {
        .name = python_read(reader, frame->code + layout->code.name),
        .file = python_read(reader, frame->code + layout->code.file),
        .line_table = python_read(reader, frame->code + layout->code.line_table),
        .first_line = (int32_t)python_read(reader, frame->code + layout->code.first_line),
    };
    code.qualified_name = layout->code.qualified_name
                              ? python_read(reader, frame->code + layout->code.qualified_name)
                              : code.name;
    uint64_t key = hash_add(frame->code + (uint32_t)code.first_line, (uint64_t)offset);
    key = hash_add(hash_add(key + code.file, code.line_table) + code.qualified_name,
                   member(reader, code.name, TEXT_HASH));

    struct tables *tables = tables_of_process();
    if (!tables || reader->has_failed)
        return PLACE_UNKNOWN;
    uint64_t place = recall(tables, key);
    if (place)
        return place;
    place = find_place(tables, reader, code, offset);
    if (!reader->has_failed)
        remember(tables, key, place);
    return place;
}

uint64_t python_recent_place_of(struct python_reader *reader, const struct python_frame *frame,
                                uint64_t period)
{
    struct tables *tables = tables_of_process();
    uint64_t key = hash_add(hash_add(period, frame->code), frame->instruction);
    uint64_t place = tables ? recall(tables, key) : PLACE_UNKNOWN;
    if (!place && (place = python_place_of(reader, frame)) != PLACE_UNKNOWN)
        remember(tables, key, place);
    return place;
}

void python_places_after_fork(void)
{
    if (shared_tables)
        memory_unmap(atomic_exchange(&shared_tables, NULL), sizeof(struct tables));
}
