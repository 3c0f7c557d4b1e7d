#include "shared/name_pattern.h"

#include "shared/ascii.h"
#include "shared/written_name.h"

#include <string.h>

#define SPACES " \t\r\n"

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (is_identifier_character(at[length]))
        length++;
    return length;
}

/* The list has a space before and after each word. */
static bool is_among(const char *word, size_t length, const char *list)
{
    for (; list[1]; list = strchr(list + 1, ' '))
        if (!strncmp(list + 1, word, length) && list[length + 1] == ' ')
            return true;
    return false;
}

/* Returns the end of the brackets that open here, or `at` if none do or they never close. */
static const char *skip_closed_brackets(const char *at)
{
    const char *closing = *at == '(' ? ")" : *at == '<' ? ">" : NULL;
    const char *end = closing ? source_name_skip_brackets(at) : at;
    return end > at && end[-1] == *closing ? end : at;
}

/* An operator's name can be words, as in "operator new", or a sign that globs use too. */
static const char *skip_operator(const char *name, const char *at)
{
    const char *end = source_name_skip_operator(name, at);
    if (end != at + strlen("operator"))
        return end;
    while (*end == ' ' || is_identifier_character(*end))
        end++;
    return *end == '*' ? end + 1 : end;
}

/* Whether the name goes on after these spaces, as in "relax (int) const". */
static bool goes_on(const char *item, const char *spaces)
{
    const char *next = spaces + strspn(spaces, SPACES);
    if (spaces == item || !*next)
        return false;
    if (*next == '(')
        return strncmp(next, ANONYMOUS_NAMESPACE, strlen(ANONYMOUS_NAMESPACE)) != 0;
    return strchr("<&+-/%^|!=", *next) || is_among(next, word_length(next), " const volatile ");
}

static const char *end_of_item(const char *item)
{
    const char *at = item;
    while (*at && *at != ',' && (!strchr(SPACES, *at) || goes_on(item, at))) {
        const char *after = skip_operator(item, at);
        after = after > at ? after : skip_closed_brackets(at);
        at = after > at ? after : at + 1;
    }
    return at;
}

/* A pasted declaration may begin with a return type, which could not be a function's name. */
static bool is_return_type(const char *item, const char *end)
{
    size_t length = word_length(item);
    return *end == ' ' && item + length + strspn(item + length, "*&") == end &&
           is_among(item, length, " void bool char short int long unsigned float double auto ");
}

size_t name_list_next(const char **cursor, const char **item)
{
    if (!*cursor)
        return 0;
    do {
        *item = *cursor + strspn(*cursor, "," SPACES);
        *cursor = end_of_item(*item);
    } while (is_return_type(*item, *cursor));
    return (size_t)(*cursor - *item);
}

/* Within brackets a star makes a pointer, unless it is all that they hold. */
static bool is_glob(const char *text)
{
    for (const char *at = text, *after; *at; at = after > at ? after : at + 1) {
        after = skip_operator(text, at);
        after = after > at ? after : skip_closed_brackets(at);
        if (*at == '*' || *at == '?' || (*at == '[' && at[1] != ']') ||
            (after == at + strlen("<*>") && at[1] == '*'))
            return true;
    }
    return false;
}

/* The longest word outside brackets, of those that mangling does not abbreviate. */
static void choose_key(const char *text, char *key)
{
    static const char abbreviated[] = "std allocator basic_string basic_istream basic_ostream "
                                      "basic_iostream operator const volatile anonymous namespace";
    const char *best = text;
    size_t best_length = 0;
    for (const char *at = text; *at && source_name_skip_operator(text, at) == at;) {
        size_t length = word_length(at);
        if (length > best_length && !memmem(abbreviated, sizeof abbreviated, at, length)) {
            best = at;
            best_length = length;
        }
        at = length ? at + length : strchr("(<[{", *at) ? source_name_skip_brackets(at) : at + 1;
    }
    *(char *)mempcpy(key, best, best_length) = '\0';
}

struct name_pattern name_pattern_make(const char *item, size_t length, char *storage)
{
    char *text = storage, *tidied = text + length + 1, *folded = tidied + length + 1;
    char *key = folded + length + 1;
    for (size_t i = 0; i < length; i++) {
        text[i] = tidied[i] = item[i];
        folded[i] = ascii_lower(item[i]);
    }
    text[length] = tidied[length] = folded[length] = '\0';
    source_name_tidy(tidied);
    choose_key(tidied, key);
    return (struct name_pattern){ text, tidied,          folded,
                                  key,  is_glob(tidied), word_length(text) == length };
}

static const char *terminated(const char *text, size_t length, char copy[SOURCE_NAME_BYTES])
{
    if (!text[length] || length >= SOURCE_NAME_BYTES)
        return text;
    *(char *)mempcpy(copy, text, length) = '\0';
    return copy;
}

void symbol_forms_set(struct symbol_forms *forms, const char *symbol)
{
    forms->stem = symbol_stem_of(symbol);
    forms->symbol = terminated(symbol, strcspn(symbol, "@"), forms->symbol_copy);
    forms->whole = forms->stem.piece
                       ? terminated(forms->stem.text, forms->stem.length, forms->whole_copy)
                       : forms->symbol;
    forms->has_source = false;
}

static void make_source(struct symbol_forms *forms)
{
    if (forms->has_source)
        return;
    const char *suffix = forms->stem.text + forms->stem.length;
    bool is_internal_procedure = suffix[0] == '.' && suffix[1] >= '0' && suffix[1] <= '9';
    forms->write_source_name(forms->stem, forms->source, sizeof forms->source);
    forms->is_fortran = !symbol_is_mangled(forms->stem) &&
                        (is_internal_procedure || strcmp(forms->source, forms->whole) != 0);
    forms->has_source = true;
}

/* A glob with no scope is for the last part of a name. */
static bool glob_matches_a_tail(const char *glob, const char *name, struct symbol_forms *forms)
{
    for (const char *tail = name, *next; tail; tail = next) {
        next = written_name_inner_scope(tail);
        if ((!next || strstr(glob, "::")) && forms->glob_matches(glob, tail))
            return true;
    }
    return false;
}

/* A glob may leave out the parameters, and with them the template arguments. */
static bool glob_matches_source(const char *glob, struct symbol_forms *forms)
{
    if (strchr(glob, '(') && glob_matches_a_tail(glob, forms->source, forms))
        return true;
    source_name_drop_brackets(forms->shortened, forms->source, '(');
    if (!strchr(glob, '<'))
        source_name_drop_brackets(forms->shortened, forms->shortened, '<');
    return glob_matches_a_tail(glob, forms->shortened, forms);
}

static bool matches_text(const char *text, bool as_glob, const char *symbol,
                         const struct symbol_forms *forms)
{
    return as_glob ? forms->glob_matches(text, symbol) : !strcmp(text, symbol);
}

static bool matches_source(const struct name_pattern *pattern, struct symbol_forms *forms)
{
    /* Demangling is slow, so most symbols must be ruled out without it. _ZT and _ZG begin the
     * thunks and clones that the C++ ABI adds, which nobody wrote. */
    bool is_mangled = symbol_is_mangled(forms->stem);
    if (is_mangled && (strchr("TG", forms->whole[2]) || !strstr(forms->whole, pattern->key)))
        return false;
    make_source(forms);
    if (!is_mangled && !forms->is_fortran && (pattern->is_glob || pattern->is_one_word))
        return matches_text(pattern->text, pattern->is_glob, forms->whole, forms);
    const char *text = forms->is_fortran ? pattern->folded : pattern->tidied;
    return pattern->is_glob ? glob_matches_source(text, forms)
                            : written_name_means(text, forms->source);
}

enum name_match name_pattern_match(const struct name_pattern *pattern, struct symbol_forms *forms)
{
    if (!strcmp(pattern->text, "*") || (forms->stem.length && matches_source(pattern, forms)))
        return forms->stem.length ? MATCH_SOURCE : MATCH_PIECE;
    if (forms->stem.length &&
        (matches_text(pattern->text, pattern->is_glob, forms->whole, forms) ||
         (forms->has_source && forms->is_fortran &&
          matches_text(pattern->folded, pattern->is_glob, forms->whole, forms))))
        return MATCH_SYMBOL;
    return forms->stem.piece && matches_text(pattern->text, pattern->is_glob, forms->symbol, forms)
               ? MATCH_PIECE
               : MATCH_NONE;
}
