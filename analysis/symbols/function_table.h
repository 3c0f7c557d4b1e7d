/* The functions of a program, a library or a process's generated code, for naming addresses. */
#ifndef TACHO_SYMBOLS_FUNCTION_TABLE_H
#define TACHO_SYMBOLS_FUNCTION_TABLE_H

#include "symbols/saved_names.h"

struct function_table;

/* If the file is gone or is no longer the one that ran, the table has only the saved names. The
 * functions that it finds are added to those, and belong to them. */
struct function_table *function_table_open(const struct code_origin *origin,
                                           struct saved_names *names);
void function_table_close(struct function_table *table);

/* Takes in the code that later records have counted. False if it has no file, and must be opened
 * anew to get those records' symbols. */
bool function_table_renew(struct function_table *table);

/* Whether the file at that path is not the one that ran. */
bool function_table_is_outdated(const struct function_table *table);

/* Whether it lies where a package manager installs, or is generated: the user did not build it. */
bool function_table_is_packaged(const struct function_table *table);

/* The address is as in the file, or as in the process for generated code. The result is never NULL,
 * and is the same pointer for every address of a function. Code that neither a symbol nor the
 * unwind table covers comes in pieces of 1 KB, or as one piece if it is generated. Lost code comes
 * by the address, unless it was counted. */
const struct function *function_table_find(struct function_table *table, uint64_t address);

/* Fills in its compiler, and where it is defined; for a piece, where the whole is, if that has code
 * of its own. It reads debug information, which is slow, so ask only about those that are shown. */
void function_table_locate(struct function_table *table, const struct function *function);

/* The lines and inlined functions of an address, and what it calls; or NULL. That is slow too. */
const struct source_place *function_table_place(struct function_table *table, uint64_t address);

/* The same without what it calls. */
const struct source_place *function_table_lines(struct function_table *table, uint64_t address);

/* All its bytes, which belong to the saved names; or NULL if they are lost, or too many. */
const uint8_t *function_table_code(struct function_table *table, const struct function *function);

/* When its file was written; if that was never seen, when the file ran. */
double function_table_built_unix_s(const struct function_table *table);

#endif
