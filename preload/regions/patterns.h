/* The names and globs that the user asked to hook, and what became of each. */
#ifndef TACHO_REGIONS_PATTERNS_H
#define TACHO_REGIONS_PATTERNS_H

#include "shared/environment.h"
#include "shared/source_name.h"

enum { NO_PATTERN = -1 };

struct pattern_set {
    uint64_t bits[MAX_SYMBOL_PATTERNS / 64];
};

/* The next member after `after`, or NO_PATTERN. Start with NO_PATTERN. */
int pattern_set_next(const struct pattern_set *set, int after);

/* Takes the list and notes each item in the record. Returns NULL or why none can be matched. */
const char *patterns_set(const char *list);

bool patterns_exist(void);

struct pattern_matches {
    struct pattern_set patterns;
    bool any_exact, any_glob;
    bool names_piece; /* one asks for this very piece of a function, by its suffix */
};

/* With the global lock. If none matches, it notes those that differ from the symbol only in
 * letter case or underscores. */
struct pattern_matches patterns_match(const char *symbol);

/* Each of these reaches the record once for a pattern; a glob's refusals do up to a limit. */
void pattern_note_hooked(int pattern, const char *library); /* "" for the program */
void pattern_note_refused(int pattern, const char *name, const char *reason);
void pattern_note_alias(int pattern, const char *region);
void pattern_note_split(int pattern);

#endif
