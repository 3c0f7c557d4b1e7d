#include "hook/candidates.h"

#include "abi/ascii.h"
#include "base/text.h"
#include "hook/patterns.h"
#include "hook/refusals.h"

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
    const struct symbol_file *file;
    const struct module *module;
    struct candidates *candidates;
    bool want_blas, has_decorated_blas;
};

static uint8_t imports[IMPORT_BITS / 8];

static uint32_t import_bit(const char *name, size_t length)
{
    return ascii_hash(ASCII_HASH_START, name, length) % IMPORT_BITS;
}

static void learn_import(const struct symbol *symbol, void *unused)
{
    uint32_t bit = import_bit(symbol->name, symbol_base_length(symbol->name));
    (void)unused;
    if (!symbol->is_defined)
        imports[bit / 8] |= 1U << bit % 8;
}

void candidates_learn_imports(const struct symbol_file *program)
{
    symbols_each(program, learn_import, NULL);
}

static int rank_of(const char *name, int pattern)
{
    size_t length = strlen(name);
    uint32_t bit = import_bit(name, length);
    int rank = MAX_SYMBOL_LENGTH - (int)length;
    for (; pattern != NO_PATTERN; pattern = patterns_match(name, pattern))
        rank |= pattern_is_exact(pattern) ? RANK_EXACT : RANK_GLOB;
    if (imports[bit / 8] >> bit % 8 & 1)
        rank |= RANK_IMPORTED;
    if (name[length - 1] == '_' && name[0] != '_')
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

static void add_name(struct candidate *candidate, const struct symbol *symbol, const char *name,
                     int pattern)
{
    int rank = rank_of(name, pattern);
    bool is_better = !candidate->name || rank > candidate->name_rank;
    if (is_better) {
        candidate->name = symbol->name;
        candidate->name_length = strlen(name);
        candidate->name_rank = rank;
        __builtin_memset(candidate->naming_patterns, 0, sizeof candidate->naming_patterns);
    }
    for (; pattern != NO_PATTERN; pattern = patterns_match(name, pattern)) {
        candidate->patterns[pattern / 64] |= UINT64_C(1) << pattern % 64;
        candidate->naming_patterns[pattern / 64] |= (uint64_t)is_better << pattern % 64;
    }
}

static void consider(const struct symbol *symbol, void *context)
{
    struct collection *collection = context;
    char name[MAX_SYMBOL_LENGTH + 1];
    size_t length = symbol_base_length(symbol->name);
    if (!symbol->is_defined || !length || length > MAX_SYMBOL_LENGTH)
        return;
    name[0] = '\0';
    text_append(name, length + 1, symbol->name);

    /* A compiler's clone of a routine may have lost arguments. */
    bool is_whole = symbol->name[length] != '.';
    struct blas_name blas =
        collection->want_blas && is_whole ? blas_parse_name(name) : (struct blas_name){ 0 };
    int pattern = patterns_match(name, NO_PATTERN);
    collection->has_decorated_blas |= blas.routine && !blas.is_bare;
    if (pattern == NO_PATTERN)
        patterns_note_if_similar(name);
    if (pattern == NO_PATTERN && !blas.routine)
        return;

    const char *refusal = refusal_for(collection->file, name);
    uintptr_t address = collection->module->bias + symbol->address;
    if (symbol->is_ifunc && !refusal)
        address = ((uintptr_t(*)(void))address)();
    struct candidate *candidate = candidate_at(collection->candidates, address);
    if (!candidate) {
        pattern_note_refused(pattern, name, TOO_MANY_HOOKS);
        return;
    }
    add_name(candidate, symbol, name, pattern);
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
        if (candidate_next_pattern(candidates->at[i].patterns, NO_PATTERN) != NO_PATTERN)
            candidates->at[kept++] = candidates->at[i];
    }
    candidates->count = kept;
}

bool candidates_collect(const struct symbol_file *file, const struct module *module, bool want_blas,
                        struct candidates *candidates)
{
    struct collection collection = { file, module, candidates, want_blas, false };
    *candidates = (struct candidates){ .at = memory_map(STORAGE_BYTES) };
    if (!candidates->at)
        return false;
    symbols_each(file, consider, &collection);
    if (!collection.has_decorated_blas)
        distrust_bare_names(candidates);
    return true;
}

void candidates_free(struct candidates *candidates)
{
    memory_unmap(candidates->at, STORAGE_BYTES);
}

int candidate_next_pattern(const uint64_t *bits, int after)
{
    for (int pattern = after + 1; pattern < MAX_SYMBOL_PATTERNS; pattern++)
        if (bits[pattern / 64] >> pattern % 64 & 1)
            return pattern;
    return NO_PATTERN;
}
