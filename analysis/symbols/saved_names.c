#include "symbols/saved_names.h"

#include "read/inputs.h"
#include "shared/ascii.h"
#include "symbols/saved_places.h"
#include "util/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <jansson.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SCHEMA = 1, MAX_FILE_BYTES = 64 << 20 };

static bool lies_in_a_package(const char *path)
{
    static const char packaged[] =
        "@(/@(usr/|)@(lib|lib64|libexec|bin|sbin)/*|*/@(site|dist)-packages/*|*/lib-dynload/*|"
        "*@(conda|mamba|miniforge)*/@(lib|bin)*/*|/opt/@(intel|nvidia|AMD|arm)/*)";
    return !fnmatch(packaged, path, FNM_EXTMATCH);
}

/* It takes over both texts. */
static struct known_functions *module_named(struct saved_names *names, char *path, char *build)
{
    list_each (module, names->modules)
        if (!strcmp((*module)->build, build) && !strcmp((*module)->path, path)) {
            free(path);
            free(build);
            return *module;
        }
    struct known_functions *added = allocate(1, sizeof *added);
    *added = (struct known_functions){ .path = path,
                                       .build = build,
                                       .is_packaged = lies_in_a_package(path) };
    return *list_add(&names->modules) = added;
}

/* NULL unless the text is the hexadecimal digits of so many bytes. */
static uint8_t *code_from(const char *digits, uint64_t size)
{
    if (!digits || strlen(digits) != 2 * size || digits[strspn(digits, "0123456789abcdef")])
        return NULL;
    uint8_t *code = allocate(size, 1);
    for (size_t i = 0; digits[i]; i++)
        code[i / 2] = (uint8_t)ascii_add_hexadecimal(code[i / 2], digits[i]);
    return code;
}

static json_t *json_of_code(const struct function *function)
{
    if (!function->code)
        return NULL;
    size_t size = function->end - function->start;
    char *digits = allocate(2 * size + 1, 1);
    for (size_t i = 0; i < size; i++)
        snprintf(digits + 2 * i, 3, "%02x", function->code[i]);
    json_t *text = json_string(digits);
    free(digits);
    return text;
}

static void read_function(struct known_functions *module, json_t *object)
{
    const char *name = NULL, *whole_name = NULL, *display_name = NULL, *file = NULL;
    json_int_t start, end;
    int line = 0;
    if (json_unpack(object, "{sI sI s?s s?s s?s s?s s?i}", "start", &start, "end", &end, "name",
                    &name, "whole_name", &whole_name, "display_name", &display_name, "file", &file,
                    "line", &line) ||
        start < 0 || end <= start)
        return;
    struct function function = { (uint64_t)start, (uint64_t)end, .has_symbol = name };
    if (known_functions_like(module, &function))
        return;
    function.name = name ? string_copy(name) : string_format("+0x%" PRIx64, function.start);
    function.whole_name = string_copy(whole_name ? whole_name : function.name);
    function.display_name = string_copy(display_name ? display_name : function.whole_name);
    function.defined = (struct source_position){ text_pool_add(&module->texts, file), line };
    function.compiler =
        text_pool_add(&module->texts, json_string_value(json_object_get(object, "compiler")));
    function.code = code_from(json_string_value(json_object_get(object, "code")),
                              function.end - function.start);
    known_functions_add(module, function);
}

static json_t *load(const char *directory)
{
    struct stat status;
    char *path = string_format("%s/" SAVED_NAMES_FILE, directory);
    FILE *file =
        !lstat(path, &status) && S_ISREG(status.st_mode) && status.st_size <= MAX_FILE_BYTES
            ? fopen(path, "re")
            : NULL;
    json_t *saved = file ? json_loadf(file, 0, NULL) : NULL;
    if (file)
        fclose(file);
    free(path);
    return saved;
}

static void read_directory(struct saved_names *names, const char *directory)
{
    json_t *saved = load(directory), *entry, *function;
    json_int_t schema = json_integer_value(json_object_get(saved, "schema"));
    json_t *modules = schema == SCHEMA ? json_object_get(saved, "modules") : NULL;
    size_t i, j;
    names->met_newer_file |= schema > SCHEMA;
    json_array_foreach(modules, i, entry)
    {
        const char *path, *build;
        json_t *functions;
        if (json_unpack(entry, "{ss ss so}", "path", &path, "build", &build, "functions",
                        &functions))
            continue;
        struct known_functions *module = module_named(names, string_copy(path), string_copy(build));
        json_array_foreach(functions, j, function) read_function(module, function);
        module->built_unix_ns =
            (uint64_t)json_integer_value(json_object_get(entry, "built_unix_ns"));
        saved_places_read(module, entry);
    }
    json_decref(saved);
}

static void read_unread(struct saved_names *names)
{
    list_each (directory, names->unread)
        read_directory(names, *directory);
    saved_names_drop_unread(names);
}

void saved_names_add_directory(struct saved_names *names, const char *directory)
{
    list_each (known, names->unread)
        if (!strcmp(*known, directory))
            return;
    *list_add(&names->unread) = string_copy(directory);
}

void saved_names_drop_unread(struct saved_names *names)
{
    while (names->unread.count)
        free(names->unread.at[--names->unread.count]);
}

static struct known_functions *module_of(struct saved_names *names,
                                         const struct code_origin *origin)
{
    return module_named(names, code_origin_path(origin), code_origin_build(origin));
}

static void add_generated_symbols(struct saved_names *names, const struct recording *recording)
{
    struct known_functions *known = NULL;
    list_each (symbol, recording->symbols) {
        if (recording_module_at(recording, symbol->start))
            continue;
        if (!known) {
            struct code_origin origin = code_origin_of(recording, NULL);
            known = module_of(names, &origin);
            code_origin_free(&origin);
        }
        known_functions_note(
            known, &known->recorded,
            (struct code_symbol){ symbol->start, symbol->end - symbol->start, symbol->name });
    }
}

void saved_names_add_recording(struct saved_names *names, const struct recording *recording)
{
    if (recording->python_functions.count)
        add_generated_symbols(names, recording);
    list_each (module, recording->modules) {
        struct code_origin origin = code_origin_of(recording, module);
        struct known_functions *known = module_of(names, &origin);
        list_each (symbol, recording->symbols)
            if (module_contains(module, symbol->start))
                known_functions_note(known, &known->recorded,
                                     (struct code_symbol){ symbol->start - module->load_bias,
                                                           symbol->end - symbol->start,
                                                           symbol->name });
        list_each (code, recording->counted_code)
            if (module_contains(module, code->start))
                known_functions_note(known, &known->counted,
                                     (struct code_symbol){ code->start - module->load_bias,
                                                           code->end - code->start, "" });
        code_origin_free(&origin);
    }
}

struct code_origin saved_names_origin(struct saved_names *names, const struct recording *recording,
                                      const struct loaded_module *module)
{
    struct code_origin origin = code_origin_of(recording, module);
    if (origin.path)
        return origin;
    char *build = code_origin_build(&origin);
    bool is_saved = false;
    read_unread(names);
    list_each (known, names->modules)
        is_saved |= !strcmp((*known)->build, build);
    free(build);
    return is_saved ? origin : (struct code_origin){ .is_generated = true };
}

struct known_functions *saved_names_of(struct saved_names *names, const struct code_origin *origin)
{
    read_unread(names);
    return module_of(names, origin);
}

static const char *unless_same(const char *text, const char *other)
{
    return strcmp(text, other) ? text : NULL;
}

static json_t *json_of_module(const struct known_functions *module)
{
    json_t *functions = json_array();
    list_each (each, module->all) {
        const struct function *function = *each;
        if (function->is_lost || function->end > INT64_MAX)
            continue;
        json_array_append_new(
            functions,
            json_pack("{sI sI ss* ss* ss* ss* so* ss* so*}", "start", (json_int_t)function->start,
                      "end", (json_int_t)function->end, "name",
                      function->has_symbol ? function->name : NULL, "whole_name",
                      unless_same(function->whole_name, function->name), "display_name",
                      unless_same(function->display_name, function->whole_name), "file",
                      function->defined.file, "line",
                      function->defined.file ? json_integer(function->defined.line) : NULL,
                      "compiler", function->compiler, "code", json_of_code(function)));
    }
    if (json_array_size(functions))
        return saved_places_add(
            json_pack("{ss ss sI so}", "path", module->path, "build", module->build,
                      "built_unix_ns", (json_int_t)module->built_unix_ns, "functions", functions),
            module);
    json_decref(functions);
    return NULL;
}

/* A reader sees the old file or the new one, whole. */
static int replace_file(const char *path, const char *text, mode_t mode)
{
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur <= strlen(text))
        return EFBIG;
    char *partial = string_format("%s.XXXXXX", path);
    int fd = mkostemp(partial, O_CLOEXEC);
    int error = fd < 0 || fchmod(fd, mode) || dprintf(fd, "%s\n", text) < 0 ? errno : 0;
    if (fd >= 0 && (close(fd) || error || rename(partial, path))) {
        error = error ? error : errno;
        unlink(partial);
    }
    free(partial);
    return error;
}

int saved_names_write(struct saved_names *names, const char *directory, mode_t mode)
{
    bool has_news = false;
    list_each (module, names->modules)
        has_news |= (*module)->has_news;
    if (!has_news || names->met_newer_file)
        return 0;

    json_t *modules = json_array();
    list_each (module, names->modules)
        json_array_append_new(modules, json_of_module(*module));
    json_t *saved = json_pack("{si so}", "schema", SCHEMA, "modules", modules);
    char *text = must_exist(json_dumps(saved, JSON_COMPACT | JSON_ENSURE_ASCII));
    char *path = string_format("%s/" SAVED_NAMES_FILE, directory);
    int error = replace_file(path, text, mode);
    free(path);
    free(text);
    json_decref(saved);
    return error;
}

void saved_names_free(struct saved_names *names)
{
    list_each (module, names->modules)
        known_functions_free(*module);
    saved_names_drop_unread(names);
    free(names->modules.at);
    free(names->unread.at);
}
