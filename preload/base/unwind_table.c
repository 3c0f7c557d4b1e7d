#include "base/unwind_table.h"

#include "base/search.h"
#include "base/text.h"

/* .eh_frame_hdr as every linker writes it; any other encoding is taken for no table. */
struct index {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t start, description;
    } table[];
};

struct __attribute__((packed)) description {
    uint32_t length;
    uint32_t back_to_common; /* from itself */
    int32_t start;           /* relative to itself */
    uint32_t size;
    uint8_t extra_bytes; /* the only extra is the next field */
    int32_t exception_table;
};

/* What the descriptions of functions with landing pads share, as GCC and Clang write it. */
struct __attribute__((packed)) common_part {
    uint32_t length, id;
    uint8_t version;
    char fields[sizeof "zPLR"];
    uint8_t code_unit, data_unit, return_register, extra_bytes;
    uint8_t personality_encoding;
    int32_t personality;
    uint8_t exception_table_encoding;
};

enum { ULEB128 = 0x01, UDATA4 = 0x03, PCREL_SDATA4 = 0x1b, DATAREL_SDATA4 = 0x3b, OMITTED = 0xff };
enum { COMMON_EXTRA_BYTES = 7 };

static uintptr_t function_start(const void *table, unsigned entry)
{
    const struct index *index = table;
    return (uintptr_t)index + (uintptr_t)(intptr_t)index->table[entry].start;
}

static uintptr_t relative_field(const struct description *entry, size_t offset, int32_t value)
{
    return (uintptr_t)entry + offset + (uintptr_t)(intptr_t)value;
}

static struct span code_of(const struct description *entry)
{
    uintptr_t start = relative_field(entry, offsetof(struct description, start), entry->start);
    return (struct span){ start, start + entry->size };
}

static const struct description *description_in(const struct index *index, uintptr_t address)
{
    if (!index || !memory_is_readable((uintptr_t)index) || index->version != 1 ||
        index->frames_encoding != PCREL_SDATA4 || index->count_encoding != UDATA4 ||
        index->table_encoding != DATAREL_SDATA4)
        return NULL;

    unsigned before = count_up_to(address, index, index->count, function_start);
    if (!before)
        return NULL;
    const struct description *entry =
        (const void *)((const char *)index + index->table[before - 1].description);
    bool agrees = memory_is_readable((uintptr_t)entry) &&
                  code_of(entry).start == function_start(index, before - 1);
    return agrees && span_has(code_of(entry), address) ? entry : NULL;
}

static const struct description *description_at(const struct module *module, uintptr_t address)
{
    return description_in((const void *)module_segment(module, PT_GNU_EH_FRAME).start, address);
}

static const void *common_part_of(const struct description *entry)
{
    return (const char *)entry + sizeof entry->length - entry->back_to_common;
}

struct unwind_entry_place unwind_table_entry_at(const void *index, uintptr_t address)
{
    const struct description *entry = description_in(index, address);
    return entry ? (struct unwind_entry_place){ code_of(entry).start, (const void *)entry,
                                                common_part_of(entry) }
                 : (struct unwind_entry_place){ 0 };
}

struct span unwind_table_function_at(const struct module *module, uintptr_t address)
{
    const struct description *entry = description_at(module, address);
    return entry ? code_of(entry) : (struct span){ 0, 0 };
}

static const uint8_t *exception_table_of(const struct module *module,
                                         const struct description *entry)
{
    const struct common_part *common = common_part_of(entry);
    if (!text_is(common->fields, "zPLR") || common->extra_bytes != COMMON_EXTRA_BYTES)
        return NULL;
    if (common->exception_table_encoding == UDATA4)
        return (const uint8_t *)(module->bias + (uint32_t)entry->exception_table);
    if (common->exception_table_encoding != PCREL_SDATA4)
        return NULL;
    return (const uint8_t *)relative_field(entry, offsetof(struct description, exception_table),
                                           entry->exception_table);
}

uintptr_t unwind_read_number(const uint8_t **at, bool is_signed)
{
    uintptr_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = *(*at)++;
        value |= (uintptr_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINTPTR_MAX << shift : value;
}

bool unwind_table_each_landing_pad(const struct module *module, uintptr_t address,
                                   bool (*visit)(uintptr_t pad, void *context), void *context)
{
    const struct description *entry = description_at(module, address);
    if (!entry || !entry->extra_bytes)
        return true;
    /* It begins with a base for the pads, which is left out, and the place of a table of types. */
    const uint8_t *at = entry->exception_table ? exception_table_of(module, entry) : NULL;
    if (!at || *at++ != OMITTED)
        return !entry->exception_table;
    if (*at++ != OMITTED)
        unwind_read_number(&at, false);
    if (*at++ != ULEB128)
        return false;

    size_t bytes = unwind_read_number(&at, false);
    for (const uint8_t *end = at + bytes; at < end;) {
        enum { START, LENGTH, PAD, ACTION, FIELDS };
        uintptr_t site[FIELDS];
        for (int field = START; field < FIELDS; field++)
            site[field] = unwind_read_number(&at, false);
        if (site[PAD] && !visit(code_of(entry).start + site[PAD], context))
            return false;
    }
    return true;
}
