#include "symbols/name_search.h"

#include "shared/symbol_query.h"
#include "shared/written_name.h"
#include "symbols/display_name.h"
#include "util/list.h"
#include "util/strings.h"

#include <fnmatch.h>
#include <stdint.h>
#include <string.h>

enum { LABEL_COLUMNS = 200, COMPARED_BYTES = 200, LETTERS_AN_EDIT = 5 };

static bool glob_matches(const char *glob, const char *text)
{
    return !fnmatch(glob, text, 0);
}

/* Being large, it is left zeroed until it is needed. */
static struct symbol_forms *forms_of(const char *symbol)
{
    static struct symbol_forms forms;
    forms.write_source_name = display_name_write;
    forms.glob_matches = glob_matches;
    symbol_forms_set(&forms, symbol);
    return &forms;
}

static char *without_brackets(const char *name)
{
    char *plain = string_copy(name);
    source_name_drop_brackets(plain, plain, '(');
    source_name_drop_brackets(plain, plain, '<');
    return plain;
}

struct name_search name_search_begin(const char *item, size_t length)
{
    char *storage = allocate(name_pattern_bytes(length), 1);
    struct name_pattern pattern = name_pattern_make(item, length, storage);
    return (struct name_search){ .pattern = pattern,
                                 .distance = SIZE_MAX,
                                 .score = SIZE_MAX,
                                 .storage = storage,
                                 .plain = without_brackets(pattern.tidied) };
}

void name_search_end(struct name_search *search)
{
    free(search->nearest);
    free(search->nearest_object);
    free(search->storage);
    free(search->plain);
}

enum name_match name_search_match(const struct name_search *search, const char *symbol)
{
    return name_pattern_match(&search->pattern, forms_of(symbol));
}

bool name_search_match_label(const struct name_search *search, const char *label)
{
    char *plain = without_brackets(label);
    bool matches = !strcmp(search->pattern.text, label);
    for (const char *tail = plain; tail && !matches; tail = written_name_inner_scope(tail))
        matches = glob_matches(search->pattern.tidied, tail);
    free(plain);
    return matches;
}

struct file_search {
    struct name_search *searches;
    size_t count, unfound;
    struct file_traits traits;
};

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names;
}

static bool mark_found(const char *symbol, bool is_defined, void *context)
{
    static const char *const starters[] = { "execl",  "execlp",  "execle",      "execv",
                                            "execve", "execvp",  "execvpe",     "system",
                                            "popen",  "fexecve", "posix_spawn", "posix_spawnp",
                                            NULL };
    struct file_search *file = context;
    if (!file->unfound)
        return false;
    struct symbol_forms *forms = forms_of(symbol);
    for (struct name_search *search = file->searches; search < file->searches + file->count;
         search++)
        if (!search->is_found && name_pattern_match(&search->pattern, forms)) {
            search->is_found = true;
            file->unfound--;
        }
    file->traits.starts_programs |= !is_defined && is_one_of(forms->symbol, starters);
    file->traits.loads_libraries |= !is_defined && !strcmp(forms->symbol, "dlopen");
    return false;
}

struct file_traits name_search_in(struct name_search *searches, size_t count, const char *path)
{
    struct file_search file = { searches, count, 0, { 0 } };
    struct symbol_query query = { .visit_name = mark_found, .context = &file };
    for (size_t i = 0; i < count; i++)
        file.unfound += !searches[i].is_found;
    file.traits.is_readable = !query_symbols(path, &query);
    file.traits.is_stripped = query.is_stripped;
    return file.traits;
}

struct nearest_search {
    struct name_search *search;
    const char *path, *last_part;
    size_t farthest;
};

static const char *last_part_of(const char *name)
{
    for (const char *inner; (inner = written_name_inner_scope(name));)
        name = inner;
    return name;
}

/* The work grows with the square of the length, so of long names only the ends are compared. */
static size_t distance_between(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b);
    size_t shorter = a_length < b_length ? a_length : b_length;
    size_t skipped = shorter > COMPARED_BYTES ? shorter - COMPARED_BYTES : 0;
    return string_distance(a + skipped, b + skipped) + (strncmp(a, b, skipped) != 0);
}

static size_t scopes_of(const char *name)
{
    size_t count = 0;
    while ((name = written_name_inner_scope(name)))
        count++;
    return count;
}

/* A name is near if its last part is, or if it is as a whole. Both count towards which is nearest.
 */
static void keep_if_nearer(const struct nearest_search *nearest, const char *name,
                           const char *plain)
{
    struct name_search *search = nearest->search;
    const char *last_part = last_part_of(plain), *tail = plain;
    size_t whole_limit = strnlen(search->plain, COMPARED_BYTES) / LETTERS_AN_EDIT;
    size_t limit = nearest->farthest > whole_limit ? nearest->farthest : whole_limit;
    if ((size_t)labs((long)strlen(last_part) - (long)strlen(nearest->last_part)) > limit)
        return;
    size_t last_distance = distance_between(nearest->last_part, last_part);
    if (last_distance > limit)
        return;
    for (size_t scopes = scopes_of(plain); scopes > scopes_of(search->plain); scopes--)
        tail = written_name_inner_scope(tail);
    size_t distance = distance_between(search->plain, tail);
    if ((last_distance > nearest->farthest && distance > whole_limit) ||
        last_distance + distance >= search->score)
        return;
    free(search->nearest);
    free(search->nearest_object);
    /* If the pattern has brackets, the mistake may be in them. */
    bool has_brackets = strcmp(search->plain, search->pattern.tidied) != 0;
    search->nearest = string_copy(has_brackets ? name : plain);
    search->nearest_object = string_copy(nearest->path);
    search->distance = distance;
    search->score = last_distance + distance;
}

static bool consider_name(const char *symbol, bool is_defined, void *context)
{
    if (!is_defined)
        return false;
    char *name = display_name_of(symbol), *plain = without_brackets(name);
    keep_if_nearer(context, name, plain);
    free(name);
    free(plain);
    return false;
}

static struct nearest_search nearest_in(struct name_search *search, const char *path,
                                        bool is_program)
{
    const char *last_part = last_part_of(search->plain);
    size_t length = strnlen(last_part, COMPARED_BYTES);
    return (struct nearest_search){ search, path, last_part,
                                    is_program ? length / 2 : length / LETTERS_AN_EDIT };
}

void name_search_for_nearest(struct name_search *search, const char *path, bool is_program)
{
    struct nearest_search nearest = nearest_in(search, path, is_program);
    query_symbols(path, &(struct symbol_query){ .visit_name = consider_name, .context = &nearest });
}

void name_search_consider(struct name_search *search, const char *symbol)
{
    struct nearest_search nearest = nearest_in(search, NULL, true);
    consider_name(symbol, true, &nearest);
}

char *name_search_suggestion(const struct name_search *search, const char *program)
{
    if (!search->nearest)
        return string_copy("");
    const char *object = search->nearest_object;
    bool is_elsewhere = object && (!program || strcmp(object, program) != 0);
    char *name = display_name_fitted(search->nearest, LABEL_COLUMNS);
    char *text = string_format(" Did you mean %s%s%s?", name, is_elsewhere ? ", in " : "",
                               is_elsewhere ? basename(object) : "");
    free(name);
    return text;
}

char *name_search_label(const struct name_search *search)
{
    return string_fitted(search->pattern.text, LABEL_COLUMNS);
}
