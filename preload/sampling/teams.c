#include "sampling/teams.h"

#include "shared/hash.h"

/* An entry holds a node, and above that the top of its key. */
enum { ENTRIES = 2048 };

static _Atomic uint64_t entries[ENTRIES];
static _Atomic bool has_entries;

static uint64_t key_of(const struct thread *master, uint64_t body)
{
    return hash_add((uintptr_t)master, body);
}

void teams_note(const struct thread *master, uint64_t body, uint32_t node)
{
    uint64_t key = key_of(master, body);
    has_entries = true;
    entries[key % ENTRIES] = key >> 32 << 32 | node;
}

uint32_t teams_find(const struct thread *master, uint64_t body)
{
    uint64_t key = key_of(master, body), entry = entries[key % ENTRIES];
    return entry >> 32 == key >> 32 ? (uint32_t)entry : 0;
}

void teams_after_fork(void)
{
    for (unsigned i = 0; has_entries && i < ENTRIES; i++)
        entries[i] = 0;
    has_entries = false;
}
