#include "unwind/rules.h"

#include "cpu/branches.h"
#include "shared/hash.h"

enum { CACHED_RULES = 1024, RULE_WORDS = sizeof(struct rule) / sizeof(uint64_t) };

union rule_words {
    struct rule rule;
    uint64_t at[RULE_WORDS];
};

/* The check is a hash of the key and the words. An entry that two threads have written at once, or
 * that one is still writing, fails it as another key's does. */
static struct __attribute__((aligned(64))) entry {
    uint64_t check, words[RULE_WORDS];
} cache[CACHED_RULES];

static uint64_t check_of(uint64_t key, const union rule_words *words)
{
    for (size_t i = 0; i < RULE_WORDS; i++)
        key = hash_add(key, words->at[i]);
    return key;
}

/* makecontext makes its function return to the start of another. */
static bool begins_context(const struct code_module *module, uintptr_t return_address)
{
    return eh_frame_entry_at(module->eh_frame, return_address).function.start == return_address &&
           !branch_returns_to(return_address);
}

static struct rule work_out(const struct code_module *module, uintptr_t pc, bool is_caller)
{
    struct eh_frame_entry entry = eh_frame_entry_at(module->eh_frame, pc);
    struct rule rule = { RULE_CFI, entry.function.start, .row.cfa.base = CFI_UNKNOWN };
    bool has_row = entry.fde && cfi_row_at(entry, pc, &rule.row);

    if (!has_row && branch_ends_signal(pc))
        rule.kind = RULE_SIGNAL;
    else if (is_caller && pc + 1 >= entry.function.end && begins_context(module, pc + 1))
        rule = (struct rule){ RULE_OUTERMOST, .function = pc + 1 };
    else if (has_row && rule.row.return_address.base == CFI_UNDEFINED)
        rule.kind = RULE_OUTERMOST;
    else if (!has_row || rule.row.cfa.base < CFI_AT_REGISTER)
        rule.kind = is_caller && !branch_returns_to(pc + 1) ? RULE_NO_CALL : RULE_NO_TABLE;
    return rule;
}

/* A failure is not kept, since code may yet be generated there. */
struct rule rule_at(const struct code_module *module, uintptr_t pc, bool is_caller)
{
    uint64_t key = hash_add(module->key, pc << 1 | is_caller);
    struct entry *entry = &cache[key % CACHED_RULES];
    union rule_words words;

    for (size_t i = 0; i < RULE_WORDS; i++)
        words.at[i] = __atomic_load_n(&entry->words[i], __ATOMIC_RELAXED);
    if (__atomic_load_n(&entry->check, __ATOMIC_RELAXED) == check_of(key, &words))
        return words.rule;
    words.rule = work_out(module, pc, is_caller);
    if (words.rule.kind == RULE_NO_CALL)
        return words.rule;
    for (size_t i = 0; i < RULE_WORDS; i++)
        __atomic_store_n(&entry->words[i], words.at[i], __ATOMIC_RELAXED);
    __atomic_store_n(&entry->check, check_of(key, &words), __ATOMIC_RELAXED);
    return words.rule;
}
