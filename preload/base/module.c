#include "base/module.h"

#include "base/syscall.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/mman.h>

static struct span span_of(const struct module *module, const ElfW(Phdr) * segment)
{
    uintptr_t start = module->bias + segment->p_vaddr;
    return (struct span){ start, start + segment->p_memsz };
}

static bool is_code(const ElfW(Phdr) * segment)
{
    return segment->p_type == PT_LOAD && segment->p_flags & PF_X && segment->p_flags & PF_R;
}

bool module_containing(uintptr_t address, struct module *module)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found))
        return false;
    const struct link_map *map = found.dlfo_link_map;
    /* A program whose segments are not contiguous is found one segment at a time. */
    if (!map->l_name[0]) {
        *module = (struct module){ "", map->l_addr, (const ElfW(Phdr) *)getauxval(AT_PHDR),
                                   (unsigned)getauxval(AT_PHNUM), true };
        return true;
    }
    const ElfW(Ehdr) *file = found.dlfo_map_start;
    if (!memory_holds((uintptr_t)file, ELFMAG0 | ELFMAG1 << 8 | ELFMAG2 << 16 | ELFMAG3 << 24) ||
        file->e_phoff + file->e_phnum * sizeof(ElfW(Phdr)) > SMALL_PAGE)
        return false;
    *module = (struct module){ map->l_name, map->l_addr,
                               (const ElfW(Phdr) *)((uintptr_t)file + file->e_phoff), file->e_phnum,
                               false };
    return true;
}

struct span module_segment(const struct module *module, uint32_t type)
{
    for (unsigned i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_type == type)
            return span_of(module, &module->segments[i]);
    return (struct span){ 0, 0 };
}

uintptr_t module_dynamic_entry(const ElfW(Dyn) * table, ElfW(Sxword) tag)
{
    for (; table && table->d_tag != DT_NULL; table++)
        if (table->d_tag == tag)
            return table->d_un.d_val;
    return 0;
}

struct span module_extent(const struct module *module)
{
    struct span extent = { UINTPTR_MAX, 0 };
    for (unsigned i = 0; i < module->segment_count; i++) {
        struct span part = span_of(module, &module->segments[i]);
        if (module->segments[i].p_type != PT_LOAD)
            continue;
        extent.start = part.start < extent.start ? part.start : extent.start;
        extent.end = part.end > extent.end ? part.end : extent.end;
    }
    return extent;
}

struct span module_code_at(const struct module *module, uintptr_t address)
{
    for (unsigned i = 0; i < module->segment_count; i++) {
        struct span part = span_of(module, &module->segments[i]);
        if (is_code(&module->segments[i]) && span_has(part, address))
            return part;
    }
    return (struct span){ 0, 0 };
}

bool module_set_writable(const struct module *module, bool writable)
{
    bool done = true;
    for (unsigned i = 0; i < module->segment_count; i++) {
        struct span part = span_of(module, &module->segments[i]);
        uintptr_t page = part.start & -SMALL_PAGE;
        if (is_code(&module->segments[i]) && !(module->segments[i].p_flags & PF_W))
            done &= !sys_call(SYS_mprotect, page, part.end - page,
                              PROT_READ | PROT_EXEC | (writable ? PROT_WRITE : 0));
    }
    return done;
}
