/* What the next few hundred instructions of a sampled thread would do with memory and branches.
 * That is the evidence for strides, random access, sharing and mispredicted branches, which no
 * count shows. A dry run gives it, and only its pattern is kept, with none of the program's data.
 */
#ifndef TACHO_LOOKAHEAD_LOOKAHEAD_H
#define TACHO_LOOKAHEAD_LOOKAHEAD_H

#include "shared/record.h"

#include <ucontext.h>

/* From a sample. Looks take time, so after the first few dozen only some samples get one.
 * `credit` is the thread's, and 0 to begin with. If the look finds an address that tells the size
 * of the data, it sets *data_address. Where there are several stores, `turn` picks one. */
struct record_look lookahead_take(const ucontext_t *context, int *credit, unsigned turn,
                                  uintptr_t *data_address);

#endif
