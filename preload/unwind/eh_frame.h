/* Finds a function's entry in .eh_frame, which stripping leaves in place. The entry, its FDE, gives
 * the function's bounds, its landing pads and its CFI. What FDEs share is in a CIE. */
#ifndef TACHO_UNWIND_EH_FRAME_H
#define TACHO_UNWIND_EH_FRAME_H

#include "loader/module.h"

/* The function that holds the address, or an empty span, as for much hand-written assembly. */
struct span eh_frame_function_at(const struct module *module, uintptr_t address);

struct eh_frame_entry {
    struct span function;
    const uint8_t *fde, *cie;
};

/* `header` is a module's .eh_frame_hdr, or NULL. All is 0 if no FDE covers the address. */
struct eh_frame_entry eh_frame_entry_at(const void *header, uintptr_t address);

/* Reads a number, and steps past it. */
uintptr_t read_leb128(const uint8_t **at, bool is_signed);

/* Visits each place at which an exception can resume in the function that holds the address, until
 * a visit returns false. False then, and if they are listed in a form that is not read here. */
bool eh_frame_each_landing_pad(const struct module *module, uintptr_t address,
                               bool (*visit)(uintptr_t pad, void *context), void *context);

#endif
