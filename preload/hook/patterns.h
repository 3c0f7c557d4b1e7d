/* The names and globs that the user asked to hook, and what became of each. */
#ifndef TACHO_HOOK_PATTERNS_H
#define TACHO_HOOK_PATTERNS_H

#include <stdbool.h>

enum { NO_PATTERN = -1 };

/* Takes the list and notes each item in the record. Returns whether there is any. */
bool patterns_set(const char *list);

/* The first pattern after `after` that the name matches, or NO_PATTERN. Start with NO_PATTERN. */
int patterns_match(const char *name, int after);

bool pattern_is_exact(int pattern);

/* Each of these reaches the record once for a pattern; a glob's refusals do up to a limit. */
void pattern_note_hooked(int pattern);
void pattern_note_refused(int pattern, const char *name, const char *reason);
void pattern_note_alias(int pattern, const char *region);

/* Notes a name that differs from a pattern only in letter case or underscores. */
void patterns_note_if_similar(const char *name);

#endif
