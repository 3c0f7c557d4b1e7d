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

struct found_function function_finder_at(struct function_finder *finder,
                                         const struct recording *recording, uint64_t pc)
{
    const struct loaded_module *module = recording_module_at(recording, pc);
    const struct known_file *file =
        file_of(finder, saved_names_origin(&finder->names, recording, module));
    if (!file)
        return (struct found_function){ 0 };
    return (struct found_function){
        function_table_find(file->table, pc - (module ? module->load_bias : 0)), file->name
    };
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
