#include "python/cpython.h"

#include "base/text.h"
#include "cpu/branches.h"
#include "loader/loaded_symbols.h"
#include "loader/module.h"
#include "store/modules_seen.h"
#include "store/store.h"
#include "unwind/eh_frame.h"

#include <stdatomic.h>

struct cpython cpython;

/* A program that uses a library's variable has its own copy of it, which is then the only one. */
static uintptr_t variable(const struct link_map *module, const char *name)
{
    const struct link_map *program = module;
    while (program->l_prev)
        program = program->l_prev;
    uintptr_t copy = loaded_symbol_in(program, name).start;
    return copy ? copy : loaded_symbol_in(module, name).start;
}

/* As PY_VERSION_HEX. Before 3.11, the functions that a version added tell it. */
static unsigned long version_of(const struct link_map *module)
{
    const unsigned long *stated = (const void *)loaded_symbol_in(module, "Py_Version").start;
    return stated                                              ? *stated
           : loaded_symbol_in(module, "Py_NewRef").start       ? 0x030a00f0
           : loaded_symbol_in(module, "PyFrame_GetCode").start ? 0x030900f0
                                                               : 0;
}

/* Layouts change until the first release candidate. The type of code objects shows whether this
 * build has the object header and the size that we expect. */
static const struct python_layout *layout_of(const struct link_map *module, unsigned long version)
{
    enum { RELEASE_LEVEL = 0xf0, CANDIDATE = 0xc0 };
    const char *type = (const char *)cpython.code_type;
    uintptr_t type_of_types = variable(module, "PyType_Type");
    if (!type || (version & RELEASE_LEVEL) < CANDIDATE)
        return NULL;
    for (const struct python_layout *layout = python_layouts; layout->minor; layout++)
        if (version >> 16 == (3U << 8 | layout->minor) &&
            *(const uintptr_t *)(type + layout->counts_bytes + OBJECT_TYPE) == type_of_types &&
            *(const uintptr_t *)(type + layout->counts_bytes + TYPE_BASIC_SIZE) ==
                layout->code.size)
            return layout;
    return NULL;
}

static bool is_named_python(const struct link_map *module)
{
    char buffer[PATH_MAX];
    const char *name = text_last_part(module_is_program(module)
                                          ? modules_whole_path(modules_program_file(), buffer)
                                          : module->l_name);
    name += text_begins_with(name, "lib") ? text_length("lib") : 0;
    return text_is(name, "python") || text_begins_with(name, "python3");
}

/* The compiler moves the instructions that it thinks rare, such as that for `@`, to a function of
 * their own, which only a jump shows in a stripped build. */
static uintptr_t cold_part_of(const struct module *image, struct span function)
{
    uintptr_t target = branch_first_way_out(function, module_code_extent(image));
    return target ? eh_frame_function_at(image, target).start : 0;
}

void cpython_notice(const struct link_map *module)
{
    uintptr_t sign = loaded_symbol_in(module, "Py_GetVersion").start;
    struct module image;
    if (!sign || !module_containing(sign, &image))
        return;
    struct span loop = loaded_symbol_in(module, "_PyEval_EvalFrameDefault");
    unsigned long version = version_of(module);
    cpython.module = NULL;
    cpython.dynamic = module->l_ld;
    cpython.minor = version >> 16 & 0xff;
    cpython.code_type = variable(module, "PyCode_Type");
    *(void **)&cpython.get_specific = loaded_symbol("pthread_getspecific");
    cpython.layout = cpython.get_specific ? layout_of(module, version) : NULL;
    cpython.own_code = cpython.layout && is_named_python(module) ? module_code_extent(&image)
                                                                 : (struct span){ 0, 0 };
    cpython.loop = loop.start;
    cpython.cold_loop = cold_part_of(&image, loop);
    cpython.module = module;
}

void cpython_note_unknown(void)
{
    static _Atomic bool is_noted;
    if (!atomic_exchange(&is_noted, true))
        store_note(NOTE_UNKNOWN_PYTHON, (int)cpython.minor, NULL, NULL);
}
