#include "unwind/eh_frame.h"

#include "base/search.h"
#include "base/text.h"

#include <dwarf.h>

/* .eh_frame_hdr as every linker writes it; any other encoding is taken for no table. */
struct eh_frame_hdr {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t start, fde;
    } table[];
};

struct __attribute__((packed)) fde {
    uint32_t length;
    uint32_t cie_pointer; /* back from itself */
    int32_t start;        /* relative to itself */
    uint32_t size;
    uint8_t augmentation_bytes; /* they hold only the next field */
    int32_t lsda;               /* the table of its landing pads */
};

/* The CIE of functions with landing pads, as GCC and Clang write it. */
struct __attribute__((packed)) cie {
    uint32_t length, id;
    uint8_t version;
    char augmentation[sizeof "zPLR"];
    uint8_t code_alignment, data_alignment, return_register, augmentation_bytes;
    uint8_t personality_encoding;
    int32_t personality;
    uint8_t lsda_encoding;
};

enum { PCREL_SDATA4 = DW_EH_PE_pcrel | DW_EH_PE_sdata4, CIE_AUGMENTATION_BYTES = 7 };

static uintptr_t function_start(const void *table, unsigned entry)
{
    const struct eh_frame_hdr *header = table;
    return (uintptr_t)header + (uintptr_t)(intptr_t)header->table[entry].start;
}

static uintptr_t relative_field(const struct fde *fde, size_t offset, int32_t value)
{
    return (uintptr_t)fde + offset + (uintptr_t)(intptr_t)value;
}

static struct span code_of(const struct fde *fde)
{
    uintptr_t start = relative_field(fde, offsetof(struct fde, start), fde->start);
    return (struct span){ start, start + fde->size };
}

static const struct fde *fde_in(const struct eh_frame_hdr *header, uintptr_t address)
{
    if (!header || !memory_is_readable((uintptr_t)header) || header->version != 1 ||
        header->frames_encoding != PCREL_SDATA4 || header->count_encoding != DW_EH_PE_udata4 ||
        header->table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return NULL;

    unsigned before = count_up_to(address, header, header->count, function_start);
    if (!before)
        return NULL;
    const struct fde *fde = (const void *)((const char *)header + header->table[before - 1].fde);
    bool agrees = memory_is_readable((uintptr_t)fde) &&
                  code_of(fde).start == function_start(header, before - 1);
    return agrees && span_has(code_of(fde), address) ? fde : NULL;
}

static const struct fde *fde_at(const struct module *module, uintptr_t address)
{
    return fde_in((const void *)module_segment(module, PT_GNU_EH_FRAME).start, address);
}

static const void *cie_of(const struct fde *fde)
{
    return (const char *)fde + sizeof fde->length - fde->cie_pointer;
}

struct eh_frame_entry eh_frame_entry_at(const void *header, uintptr_t address)
{
    const struct fde *fde = fde_in(header, address);
    return fde ? (struct eh_frame_entry){ code_of(fde), (const void *)fde, cie_of(fde) }
               : (struct eh_frame_entry){ .fde = NULL };
}

struct span eh_frame_function_at(const struct module *module, uintptr_t address)
{
    const struct fde *fde = fde_at(module, address);
    return fde ? code_of(fde) : (struct span){ 0, 0 };
}

static const uint8_t *lsda_of(const struct module *module, const struct fde *fde)
{
    const struct cie *cie = cie_of(fde);
    if (!text_is(cie->augmentation, "zPLR") || cie->augmentation_bytes != CIE_AUGMENTATION_BYTES)
        return NULL;
    if (cie->lsda_encoding == DW_EH_PE_udata4)
        return (const uint8_t *)(module->bias + (uint32_t)fde->lsda);
    if (cie->lsda_encoding != PCREL_SDATA4)
        return NULL;
    return (const uint8_t *)relative_field(fde, offsetof(struct fde, lsda), fde->lsda);
}

uintptr_t read_leb128(const uint8_t **at, bool is_signed)
{
    uintptr_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = *(*at)++;
        value |= (uintptr_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINTPTR_MAX << shift : value;
}

bool eh_frame_each_landing_pad(const struct module *module, uintptr_t address,
                               bool (*visit)(uintptr_t pad, void *context), void *context)
{
    const struct fde *fde = fde_at(module, address);
    if (!fde || !fde->augmentation_bytes)
        return true;
    /* It begins with a base for the pads, which is left out, and the place of a table of types. */
    const uint8_t *at = fde->lsda ? lsda_of(module, fde) : NULL;
    if (!at || *at++ != DW_EH_PE_omit)
        return !fde->lsda;
    if (*at++ != DW_EH_PE_omit)
        read_leb128(&at, false);
    if (*at++ != DW_EH_PE_uleb128)
        return false;

    size_t bytes = read_leb128(&at, false);
    for (const uint8_t *end = at + bytes; at < end;) {
        enum { START, LENGTH, PAD, ACTION, FIELDS };
        uintptr_t site[FIELDS];
        for (int field = START; field < FIELDS; field++)
            site[field] = read_leb128(&at, false);
        if (site[PAD] && !visit(code_of(fde).start + site[PAD], context))
            return false;
    }
    return true;
}
