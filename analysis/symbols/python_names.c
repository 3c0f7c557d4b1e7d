#include "symbols/python_names.h"

#include "util/strings.h"

#include <string.h>

#define FROZEN "<frozen "

bool python_does_imports(const struct python_function *function)
{
    return string_begins_with(function->file, FROZEN "importlib._bootstrap") ||
           string_begins_with(function->file, FROZEN "zipimport");
}

/* The path from the folder that Python searches for it, or NULL for a file of the user's. */
static const char *path_in_library(const char *file)
{
    static const char *const folders[] = { "/site-packages/", "/dist-packages/", "/lib/python3.",
                                           "/lib64/python3." };
    if (string_begins_with(file, FROZEN))
        return file + strlen(FROZEN);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *found = strstr(file, folders[i]);
        const char *end = found ? strchr(found + strlen(folders[i]) - 1, '/') : NULL;
        if (end)
            return end + 1;
    }
    return NULL;
}

/* Libraries make functions from text, as for a dataclass, and name them so. The code of -c, of the
 * prompt and of a notebook's cell is the user's. */
bool python_is_packaged(const struct python_function *function)
{
    const char *file = function->file;
    if (file[0] != '<')
        return path_in_library(file);
    if (!strcmp(file, "<string>"))
        return strstr(function->qualified_name, "__create_fn__");
    return string_begins_with(file, FROZEN) || strstr(file, " internals>") ||
           strstr(file, " generated ");
}

bool python_only_launches(const struct python_function *function)
{
    const char *folder = strstr(function->file, "/bin/");
    if (!strcmp(function->name, "_run_code"))
        return strstr(function->file, "runpy");
    return !strcmp(function->name, "<module>") && folder &&
           !strpbrk(folder + strlen("/bin/"), "/.");
}

bool python_is_comprehension(const char *name)
{
    return !strcmp(name, "<listcomp>") || !strcmp(name, "<genexpr>") ||
           !strcmp(name, "<dictcomp>") || !strcmp(name, "<setcomp>");
}

static void drop_ending(char *text, const char *ending)
{
    size_t length = strlen(text);
    if (length > strlen(ending) && !strcmp(text + length - strlen(ending), ending))
        text[length - strlen(ending)] = '\0';
}

char *python_module_of(const struct python_function *function)
{
    const char *path = path_in_library(function->file);
    char *module = string_from_bytes(path ? path : basename(function->file));
    if (!path)
        return module;
    drop_ending(module, ">");
    drop_ending(module, ".py");
    drop_ending(module, "/__init__");
    for (char *slash = module; (slash = strchr(slash, '/'));)
        *slash = '.';
    return module;
}

char *python_label_of(const struct python_function *function)
{
    static const char locals[] = "<locals>.";
    if (python_does_imports(function))
        return string_copy(PYTHON_IMPORTS);
    if (!strcmp(function->name, "<module>") && path_in_library(function->file)) {
        char *module = python_module_of(function), *label = string_format("<module %s>", module);
        free(module);
        return label;
    }
    /* A wrapper that was given its function's name keeps its own qualified one. */
    char *label = string_from_bytes(strstr(function->qualified_name, function->name)
                                        ? function->qualified_name
                                        : function->name);
    for (char *found; (found = strstr(label, locals));)
        memmove(found, found + strlen(locals), strlen(found + strlen(locals)) + 1);
    return label;
}

/* It mangles as C++ does: a nested name of the module's parts and the function, then a tag "v" with
 * a number. The wrappers that Python and C call have one part more at the front. */
char *numba_name_of(const char *symbol)
{
    const char *name = NULL, *rest = symbol + strlen("_ZN");
    size_t length = 0;
    if (!string_begins_with(symbol, "_ZN"))
        return NULL;
    while (*rest >= '0' && *rest <= '9') {
        length = strtoul(rest, (char **)&name, 10);
        if (strnlen(name, length) < length)
            return NULL;
        rest = name + length;
    }
    if (!name || *rest != 'B' || rest[1 + strspn(rest + 1, "0123456789")] != 'v')
        return NULL;
    return string_from_part(name, length);
}

bool numba_compiled_for_user(const char *symbol)
{
    char *name = numba_name_of(symbol);
    bool is_users = name && !string_begins_with(symbol, "_ZN5numba");
    free(name);
    return is_users;
}

const struct stack_node *python_owner_of(const struct recording *recording, uint32_t stack)
{
    const struct stack_node *innermost = NULL;
    for (const struct stack_node *node = recording_node(recording, stack); node;
         node = recording_node(recording, node->parent)) {
        const struct python_function *function = recording_python_function(recording, node);
        if (!function || python_only_launches(function))
            continue;
        if (python_does_imports(function) || !python_is_packaged(function))
            return node;
        innermost = innermost ? innermost : node;
    }
    return innermost;
}
