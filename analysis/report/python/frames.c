#include "report/python/frames.h"

#include "shared/hash.h"
#include "symbols/python_names.h"
#include "util/strings.h"

#include <string.h>

static const char *package_of(struct python_frames *frames, const struct python_function *function)
{
    if (!python_is_packaged(function))
        return NULL;
    char *module = python_module_of(function);
    module[strcspn(module, ".")] = '\0';
    return text_pool_take(&frames->texts, module);
}

static struct python_code *code_of(struct python_frames *frames, struct python_function function)
{
    uint32_t number;
    function.qualified_name = text_pool_add(&frames->texts, function.qualified_name);
    function.file = text_pool_add(&frames->texts, function.file);
    if (pair_map_number(&frames->code_numbers, (uintptr_t)function.qualified_name,
                        hash_add((uintptr_t)function.file, (uint32_t)function.first_line),
                        &number)) {
        function.name = text_pool_add(&frames->texts, function.name);
        *list_add(&frames->codes) =
            (struct python_code){ function, package_of(frames, &function), .serves_package = true };
    }
    return must_exist(&frames->codes.at[number - 1]);
}

/* Code that was made from text is whoever's that calls it. */
static bool is_packaged(const struct python_frames *frames, const struct python_code *code)
{
    if (code->package)
        return code->is_imported || !pair_map_get(&frames->programs, (uintptr_t)code->package, 0);
    return code->function.file[0] == '<' && code->serves_package && !frames->runs_text;
}

uint32_t python_frames_add(struct python_frames *frames, const struct python_function *function,
                           int line, uint32_t caller)
{
    struct python_code *code = code_of(frames, *function);
    uint32_t index = (uint32_t)(code - frames->codes.at), number;
    const struct python_code *above =
        caller ? &frames->codes.at[frames->places.at[caller - 1].code] : NULL;
    if (above && code->package && !python_does_imports(function) &&
        python_only_launches(&above->function))
        pair_map_number(&frames->programs, (uintptr_t)code->package, 0, &number);
    code->is_imported |= above && python_does_imports(&above->function);
    code->serves_package &= above && is_packaged(frames, above);
    frames->runs_text |= !above && !code->package && function->file[0] == '<';
    line = python_does_imports(function) ? 0 : line;
    if (pair_map_number(&frames->place_numbers, index, (uint32_t)line, &number))
        *list_add(&frames->places) = (struct python_place){ index, line };
    return number - 1;
}

uint32_t python_frames_in_tree(struct python_frames *frames, uint32_t place, struct call_tree *tree)
{
    struct python_code *code = &frames->codes.at[frames->places.at[place].code];
    const struct python_function *function = &code->function;
    bool imports = python_does_imports(function);
    uint32_t *known = imports ? &frames->imports : &code->frame;
    if (*known)
        return *known;
    struct tree_frame frame = { FRAME_CODE,        PYTHON_IMPORTS,    PYTHON_IMPORTS,
                                "importlib",       .is_python = true, .is_packaged = true,
                                .is_imports = true };
    if (!imports)
        frame = (struct tree_frame){
            FRAME_CODE,
            text_pool_take(&tree->texts, python_label_of(function)),
            text_pool_take(&tree->texts, string_from_bytes(function->name)),
            text_pool_take(&tree->texts, python_module_of(function)),
            { text_pool_take(&tree->texts, string_from_bytes(function->file)),
              function->first_line },
            .is_python = true,
            .is_packaged = is_packaged(frames, code),
        };
    return *known = call_tree_add_frame(tree, frame);
}

void python_frames_free(struct python_frames *frames)
{
    free(frames->codes.at);
    free(frames->places.at);
    pair_map_free(&frames->code_numbers);
    pair_map_free(&frames->place_numbers);
    pair_map_free(&frames->programs);
    text_pool_free(&frames->texts);
}
