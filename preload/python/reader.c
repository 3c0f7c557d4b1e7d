#include "python/reader.h"

#include "base/memory.h"

enum { MOST_SYSTEM_CALLS = 192, WORD = sizeof(uint64_t) };

void python_reader_begin(struct python_reader *reader, enum python_access access)
{
    reader->access = access;
    reader->credit = MOST_SYSTEM_CALLS;
    reader->has_failed = false;
    reader->copies = 0;
    if (access == ACCESS_TESTED)
        __builtin_memset(reader->pages, 0, sizeof reader->pages);
}

static const uint64_t *in_copy(struct python_reader *reader, uintptr_t address)
{
    uintptr_t start = address & -(uintptr_t)READER_WINDOW_BYTES;
    for (unsigned i = 0; i < READER_WINDOWS && i < reader->copies; i++)
        if (reader->starts[i] == start)
            return &reader->windows[i][(address - start) / WORD];
    if (!reader->credit)
        return NULL;
    unsigned oldest = reader->copies++ % READER_WINDOWS;
    reader->credit--;
    reader->starts[oldest] =
        memory_copy(reader->windows[oldest], start, READER_WINDOW_BYTES) ? start : 0;
    return reader->starts[oldest] ? &reader->windows[oldest][(address - start) / WORD] : NULL;
}

static bool is_readable(struct python_reader *reader, uintptr_t address)
{
    uintptr_t page = address / SMALL_PAGE, *known = &reader->pages[page % READER_PAGES];
    if (*known != page && reader->credit) {
        reader->credit--;
        *known = memory_is_readable(address) ? page : 0;
    }
    return *known == page;
}

uint64_t python_read(struct python_reader *reader, uintptr_t address)
{
    const uint64_t *word = (const uint64_t *)(address & -(uintptr_t)WORD);
    if (address < SMALL_PAGE || (reader->access == ACCESS_TESTED && !is_readable(reader, address)))
        word = NULL;
    else if (reader->access == ACCESS_COPIED)
        word = in_copy(reader, address);
    reader->has_failed |= !word;
    return word ? __atomic_load_n(word, __ATOMIC_RELAXED) >> address % WORD * 8 : 0;
}
