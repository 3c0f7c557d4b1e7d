/* The TACHO_* variables, read once. */
#ifndef TACHO_ENVIRONMENT_SETTINGS_H
#define TACHO_ENVIRONMENT_SETTINGS_H

#include "shared/record.h"

#include <stdbool.h>

struct settings {
    char *const *environment;
    const char *events, *symbols, *papi_library; /* NULL if unset */
    uint32_t interval_us;
    bool interval_was_given, is_under_valgrind;
    bool forgoes_counters;
    enum flops_mode flops;
    unsigned record_mode;
};

extern struct settings settings;

/* The last part of the path that this program was started by. */
const char *settings_program_name(void);

/* False if this program is not to be profiled. A bad value leaves the default. */
bool settings_read(void);

void settings_note_bad_values(void);

#endif
