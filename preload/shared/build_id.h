/* The hash that a linker puts in a file to tell it from every other build. */
#ifndef TACHO_SHARED_BUILD_ID_H
#define TACHO_SHARED_BUILD_ID_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_BUILD_ID_BYTES = 32 };

/* Records hold this. A longer ID is cut, and the bytes after a shorter one are zero. */
struct build_id {
    uint8_t bytes[MAX_BUILD_ID_BYTES];
    uint32_t length; /* 0 if there is none */
};

static inline struct build_id build_id_from(const uint8_t *bytes, size_t length)
{
    struct build_id id = { 0 };
    for (; id.length < length && id.length < MAX_BUILD_ID_BYTES; id.length++)
        id.bytes[id.length] = bytes[id.length];
    return id;
}

static inline bool build_id_is(const struct build_id *a, const struct build_id *b)
{
    bool is_equal = a->length == b->length;
    for (size_t i = 0; i < MAX_BUILD_ID_BYTES; i++)
        is_equal &= a->bytes[i] == b->bytes[i];
    return is_equal;
}

/* Searches the contents of a segment or section of notes that has this alignment. */
static inline struct build_id build_id_in_notes(const uint8_t *notes, size_t size, size_t alignment)
{
    size_t padding = alignment == sizeof(uint64_t) ? alignment - 1 : sizeof(uint32_t) - 1;
    for (size_t at = 0;
         (uintptr_t)notes % sizeof(uint32_t) == 0 && at + sizeof(Elf64_Nhdr) < size;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)(notes + at);
        const char *owner = (const char *)(note + 1);
        size_t contents = (at + sizeof *note + note->n_namesz + padding) & ~padding;
        if (contents + note->n_descsz > size)
            break;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            owner[0] == 'G' && owner[1] == 'N' && owner[2] == 'U')
            return build_id_from(notes + contents, note->n_descsz);
        at = (contents + note->n_descsz + padding) & ~padding;
    }
    return (struct build_id){ 0 };
}

#endif
