#include "symbols/function_finder.h"

#include "util/strings.h"

enum { MAX_FILES = 128 };

/* It takes over the origin. */
static const struct known_file *file_of(struct function_finder *finder, struct code_origin origin)
{
    const struct known_file *found = NULL;
    list_each (file, finder->files)
        found = code_origin_is(&file->origin, &origin) ? file : found;
    if (found || finder->files.count == MAX_FILES) {
        code_origin_free(&origin);
        return found;
    }
    struct known_file *added = list_add(&finder->files);
    *added = (struct known_file){ origin, function_table_open(&origin, &finder->names),
                                  string_from_bytes(code_origin_name(&origin)) };
    return added;
}

struct function_table *function_finder_table(struct function_finder *finder,
                                             const struct code_origin *origin)
{
    struct code_origin copy = *origin;
    if (origin->is_generated)
        return NULL;
    copy.path = string_copy(origin->path);
    const struct known_file *file = file_of(finder, copy);
    return file && function_table_renew(file->table) ? file->table : NULL;
}

/* Makes the address that in the file. */
static const struct known_file *file_at(struct function_finder *finder,
                                        const struct recording *recording, uint64_t *address)
{
    const struct loaded_module *module = recording_module_at(recording, *address);
    *address -= module ? module->load_bias : 0;
    return file_of(finder, saved_names_origin(&finder->names, recording, module));
}

struct found_function function_finder_at(struct function_finder *finder,
                                         const struct recording *recording, uint64_t pc)
{
    const struct known_file *file = file_at(finder, recording, &pc);
    return file ? (struct found_function){ function_table_find(file->table, pc), file->name }
                : (struct found_function){ 0 };
}

const struct source_place *function_finder_place(struct function_finder *finder,
                                                 const struct recording *recording, uint64_t pc)
{
    const struct known_file *file = file_at(finder, recording, &pc);
    return file ? function_table_place(file->table, pc) : NULL;
}

char *found_function_label(struct found_function found)
{
    const struct function *function = found.function;
    if (function->has_symbol)
        return string_copy(function->display_name);
    return string_format("%s%s", found.module, function->name[0] == '+' ? function->name : "");
}

void function_finder_free(struct function_finder *finder)
{
    list_each (file, finder->files) {
        function_table_close(file->table);
        code_origin_free(&file->origin);
        free(file->name);
    }
    free(finder->files.at);
    saved_names_free(&finder->names);
}
