#include "shared/source_name.h"

#include "shared/ascii.h"

#include <string.h>

/* Without this, libiberty.h declares basename again, and differently. */
#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#define DIGITS "0123456789"
#define EACH(item, array)                        \
    for (__typeof__ (&*(array))(item) = (array); \
         (item) < (array) + sizeof(array) / sizeof *(array); (item)++)

/* Returns the length of `start` if the text begins with it, or else 0. */
static size_t begins(const char *text, const char *start)
{
    size_t length = 0;
    while (start[length] && text[length] == start[length])
        length++;
    return start[length] ? 0 : length;
}

static const char *find_in(struct symbol_stem stem, const char *key)
{
    for (const char *at = stem.text; at < stem.text + stem.length; at++)
        if (begins(at, key) && at + begins(at, key) <= stem.text + stem.length)
            return at;
    return NULL;
}

/* Only known suffixes count, since a dot is part of every name in Go. */
static enum piece_kind kind_of_suffix(const char *suffix)
{
    static const struct {
        char text[14];
        bool is_whole_word;
        enum piece_kind piece;
    } known[] = {
        { "constprop.", false, PIECE_CLONE },
        { "isra.", false, PIECE_CLONE },
        { "lto_priv.", false, PIECE_CLONE },
        { "llvm.", false, PIECE_CLONE },
        { "__uniq.", false, PIECE_CLONE },
        { "specialized.", false, PIECE_CLONE },
        { "localalias", true, PIECE_CLONE },
        { "default", true, PIECE_CLONE },
        { "arch_", false, PIECE_CLONE },
        { "avx", false, PIECE_CLONE },
        { "sse", false, PIECE_CLONE },
        { "fma", true, PIECE_CLONE },
        { "part.", false, PIECE_PART },
        { "cold", true, PIECE_COLD },
        { "_omp_", false, PIECE_OUTLINED },
        { "_loopfn.", false, PIECE_OUTLINED },
        { "omp_outlined", false, PIECE_OUTLINED },
        { "omp_task_", false, PIECE_OUTLINED },
        { "DIR.OMP.", false, PIECE_OUTLINED },
        { "extracted", true, PIECE_OUTLINED },
    };
    size_t word = strcspn(suffix, ".@");
    EACH(entry, known)
    if (begins(suffix, entry->text) && (!entry->is_whole_word || word == strlen(entry->text)))
        return entry->piece;
    /* A number tells nested functions and Fortran's internal procedures apart. */
    return word && strspn(suffix, DIGITS) == word ? PIECE_CLONE : PIECE_WHOLE;
}

/* Intel's classic compilers call an OpenMP body L_PARENT_LINE__par_KIND. */
static struct symbol_stem without_intel_outlining(struct symbol_stem stem)
{
    const char *end = begins(stem.text, "L_") ? find_in(stem, "__par_") : NULL;
    while (end && strchr(DIGITS, end[-1]))
        end--;
    if (!end || end <= stem.text + 3 || end[-1] != '_')
        return stem;
    return (struct symbol_stem){ stem.text + 2, (size_t)(end - stem.text) - 3, PIECE_OUTLINED };
}

struct symbol_stem symbol_stem_of(const char *symbol)
{
    struct symbol_stem stem = { symbol, strcspn(symbol, ".@"), PIECE_WHOLE };
    if (symbol[stem.length] == '.') {
        const char *dot = symbol + stem.length;
        stem.length = strcspn(symbol, "@");
        for (; *dot == '.'; dot += 1 + strcspn(dot + 1, ".@")) {
            enum piece_kind piece = kind_of_suffix(dot + 1);
            if (piece && !stem.piece)
                stem.length = (size_t)(dot - symbol);
            stem.piece = piece > stem.piece ? piece : stem.piece;
        }
    }
    return without_intel_outlining(stem);
}

bool symbol_is_mangled(struct symbol_stem stem)
{
    return stem.length > 2 && (begins(stem.text, "_Z") || begins(stem.text, "_R"));
}

/* The demangler keeps three nodes for a character, and may recurse once for each. To print, it
 * recurses 1024 times at most, and keeps a table of templates (I) by references (R and O). */
size_t source_name_stack_bytes(struct symbol_stem stem)
{
    enum { PRINTING_BYTES = 1 << 20, CHARACTER_BYTES = 512, TABLE_CELL_BYTES = 64 };
    size_t templates = 1, references = 1;
    for (size_t i = 0; i < stem.length; i++) {
        templates += stem.text[i] == 'I';
        references += stem.text[i] == 'R' || stem.text[i] == 'O';
    }
    return PRINTING_BYTES + stem.length * CHARACTER_BYTES +
           templates * references * TABLE_CELL_BYTES;
}

struct output {
    char *at, *last;
    void *when_full[5]; /* for __builtin_setjmp, which no sanitizer or hook intercepts */
};

static void put(struct output *output, const char *text, const char *end)
{
    while (text < end && output->at < output->last)
        *output->at++ = *text++;
    *output->at = '\0';
}

/* A short symbol can stand for a name of astronomical length, so printing must be cut off. */
static __attribute__((noinline)) void put_demangled(const char *text, size_t length, void *context)
{
    struct output *output = context;
    put(output, text, text + length);
    if (output->at == output->last)
        __builtin_longjmp(output->when_full, 1);
}

static __attribute__((noinline)) bool demangle(const char *symbol, struct output *output)
{
    enum { OPTIONS = DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP };
#ifdef DMGL_NO_RECURSE_LIMIT
    int options = OPTIONS | DMGL_NO_RECURSE_LIMIT; /* else it refuses more than 1024 characters */
#else
    int options = OPTIONS;
#endif
    char *start = output->at;
    if (__builtin_setjmp(output->when_full))
        return false;
    /* Rust's older names are valid in C++ too, with a hash for their last part. */
    if (rust_demangle_callback(symbol, 0, put_demangled, output))
        return true;
    output->at = start;
    return cplus_demangle_v3_callback(symbol, options, put_demangled, output);
}

static bool write_cxx(struct symbol_stem stem, struct output output)
{
    char *name = output.at, *symbol = __builtin_alloca(stem.length + 1);
    put(&(struct output){ .at = symbol, .last = symbol + stem.length }, stem.text,
        stem.text + stem.length);
    if (!demangle(symbol, &output))
        return false;
    source_name_tidy(name);
    return true;
}

/* Fortran compilers write every name in small letters. */
static bool is_fortran_name(const char *text, const char *end)
{
    for (const char *at = text; at < end; at++)
        if (!is_identifier_character(*at) || ascii_lower(*at) != *at)
            return false;
    return text < end && *text >= 'a' && *text <= 'z';
}

static bool write_fortran(struct symbol_stem stem, struct output output)
{
    static const char scope[] = "::";
    static const struct {
        char before[4], between[6], after[2];
    } forms[] = {
        { "__", "_MOD_", "" }, /* gfortran */
        { "", "_mp_", "_" },   /* Intel */
        { "", "_MP_", "_" },   /* Intel, with -standard-semantics */
        { "", "_IP_", "_" },   /* Intel, for an internal procedure */
        { "_QM", "P", "" },    /* flang */
        { "_QP", "", "" },     /* flang, outside a module */
        { "", "", "_" },       /* all others, outside a module */
    };
    EACH(form, forms)
    {
        if (stem.length <= strlen(form->before) + strlen(form->after) ||
            (form->before[0] && !begins(stem.text, form->before)))
            continue;
        const char *module = stem.text + strlen(form->before);
        const char *end = stem.text + stem.length - strlen(form->after);
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a stem's text is never NULL */
        if (form->after[0] && (*end != '_' || end[-1] == '_'))
            continue;
        const char *between = form->between[0] ? find_in(stem, form->between) : module;
        if (!between)
            continue;
        /* After a dot, gfortran names the submodule. */
        const char *name = between + strlen(form->between), *dot = find_in(stem, ".");
        const char *module_end = dot && dot < between ? dot : between;
        if (!is_fortran_name(name, end) ||
            (form->between[0] && !is_fortran_name(module, module_end)))
            continue;
        if (form->between[0]) {
            put(&output, module, module_end);
            put(&output, scope, scope + strlen(scope));
        }
        put(&output, name, end);
        return true;
    }
    return false;
}

void source_name_write(struct symbol_stem stem, char *name, size_t size)
{
    struct output output = { .at = name, .last = name + size - 1 };
    if (!(symbol_is_mangled(stem) ? write_cxx(stem, output) : write_fortran(stem, output)))
        put(&output, stem.text, stem.text + stem.length);
}

const char *source_name_skip_operator(const char *name, const char *at)
{
    static const char bracket_like[][4] = { "<=>", "<<=", ">>=", "->*", "()", "[]", "<<",
                                            ">>",  "<=",  ">=",  "->",  "<",  ">",  "," };
    size_t length = begins(at, "operator");
    if (!length || (at > name && is_identifier_character(at[-1])) ||
        is_identifier_character(at[length]))
        return at;
    const char *signs = at + length + strspn(at + length, " ");
    EACH(entry, bracket_like)
    if (begins(signs, *entry))
        return signs + strlen(*entry);
    return at + length;
}

/* Within round brackets, < and > may be comparisons, so there only round ones are counted. */
const char *source_name_skip_brackets(const char *at)
{
    const char *start = at;
    size_t round = 0, others = 0;
    do {
        const char *after = source_name_skip_operator(start, at);
        if (*at == '(')
            round++;
        else if (*at == ')' && round)
            round--;
        else if (!round && (*at == '<' || *at == '[' || *at == '{'))
            others++;
        else if (!round && others && (*at == '>' || *at == ']' || *at == '}'))
            others--;
        at = after > at ? after : at + 1;
    } while (*at && round + others);
    return at;
}

void source_name_drop_brackets(char *copy, const char *name, char opening)
{
    char *to = copy;
    for (const char *at = name, *end; *at; at = end) {
        end = source_name_skip_operator(name, at);
        if (begins(at, ANONYMOUS_NAMESPACE "::")) {
            end = at + strlen(ANONYMOUS_NAMESPACE "::");
        } else if (end == at && *at == opening) {
            end = source_name_skip_brackets(at);
            end += opening == '(' && *end == ' ' ? strcspn(end, ":") : 0; /* const and the like */
            to -= to > copy && to[-1] == ' ';
        } else {
            end = end > at ? end : *at == '<' ? source_name_skip_brackets(at) : at + 1;
            while (at < end)
                *to++ = *at++;
        }
    }
    *to = '\0';
}

/* Returns the end of what is to be left out here, or `at`. */
static const char *skip_unwritten(const char *at)
{
    static const char namespaces[][10] = { "::__cxx11", "::__1" };
    static const char defaults[][16] = { "allocator<", "char_traits<", "default_delete<" };
    if (begins(at, "[abi:") || begins(at, " [clone "))
        return source_name_skip_brackets(strchr(at, '['));
    EACH(entry, namespaces)
    if (begins(at, *entry) && at[strlen(*entry)] == ':')
        return at + strlen(*entry);
    if (*at != ',')
        return at;
    const char *type = at + 1 + strspn(at + 1, " ");
    size_t scope = begins(type, "std::__1::") ? begins(type, "std::__1::") : begins(type, "std::");
    EACH(entry, defaults)
    if (scope && begins(type + scope, *entry)) {
        const char *end = source_name_skip_brackets(strchr(type, '<'));
        end += strspn(end, " ");
        return *end == '>' || *end == ',' ? end : at;
    }
    return at;
}

void source_name_tidy(char *name)
{
    static const char long_string[] = "std::basic_string<char>", string[] = "std::string";
    char *to = name;
    for (const char *at = name; *at;) {
        const char *after = skip_unwritten(at);
        if (after > at) {
            at = after;
            continue;
        }
        *to++ = *at++;
        if (to[-1] == '>' && (size_t)(to - name) >= strlen(long_string) &&
            begins(to - strlen(long_string), long_string)) {
            to -= strlen(long_string);
            for (const char *letter = string; *letter; letter++)
                *to++ = *letter;
            at += begins(at, " >") ? 1 : 0;
        }
    }
    *to = '\0';
}
