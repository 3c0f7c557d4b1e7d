/* Finds where the indirect jumps of a compiled function can lead.
 *
 * Any address of data that the function takes may be a table, of distances or of addresses. We read
 * it for as long as its entries are starts of the function's instructions. A wrong guess can
 * therefore only split a block that needed no splitting. */
#ifndef TACHO_ISA_JUMP_TABLES_H
#define TACHO_ISA_JUMP_TABLES_H

#include "base/span.h"

/* The function must hold no patch of ours yet. Nothing is visited if it has data among its code. */
void jump_tables_each_target(struct span function, void (*visit)(void *context, uintptr_t target),
                             void *context);

#endif
