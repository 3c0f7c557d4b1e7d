#include "base/managed_runtime.h"

#include "base/go_runtime.h"
#include "base/startup.h"
#include "base/text.h"

static const struct {
    const char *file, *name;
} runtimes[] = {
    { "libjvm.so", "Java" },  { "libj9", "Java" },         { "libjsig.so", "Java" },
    { "libnode.so", "node" }, { "libcoreclr.so", ".NET" }, { "libmono", ".NET" },
};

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
