#include "python/line_table.h"

struct cursor {
    struct python_reader *reader;
    struct span rest;
};

static bool has_more(const struct cursor *cursor)
{
    return cursor->rest.start < cursor->rest.end && !cursor->reader->has_failed;
}

static uint8_t next_byte(struct cursor *cursor)
{
    return has_more(cursor) ? (uint8_t)python_read(cursor->reader, cursor->rest.start++) : 0;
}

/* Pairs of a step in the bytecode and a step in the lines. In 3.9 the new line begins after that
 * step, and in 3.10 before it. */
static uint32_t find_in_pairs(struct cursor *cursor, unsigned minor, int64_t offset)
{
    enum { NO_LINE = -128 };
    uint32_t line = 0;
    for (int64_t reached = 0; reached <= offset && has_more(cursor);) {
        reached += next_byte(cursor);
        int step = (next_byte(cursor) ^ 0x80) - 0x80;
        if (minor == 9 ? reached <= offset : step != NO_LINE)
            line += (uint32_t)step;
    }
    return line;
}

/* Six bits in each byte, the lowest first, and the sign in the lowest of all. */
static uint32_t next_signed(struct cursor *cursor)
{
    enum { BITS = 6, MORE = 1 << BITS };
    uint32_t value = 0;
    for (uint32_t shift = 0, byte = MORE; byte & MORE && shift < 32; shift += BITS) {
        byte = next_byte(cursor);
        value |= (byte & (MORE - 1)) << shift;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* From 3.11 on. Only an entry's first byte has the top bit, and it holds the entry's form and how
 * many words of bytecode it covers. The columns that follow are passed over. */
static uint32_t find_in_locations(struct cursor *cursor, int64_t offset)
{
    enum { STARTS_ENTRY = 0x80, ONE_LINE_FORMS = 10, NO_COLUMN_FORM = 13, LONG_FORM = 14 };
    uint32_t line = 0;
    for (int64_t reached = 0; reached <= offset && has_more(cursor);) {
        unsigned first = next_byte(cursor), form = first >> 3 & 15;
        if (!(first & STARTS_ENTRY))
            continue;
        reached += 2 * (int64_t)((first & 7) + 1);
        if (form == NO_COLUMN_FORM || form == LONG_FORM)
            line += next_signed(cursor);
        else if (form >= ONE_LINE_FORMS && form < NO_COLUMN_FORM)
            line += form - ONE_LINE_FORMS;
    }
    return line;
}

int32_t line_table_find(struct python_reader *reader, unsigned minor, struct span table,
                        int64_t offset)
{
    struct cursor cursor = { reader, table };
    return (int32_t)(minor <= 10 ? find_in_pairs(&cursor, minor, offset)
                                 : find_in_locations(&cursor, offset));
}
