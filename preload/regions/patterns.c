#include "regions/patterns.h"

#include "base/memory.h"
#include "cpu/cpu.h"
#include "loader/namespace.h"
#include "shared/ascii.h"
#include "shared/name_pattern.h"
#include "store/store.h"

#include <string.h>

enum { MAX_EXTRA_REFUSALS = 32 };

struct pattern {
    struct name_pattern name;
    bool hooked, refused, aliased, is_split, has_similar;
};

static struct pattern *patterns;
static int count;
static unsigned extra_refusals;
static struct symbol_forms *forms;

struct naming {
    struct symbol_stem stem;
    char *name;
    size_t size;
};

static void write_name(void *argument)
{
    const struct naming *naming = argument;
    source_name_write(naming->stem, naming->name, naming->size);
}

/* The demangler can need more stack than the work stack has, so it gets one that grows. */
static void write_source_name(struct symbol_stem stem, char *name, size_t size)
{
    static char *stack;
    static size_t stack_bytes;
    if (!symbol_is_mangled(stem)) {
        source_name_write(stem, name, size);
        return;
    }
    size_t needed = round_up(source_name_stack_bytes(stem), 2 << 20);
    if (needed > stack_bytes) {
        if (stack)
            memory_unmap(stack, stack_bytes);
        stack = memory_map(needed);
        stack_bytes = stack ? needed : 0;
    }
    name[0] = '\0';
    if (stack)
        cpu_call_isolated(stack + stack_bytes, write_name, &(struct naming){ stem, name, size });
}

const char *patterns_set(const char *list)
{
    if (!list)
        return NULL;
    /* The patterns are copies: a program may write over its environment. */
    patterns =
        memory_map(MAX_SYMBOL_PATTERNS * sizeof *patterns + name_pattern_bytes(strlen(list)));
    forms = patterns ? memory_map(sizeof *forms) : NULL;
    if (!forms)
        return MEMORY_SHORTAGE;
    forms->write_source_name = write_source_name;
    forms->glob_matches = namespace_glob_matches;

    char *storage = (char *)(patterns + MAX_SYMBOL_PATTERNS);
    const char *item;
    bool has_globs = false;
    for (size_t length; (length = name_list_next(&list, &item)); count++) {
        if (count == MAX_SYMBOL_PATTERNS) {
            store_note(NOTE_BAD_SETTING, 0, ENV_SYMBOLS, "at most 256 names or globs");
            break;
        }
        patterns[count].name = name_pattern_make(item, length, storage);
        storage += name_pattern_bytes(length);
        has_globs |= patterns[count].name.is_glob;
        store_note(NOTE_SYMBOL_WANTED, count, patterns[count].name.text, NULL);
    }
    return has_globs ? namespace_prepare_globs() : NULL;
}

bool patterns_exist(void)
{
    return count;
}

int pattern_set_next(const struct pattern_set *set, int after)
{
    for (int pattern = after + 1; pattern < count; pattern++)
        if (set->bits[pattern / 64] >> pattern % 64 & 1)
            return pattern;
    return NO_PATTERN;
}

static bool first_time(bool *flag)
{
    bool first = !*flag;
    *flag = true;
    return first;
}

/* The program is hooked first, so a library is named only if the program has no match. */
void pattern_note_hooked(int pattern, const char *library)
{
    if (first_time(&patterns[pattern].hooked))
        store_note(NOTE_SYMBOL_HOOKED, pattern, library, NULL);
}

void pattern_note_refused(int pattern, const char *name, const char *reason)
{
    if ((pattern != NO_PATTERN && first_time(&patterns[pattern].refused)) ||
        ((pattern == NO_PATTERN || patterns[pattern].name.is_glob) &&
         extra_refusals++ < MAX_EXTRA_REFUSALS))
        store_note(NOTE_SYMBOL_REFUSED, pattern, name, reason);
}

void pattern_note_alias(int pattern, const char *region)
{
    if (first_time(&patterns[pattern].aliased))
        store_note(NOTE_SYMBOL_ALIAS, pattern, NULL, region);
}

void pattern_note_split(int pattern)
{
    if (!patterns[pattern].name.is_glob && first_time(&patterns[pattern].is_split))
        store_note(NOTE_SYMBOL_SPLIT, pattern, NULL, NULL);
}

static bool is_similar(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (*a == '_')
            a++;
        while (*b == '_')
            b++;
        if (!*a || !*b || ascii_lower(*a) != ascii_lower(*b))
            return !*a && !*b;
    }
}

static void note_if_similar(const char *name)
{
    for (int i = 0; i < count; i++)
        if (!patterns[i].name.is_glob && !patterns[i].hooked &&
            is_similar(patterns[i].name.text, name) && first_time(&patterns[i].has_similar))
            store_note(NOTE_SYMBOL_SIMILAR, i, NULL, name);
}

struct pattern_matches patterns_match(const char *symbol)
{
    struct pattern_matches matches = { 0 };
    if (!count)
        return matches;
    symbol_forms_set(forms, symbol);
    for (int i = 0; i < count; i++) {
        enum name_match match = name_pattern_match(&patterns[i].name, forms);
        /* Unlikely paths are jumped to, within a call that is hooked already. */
        if (match == MATCH_NONE || (match != MATCH_PIECE && forms->stem.piece == PIECE_COLD))
            continue;
        matches.patterns.bits[i / 64] |= UINT64_C(1) << i % 64;
        matches.any_glob |= patterns[i].name.is_glob;
        matches.any_exact |= !patterns[i].name.is_glob;
        matches.names_piece |= match == MATCH_PIECE;
    }
    if (!matches.any_exact && !matches.any_glob && forms->stem.piece != PIECE_COLD)
        note_if_similar(forms->whole);
    return matches;
}
