#include "hook/module.h"

#include "base/syscall.h"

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
