/* The --format option of the commands that have only these two formats. */
#ifndef TACHO_CLI_TABLE_OR_JSON_H
#define TACHO_CLI_TABLE_OR_JSON_H

#include "cli/usage.h"

/* It refuses any other name. */
static inline bool format_is_json(const char *name)
{
    static const char *const names[] = { "table", "json" };
    return usage_choose("format", name, names, sizeof *names, 2) == 1;
}

#endif
