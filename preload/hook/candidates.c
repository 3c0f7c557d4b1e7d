#include "hook/candidates.h"

#include "base/text.h"
#include "loader/managed_runtime.h"
#include "shared/ascii.h"
#include "shared/record.h"
#include "shared/source_name.h"

#include <string.h>

enum {
    MAX_CANDIDATES = RECORD_MAX_REGIONS,
    INDEX_SLOTS = 2 * MAX_CANDIDATES,
    IMPORT_BITS = 1 << 18,
    STORAGE_BYTES = MAX_CANDIDATES * sizeof(struct candidate) + INDEX_SLOTS * sizeof(uint16_t),
};

/* What makes one alias a better name than another, most telling first. */
enum { RANK_EXACT = 1 << 14, RANK_GLOB = 1 << 13, RANK_IMPORTED = 1 << 12, RANK_FORTRAN = 1 << 11 };

struct collection {
    const struct module *module;
    struct candidates *candidates;
    const char *refusal_for_all;
    bool want_blas, has_decorated_blas;
};

static uint8_t imports[IMPORT_BITS / 8];

static uint32_t import_bit(const char *name, size_t length)
{
    return ascii_hash(ASCII_HASH_START, name, length) % IMPORT_BITS;
}

static void learn_import(const struct symbol *symbol, void *unused)
{
    uint32_t bit = import_bit(symbol->name, strcspn(symbol->name, "@"));
    (void)unused;
    if (!symbol->is_defined)
        imports[bit / 8] |= 1U << bit % 8;
}

void candidates_learn_imports(const struct elf_file *program)
{
    elf_file_each_function(program, learn_import, NULL);
}

static int rank_of(struct symbol_stem name, const struct pattern_matches *matches)
{
    uint32_t bit = import_bit(name.text, name.length);
    int rank = name.length < RANK_FORTRAN ? RANK_FORTRAN - 1 - (int)name.length : 0;
    rank |= (matches->any_exact ? RANK_EXACT : 0) | (matches->any_glob ? RANK_GLOB : 0);
    if (imports[bit / 8] >> bit % 8 & 1)
        rank |= RANK_IMPORTED;
    if (name.text[name.length - 1] == '_' && name.text[0] != '_')
        rank |= RANK_FORTRAN;
    return rank;
}

static struct candidate *candidate_at(struct candidates *candidates, uintptr_t address)
{
    uint16_t *index = (uint16_t *)(candidates->at + MAX_CANDIDATES);
    size_t slot = address / 16 % INDEX_SLOTS;
    for (; index[slot]; slot = (slot + 1) % INDEX_SLOTS)
        if (candidates->at[index[slot] - 1].address == address)
            return &candidates->at[index[slot] - 1];
    if (candidates->count == MAX_CANDIDATES)
        return NULL;
    index[slot] = (uint16_t)++candidates->count;
    candidates->at[candidates->count - 1].address = address;
    return &candidates->at[candidates->count - 1];
}

static void add_name(struct candidate *candidate, struct symbol_stem name,
                     const struct pattern_matches *matches)
{
    int rank = rank_of(name, matches);
    if (!candidate->name.text || rank > candidate->name_rank) {
        candidate->name = name;
        candidate->name_rank = rank;
        candidate->naming_patterns = matches->patterns;
    }
    for (size_t i = 0; i < MAX_SYMBOL_PATTERNS / 64; i++)
        candidate->patterns.bits[i] |= matches->patterns.bits[i];
}

static void consider(const struct symbol *symbol, void *context)
{
    struct collection *collection = context;
    char name[SHORT_SYMBOL_BYTES];
    if (!symbol->is_defined)
        return;
    bool may_be_blas = collection->want_blas && blas_name_may_begin(symbol->name);
    if (!may_be_blas && !patterns_exist())
        return;
    struct pattern_matches matches = patterns_match(symbol->name);
    int pattern = pattern_set_next(&matches.patterns, NO_PATTERN);
    size_t length = strcspn(symbol->name, "@");
    if (!length || (!may_be_blas && pattern == NO_PATTERN))
        return;
    name[0] = '\0';
    text_append(name, length < sizeof name ? length + 1 : sizeof name, symbol->name);

    /* With its suffix, a compiler's clone is no BLAS routine: it may have lost arguments. */
    struct blas_name blas = may_be_blas ? blas_parse_name(name) : (struct blas_name){ 0 };
    collection->has_decorated_blas |= blas.routine && !blas.is_bare;
    if (pattern == NO_PATTERN && !blas.routine)
        return;

    struct candidates *candidates = collection->candidates;
    if (!candidates->at) {
        candidates->at = memory_map(STORAGE_BYTES);
        /* A library's BLAS routines are never Go code, and finding out is slow in a large one. */
        if (patterns_exist() || collection->module->is_program)
            collection->refusal_for_all = refusal_for_module(collection->module);
    }
    if (!candidates->at) {
        pattern_note_refused(pattern, name, MEMORY_SHORTAGE);
        return;
    }
    candidates->any_asked_for |= pattern != NO_PATTERN;
    const char *refusal = collection->refusal_for_all ? collection->refusal_for_all
                                                      : refusal_for_symbol(symbol->name);
    uintptr_t address = collection->module->bias + symbol->address;
    if (symbol->is_ifunc && !refusal)
        address = ((uintptr_t(*)(void))address)();
    struct candidate *candidate = candidate_at(candidates, address);
    if (!candidate) {
        pattern_note_refused(pattern, name, TOO_MANY_HOOKS);
        return;
    }
    add_name(candidate,
             matches.names_piece || blas.routine
                 ? (struct symbol_stem){ symbol->name, length, PIECE_WHOLE }
                 : symbol_stem_of(symbol->name),
             &matches);
    candidate->size = symbol->is_ifunc ? candidate->size : symbol->size;
    candidate->refusal = refusal ? refusal : candidate->refusal;
    if (blas.routine && (!candidate->blas.routine || candidate->blas.is_bare))
        candidate->blas = blas;
}

/* Only a library that has names like dgemm_ too is trusted to mean BLAS by dgemm. */
static void distrust_bare_names(struct candidates *candidates)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < candidates->count; i++) {
        candidates->at[i].blas.routine = NULL;
        if (pattern_set_next(&candidates->at[i].patterns, NO_PATTERN) != NO_PATTERN)
            candidates->at[kept++] = candidates->at[i];
    }
    candidates->count = kept;
}

void candidates_collect(const struct symbol_source *source, const struct module *module,
                        bool want_blas, struct candidates *candidates)
{
    struct collection collection = { module, candidates, .want_blas = want_blas };
    *candidates = (struct candidates){ 0 };
    symbol_source_each_function(source, consider, &collection);
    candidates->any_blas = collection.has_decorated_blas;
    if (!collection.has_decorated_blas)
        distrust_bare_names(candidates);
}

void candidates_free(struct candidates *candidates)
{
    if (candidates->at)
        memory_unmap(candidates->at, STORAGE_BYTES);
}

#define JUMPED_TO "it is jumped to, not called"

struct refusal {
    const char *reason;
    const char *names[13]; /* without leading underscores; a final * stands for any ending */
};

static const struct refusal refusals[] = {
    { "it returns twice",
      { "setjmp", "sigsetjmp", "savectx", "vfork", "libc_vfork", "getcontext", "swapcontext" } },
    { "it acts on its caller's address",
      { "dlopen", "dlmopen", "dlsym", "dlvsym", "dl_iterate_phdr", "backtrace", "mcount",
        "fentry__", "dl_mcount*", "Unwind_*", "morestack*", "libc_dlopen_mode" } },
    { JUMPED_TO, { "restore_rt", "start_context", "x86_indirect_thunk*", "x86_return_thunk*" } },
};

const char *refusal_for_module(const struct module *module)
{
    if (strstr(module->path, "/ld-linux") || strstr(module->path, "/ld-2."))
        return "it belongs to the dynamic loader";
    return go_runtime_in(module)
               ? "it is in a Go program, whose runtime walks and moves its own stacks"
               : NULL;
}

static bool matches(const char *listed, const char *name, size_t name_length)
{
    size_t length = strcspn(listed, "*");
    return !strncmp(listed, name, length) && (listed[length] || length == name_length);
}

const char *refusal_for_symbol(const char *symbol)
{
    struct symbol_stem stem = symbol_stem_of(symbol);
    if (stem.piece == PIECE_COLD || matches("_start", stem.text, stem.length))
        return JUMPED_TO;
    size_t underscores = strspn(stem.text, "_");
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        for (const char *const *listed = refusals[i].names; *listed; listed++)
            if (matches(*listed, stem.text + underscores, stem.length - underscores))
                return refusals[i].reason;
    return NULL;
}
