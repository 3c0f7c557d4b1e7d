#include "symbols/display_name.h"

#include "shared/written_name.h"
#include "util/list.h"
#include "util/strings.h"

#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { OWN_STACK_BYTES = 2 << 20, LEAST_PART_COLUMNS = 6 };

/* Static, because makecontext passes no pointers. */
static struct {
    struct symbol_stem stem;
    char *name;
    size_t size;
} naming;

static void write_name(void)
{
    source_name_write(naming.stem, naming.name, naming.size);
}

static bool write_on_new_stack(size_t bytes)
{
    ucontext_t here, there;
    void *stack = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED)
        return false;
    getcontext(&there);
    there.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = bytes };
    there.uc_link = &here;
    makecontext(&there, write_name, 0);
    swapcontext(&here, &there);
    munmap(stack, bytes);
    return true;
}

void display_name_write(struct symbol_stem stem, char *name, size_t size)
{
    size_t stack_bytes = symbol_is_mangled(stem) ? source_name_stack_bytes(stem) : 0;
    naming.stem = stem;
    naming.name = name;
    naming.size = size;
    if (stack_bytes <= OWN_STACK_BYTES)
        write_name();
    else if (!write_on_new_stack(stack_bytes))
        name[0] = '\0';
}

char *display_name_of(const char *symbol)
{
    static char name[SOURCE_NAME_BYTES];
    display_name_write(symbol_stem_of(symbol), name, sizeof name);
    return string_from_bytes(name[0] ? name : symbol);
}

char *display_name_of_hook(const char *symbol, bool is_blas)
{
    struct symbol_stem stem = symbol_stem_of(symbol);
    if (is_blas || !stem.length || stem.text != symbol)
        return string_from_bytes(symbol);
    char *name = display_name_of(symbol), *suffix = string_from_bytes(symbol + stem.length);
    string_append(&name, "%s", suffix);
    free(suffix);
    return name;
}

static bool is_wider(const char *text, size_t columns)
{
    return string_columns(text, strlen(text)) > columns;
}

/* A lambda or an operator says little without the scope that it is in. */
static bool can_stand_alone(const char *name)
{
    return name[0] != '{' && source_name_skip_operator(name, name) == name;
}

/* The name without its outermost scope, or NULL if that is the last: a method keeps its class. */
static const char *without_outer_scope(const char *name)
{
    const char *inner = written_name_inner_scope(name);
    const char *next = inner ? written_name_inner_scope(inner) : NULL;
    return next && can_stand_alone(inner) ? inner : NULL;
}

/* A method and its class share the room, as do an offset and its module. */
static char *cut_to_fit(const char *name, size_t columns)
{
    const char *offset = strstr(name, "+0x"), *inner = written_name_inner_scope(name);
    const char *tail = offset ? offset : inner ? inner - strlen("::") : NULL;
    if (!tail || !is_wider(name, columns) || columns < 2 * LEAST_PART_COLUMNS)
        return string_fitted(name, columns);
    size_t tail_columns = string_columns(tail, strlen(tail));
    size_t room = tail_columns < columns ? columns - tail_columns : 0;
    size_t least = offset ? LEAST_PART_COLUMNS - 1 : columns / 2 - 1;
    char *head = must_exist(strndup(name, (size_t)(tail - name)));
    char *fitted = string_fitted(head, room > least ? room : least);
    char *end = string_fitted(tail, columns - string_columns(fitted, strlen(fitted)));
    string_append(&fitted, "%s", end);
    free(end);
    free(head);
    return fitted;
}

char *display_name_fitted(const char *display_name, size_t columns)
{
    char *name = string_printable(display_name, "");
    const char *kept = name;
    if (is_wider(name, columns))
        source_name_drop_brackets(name, name, '(');
    if (is_wider(name, columns))
        source_name_drop_brackets(name, name, '<');
    for (const char *inner; is_wider(kept, columns) && (inner = without_outer_scope(kept));)
        kept = inner;
    char *fitted = *kept ? cut_to_fit(kept, columns) : string_fitted(display_name, columns);
    free(name);
    return fitted;
}

/* Its class and its own name, with as much of its template arguments and parameters as fits. */
static char *fitted_by_brackets(const char *name, size_t columns)
{
    const char *kept = name;
    for (const char *inner; is_wider(kept, columns) && (inner = without_outer_scope(kept)) &&
                            !memchr(kept, '<', (size_t)(inner - kept));)
        kept = inner;
    return cut_to_fit(kept, columns);
}

char **display_names_fitted(const char *const *names, size_t count, size_t columns)
{
    char **fitted = allocate(count, sizeof *fitted);
    bool *is_ambiguous = allocate(count, sizeof *is_ambiguous);
    for (size_t i = 0; i < count; i++) {
        fitted[i] = display_name_fitted(names[i], columns);
        for (size_t j = 0; j < i && strpbrk(names[i], "(<") && !is_ambiguous[i]; j++)
            if (!strcmp(fitted[i], fitted[j]) && strcmp(names[i], names[j]) != 0)
                is_ambiguous[i] = is_ambiguous[j] = true;
    }
    for (size_t i = 0; i < count; i++)
        if (is_ambiguous[i]) {
            free(fitted[i]);
            fitted[i] = fitted_by_brackets(names[i], columns);
        }
    free(is_ambiguous);
    return fitted;
}
