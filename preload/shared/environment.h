/* The variables that steer libtacho.so, and the grammar of their values. */
#ifndef TACHO_SHARED_ENVIRONMENT_H
#define TACHO_SHARED_ENVIRONMENT_H

#include "shared/vocabulary.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ENV_OUTPUT "TACHO_OUTPUT"
#define ENV_EVENTS "TACHO_EVENTS"
#define ENV_SYMBOLS "TACHO_SYMBOLS"
#define ENV_INTERVAL "TACHO_INTERVAL"
#define ENV_FLOPS "TACHO_FLOPS"
#define ENV_EXCLUDE "TACHO_EXCLUDE"
#define ENV_DEBUG "TACHO_DEBUG"
#define ENV_DEBUG_FILES "TACHO_DEBUG_FILES"
#define ENV_DISABLE "TACHO_DISABLE"
#define ENV_PAPI_LIBRARY "TACHO_PAPI_LIBRARY"
#define ENV_MODE "TACHO_MODE"
#define ENV_SCRATCH "TACHO_SCRATCH"
#define ENV_RUN "TACHO_RUN"
#define ENV_CHOSEN "TACHO_CHOSEN"
#define ENV_SECCOMP_SEEN "TACHO_SECCOMP_SEEN"

#define INTERVAL_GRAMMAR "milliseconds from 1 to 60000, or 0 for no sampling"
#define FLOPS_GRAMMAR "auto, light, counters, blas, code or off"
#define MODE_GRAMMAR "octal permissions that let the owner read and write, such as 640"

enum {
    DEFAULT_INTERVAL_US = 16000, /* a sample can cost 60 us in a virtual machine: 0.4% of this */
    CODE_INTERVAL_US = 4000,     /* code goes uncounted until a sample finds it */
    DEFAULT_RECORD_MODE = 0600,
    MAX_SYMBOL_PATTERNS = 256,
    MAX_EXTRA_EVENTS = 12,
    MAX_EVENT_LENGTH = 100,
};

extern const char *const flops_mode_names[FLOPS_MODES];

/* Like getenv on the given environment, except that an empty value is NULL. */
const char *environment_get(char *const *environment, const char *name);

/* Finds the next item of a list split by commas or spaces. Returns its length, 0 at the end,
 * and moves *cursor past it. A NULL list is empty. */
size_t list_next(const char **cursor, const char **item);

/* Each ignores letter case and surrounding spaces, and leaves its result alone on failure. */
bool parse_interval(const char *text, uint32_t *microseconds);
bool parse_flops_mode(const char *text, enum flops_mode *mode);
bool parse_record_mode(const char *text, unsigned *mode);
bool parse_switch(const char *text);

/* Rewrites an event name in the letter case that PAPI and libpfm print. */
void normalise_event_name(char *name);

#endif
