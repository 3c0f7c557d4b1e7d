/* The symbol half of abi/query.h. */
#include "abi/environment.h"
#include "abi/query.h"
#include "arch/detour.h"
#include "base/toolbox.h"
#include "hook/blas_routines.h"
#include "hook/refusals.h"

#include <stdio.h>

struct query {
    struct symbol_file file;
    const char *glob;
    query_symbol_fn *visit;
    void *context;
};

static void answer(const struct symbol *symbol, void *context)
{
    const struct query *query = context;
    char name[MAX_SYMBOL_LENGTH + 1];
    snprintf(name, sizeof name, "%.*s", (int)symbol_base_length(symbol->name), symbol->name);
    if (!symbol->is_defined || !toolbox_glob_matches(query->glob, name))
        return;

    const char *refusal = refusal_for(&query->file, name);
    /* Which code an IFUNC stands for is known only once it is loaded. */
    if (!refusal && !symbol->is_ifunc) {
        struct detour detour;
        uintptr_t entry;
        struct span code = symbols_code_at(&query->file, symbol->address, &entry);
        refusal = detour_plan(code, entry, symbol->size, &detour);
    }
    query->visit(name, refusal, blas_parse_name(name).routine, query->context);
}

const char *query_symbols(const char *path, const char *glob, query_symbol_fn *visit, void *context)
{
    struct query query = { .glob = glob, .visit = visit, .context = context };
    const char *failure = detour_prepare();
    failure = failure ? failure : symbols_load();
    failure = failure ? failure : symbols_open(path, &query.file);
    if (failure)
        return failure;
    symbols_each(&query.file, answer, &query);
    symbols_close(&query.file);
    return NULL;
}
