#include "hook/patterns.h"

#include "abi/ascii.h"
#include "abi/environment.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/toolbox.h"
#include "store/store.h"

#include <string.h>

enum { MAX_EXTRA_REFUSALS = 32 };

struct pattern {
    const char *text;
    bool is_exact, hooked, refused, aliased, has_similar;
};

static struct pattern patterns[MAX_SYMBOL_PATTERNS];
static int count;
static unsigned extra_refusals;

bool patterns_set(const char *list)
{
    /* A copy: a program may write over its environment. */
    char *copy = list ? memory_map(strlen(list) + 1) : NULL;
    const char *item;

    for (size_t length; copy && (length = list_next(&list, &item)); copy += length + 1) {
        if (count == MAX_SYMBOL_PATTERNS) {
            store_note(NOTE_BAD_SETTING, 0, ENV_SYMBOLS, "at most 256 names or globs");
            break;
        }
        text_append(copy, length + 1, item);
        patterns[count] = (struct pattern){ .text = copy, .is_exact = !strpbrk(copy, "*?[") };
        store_note(NOTE_SYMBOL_WANTED, count++, copy, NULL);
    }
    return count;
}

int patterns_match(const char *name, int after)
{
    for (int i = after + 1; i < count; i++)
        if (patterns[i].is_exact ? !strcmp(patterns[i].text, name)
                                 : toolbox_glob_matches(patterns[i].text, name))
            return i;
    return NO_PATTERN;
}

bool pattern_is_exact(int pattern)
{
    return pattern != NO_PATTERN && patterns[pattern].is_exact;
}

static bool first_time(bool *flag)
{
    bool first = !*flag;
    *flag = true;
    return first;
}

void pattern_note_hooked(int pattern)
{
    if (first_time(&patterns[pattern].hooked))
        store_note(NOTE_SYMBOL_HOOKED, pattern, NULL, NULL);
}

void pattern_note_refused(int pattern, const char *name, const char *reason)
{
    if ((pattern != NO_PATTERN && first_time(&patterns[pattern].refused)) ||
        (!pattern_is_exact(pattern) && extra_refusals++ < MAX_EXTRA_REFUSALS))
        store_note(NOTE_SYMBOL_REFUSED, pattern, name, reason);
}

void pattern_note_alias(int pattern, const char *region)
{
    if (first_time(&patterns[pattern].aliased))
        store_note(NOTE_SYMBOL_ALIAS, pattern, NULL, region);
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

void patterns_note_if_similar(const char *name)
{
    for (int i = 0; i < count; i++)
        if (patterns[i].is_exact && !patterns[i].hooked && is_similar(patterns[i].text, name) &&
            first_time(&patterns[i].has_similar))
            store_note(NOTE_SYMBOL_SIMILAR, i, NULL, name);
}
