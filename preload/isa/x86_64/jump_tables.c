#include "isa/jump_tables.h"

#include "base/bitmap.h"
#include "isa/x86_64/instruction.h"

enum { MAX_TABLES = 512, MAX_ENTRIES = 4096, SCALE_BY_8 = 3, NO_BASE = 5 };

struct search {
    struct bitmap starts;
    void (*visit)(void *context, uintptr_t target);
    void *context;
    unsigned table_count;
    uintptr_t tables[MAX_TABLES];
};

/* Code that is not position-independent has the table's address in the jump itself. */
static uintptr_t table_of(const struct instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = zydis_of(instruction);
    if (decoded->mnemonic == ZYDIS_MNEMONIC_LEA && instruction->has_relative_operand)
        return instruction->operand;
    bool is_indexed = decoded->attributes & ZYDIS_ATTRIB_HAS_SIB && decoded->raw.modrm.mod == 0 &&
                      decoded->raw.sib.base == NO_BASE && decoded->raw.sib.scale == SCALE_BY_8;
    bool loads = decoded->mnemonic == ZYDIS_MNEMONIC_JMP || decoded->mnemonic == ZYDIS_MNEMONIC_MOV;
    return is_indexed && loads ? (uintptr_t)decoded->raw.disp.value : 0;
}

/* False unless the function is instructions from end to end. */
static bool sweep(struct search *search)
{
    struct span function = search->starts.span;
    struct instruction instruction;
    for (uintptr_t at = function.start; at < function.end; at = instruction.next) {
        if (!instruction_decode(at, function.end, &instruction) ||
            instruction_is(&instruction, ZYDIS_MNEMONIC_INT3))
            return false;
        bitmap_set(&search->starts, at);
        uintptr_t table = table_of(&instruction);
        if (span_has(function, table) && table != function.start)
            return false;
        if (table && search->table_count < MAX_TABLES)
            search->tables[search->table_count++] = table;
    }
    return true;
}

/* Some cases may lie in the function's cold part, so a few entries may lead elsewhere. */
static void read_table(const struct search *search, uintptr_t table, size_t entry_bytes)
{
    enum { MAX_MISSES = 8 };
    unsigned misses = 0;
    for (uintptr_t at = table;
         at % entry_bytes == 0 && at < table + MAX_ENTRIES * entry_bytes && misses < MAX_MISSES;
         at += entry_bytes) {
        if ((at == table || at % SMALL_PAGE == 0) && !memory_is_readable(at))
            return;
        uintptr_t target = entry_bytes == sizeof(int32_t)
                               ? table + (uintptr_t)(intptr_t) * (const int32_t *)at
                               : *(const uintptr_t *)at;
        if (bitmap_has(&search->starts, target))
            search->visit(search->context, target);
        else if (span_has(search->starts.span, target))
            return;
        misses = bitmap_has(&search->starts, target) ? 0 : misses + 1;
    }
}

void jump_tables_each_target(struct span function, void (*visit)(void *context, uintptr_t target),
                             void *context)
{
    struct search search = { .visit = visit, .context = context };
    if (bitmap_create(&search.starts, function) && sweep(&search))
        for (unsigned i = 0; i < search.table_count; i++) {
            read_table(&search, search.tables[i], sizeof(int32_t));
            read_table(&search, search.tables[i], sizeof(uintptr_t));
        }
    bitmap_free(&search.starts);
}
