/* From a function's symbol to its name in the source. The library matches names by this and the
 * command shows them by it, so the two always agree. Nothing here allocates. */
#ifndef TACHO_SHARED_SOURCE_NAME_H
#define TACHO_SHARED_SOURCE_NAME_H

#include <stdbool.h>
#include <stddef.h>

#define ANONYMOUS_NAMESPACE "(anonymous namespace)"

/* After a function's symbol, this names the region that its OpenMP bodies share. */
#define OPENMP_BODIES_SUFFIX "._omp_fn"

/* What a compiler made of a function. Of several that apply, the later one counts. */
enum piece_kind {
    PIECE_WHOLE,
    PIECE_CLONE,    /* all of it, for some callers or some CPUs: .constprop, .isra, .avx2 */
    PIECE_PART,     /* what is left to call once its first lines are inlined */
    PIECE_OUTLINED, /* the body of an OpenMP construct */
    PIECE_COLD,     /* its unlikely paths, which are jumped to */
};

/* The symbol of the function that a piece belongs to, with no version. It is not terminated, and
 * is empty for the OpenMP bodies of clang before version 17. */
struct symbol_stem {
    const char *text;
    size_t length;
    enum piece_kind piece;
};

struct symbol_stem symbol_stem_of(const char *symbol);

bool symbol_is_mangled(struct symbol_stem stem);

enum {
    SOURCE_NAME_BYTES = 1 << 20, /* room for the name of any real function */
    SHORT_SYMBOL_BYTES = 1024,   /* for a symbol in a message, which may be cut */
};

/* The demangler works on the stack. This is the most that source_name_write can need. */
size_t source_name_stack_bytes(struct symbol_stem stem);

/* Writes "grid::Mesh::relax(int, double)", "module::name" or "name", cut to fit. */
void source_name_write(struct symbol_stem stem, char *name, size_t size);

/* Removes from a C++ name what its author did not write: ABI tags, inline namespaces, and the
 * standard library's default template arguments. */
void source_name_tidy(char *name);

/* Copies a name without its parameters, for '(', or its template arguments, for '<'. An anonymous
 * namespace goes too. The copy may overwrite the name. */
void source_name_drop_brackets(char *copy, const char *name, char opening);

/* If `at` begins the word "operator" in this name, returns the end of the operator's signs, which
 * may look like brackets. Otherwise returns `at`. */
const char *source_name_skip_operator(const char *name, const char *at);

/* Returns what follows the bracket that closes the one at `at`, or the end of the name. */
const char *source_name_skip_brackets(const char *at);

static inline bool is_identifier_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$' || (unsigned char)c >= 0x80;
}

#endif
