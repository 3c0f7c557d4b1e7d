/* The FLOPs that a block really does, where masks leave lanes idle or AMX tiles are not full. A
 * sample's registers hold the masks and the shapes of the tiles at that moment. */
#ifndef TACHO_ARCH_X86_64_ACTIVE_LANES_H
#define TACHO_ARCH_X86_64_ACTIVE_LANES_H

#include "arch/x86_64/blocks.h"

#include <ucontext.h>

enum { MASK_REGISTERS = 8 };

struct lane_state {
    uint64_t masks[MASK_REGISTERS];
    struct tile_config { /* as ldtilecfg reads it */
        uint8_t palette_and_reserved[16];
        uint16_t row_bytes[16];
        uint8_t rows[16];
    } tiles;
};

struct lane_state lane_state_of(const ucontext_t *context);

struct active_work {
    int32_t work[WORK_MEASURES]; /* only the FLOPs */
    bool is_known; /* else some masks change on the way, and those count as if all lanes ran */
};

/* For one run of a copied block, in which a thread with that state is at this address of the
 * original. Only arithmetic of these kinds is counted. */
struct active_work active_work_of(const struct block *block, uintptr_t address,
                                  const struct lane_state *state, unsigned kinds);

#endif
