#include "loader/managed_runtime.h"

#include "base/startup.h"
#include "base/text.h"

enum { MARK_ALIGNMENT = 16, SEARCHED_BYTES = 8 << 20 };

static const struct {
    const char *file, *name;
} runtimes[] = {
    { "libjvm.so", "Java" },  { "libj9", "Java" },         { "libjsig.so", "Java" },
    { "libnode.so", "node" }, { "libcoreclr.so", ".NET" }, { "libmono", ".NET" },
};

/* Go's mark is the one that `go version FILE` looks for. Notes and symbols can be left out of a
 * build; this cannot. Go's linker puts it first in the data, and the system's near the end. */
static bool has_mark(uintptr_t start, uintptr_t end)
{
    bool readable = false;
    start = round_up(start, MARK_ALIGNMENT);
    for (uintptr_t at = start; at + MARK_ALIGNMENT <= end; at += MARK_ALIGNMENT) {
        if (at == start || at % SMALL_PAGE == 0)
            readable = memory_is_readable(at);
        if (readable && text_begins_with((const char *)at, "\xff Go buildinf:"))
            return true;
    }
    return false;
}

static bool is_go_data(struct span data)
{
    uintptr_t head_end = span_around(data, data.start, 0, SEARCHED_BYTES).end;
    return has_mark(data.start, head_end) ||
           (head_end < data.end && has_mark(data.end - SEARCHED_BYTES, data.end));
}

bool go_runtime_in(const struct module *module)
{
    for (unsigned i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        uintptr_t start = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W &&
            is_go_data((struct span){ start, start + segment->p_filesz }))
            return true;
    }
    return false;
}

static const char *name_of(const struct module *module)
{
    const char *file = text_last_part(module->is_program ? startup_arguments()[0] : module->path);
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++)
        if (text_begins_with(file, runtimes[i].file))
            return runtimes[i].name;
    if (text_is(file, "node") || text_is(file, "nodejs"))
        return "node";
    return go_runtime_in(module) ? "Go" : NULL;
}

const char *managed_runtime_name(uintptr_t handler)
{
    static uintptr_t known_handler;
    static const char *name;
    struct module module;

    if (!name && handler != known_handler && module_containing(handler, &module))
        name = name_of(&module);
    known_handler = handler;
    return name;
}
