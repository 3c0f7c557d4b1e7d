#include "isa/x86_64/dry_run/shadow.h"

#include "base/memory.h"

size_t shadow_bytes(struct shadow *shadow, uintptr_t address, size_t wanted, const uint8_t **bytes)
{
    enum { BEFORE = 64 }; /* for a loop's head, and for data that is read backward */
    struct shadow_piece *piece = shadow->pieces, *end = piece + shadow->piece_count;
    while (piece < end && address - piece->start > SHADOW_PIECE_BYTES - wanted)
        piece++;
    if (piece == shadow->pieces + SHADOW_PIECES)
        return 0;
    if (piece == end) {
        shadow->piece_count++;
        piece->start = address - (address % SMALL_PAGE < BEFORE ? address % SMALL_PAGE : BEFORE);
        piece->size = memory_copy_by_kernel(piece->bytes, piece->start, SHADOW_PIECE_BYTES);
    }
    *bytes = piece->bytes + (address - piece->start);
    return piece->size > address - piece->start ? piece->size - (address - piece->start) : 0;
}

struct value shadow_load(struct shadow *shadow, uintptr_t address, unsigned bytes)
{
    struct value value = { 0, false };
    const uint8_t *from;
    for (unsigned age = 1; age <= shadow->store_count && age <= SHADOW_STORES; age++) {
        const struct shadow_store *store =
            &shadow->stores[(shadow->store_count - age) % SHADOW_STORES];
        if (address < store->address + store->bytes && store->address < address + bytes)
            return store->address == address && bytes <= store->bytes ? store->value : value;
    }
    value.is_known =
        bytes <= sizeof value.bits && shadow_bytes(shadow, address, bytes, &from) >= bytes;
    while (value.is_known && bytes--)
        value.bits = value.bits << 8 | from[bytes];
    return value;
}

void shadow_store(struct shadow *shadow, uintptr_t address, unsigned bytes, struct value value)
{
    shadow->stores[shadow->store_count++ % SHADOW_STORES] =
        (struct shadow_store){ address, bytes, value };
}
