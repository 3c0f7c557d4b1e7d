/* The function symbols of a program or library on this machine, for naming addresses. */
#ifndef TACHO_READ_FUNCTION_TABLE_H
#define TACHO_READ_FUNCTION_TABLE_H

#include "util/list.h"

#include <stdint.h>

struct function {
    uint64_t start, size;
    char *name;
};

struct function_table {
    LIST(struct function) functions;
};

/* Empty if the file is gone, or no longer ends in memory at loaded_end as it did in the run. */
void function_table_load(struct function_table *table, const char *path, uint64_t loaded_end);

const struct function *function_table_find(const struct function_table *table, uint64_t address);
void function_table_free(struct function_table *table);

#endif
