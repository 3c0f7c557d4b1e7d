#include "metrics/hot_functions.h"

#include "read/function_table.h"
#include "util/strings.h"

#include <inttypes.h>
#include <string.h>

enum {
    SPOT_SLOTS = 1 << 17,
    MAX_PROBES = 64,
    SPOT_BYTES = 16,       /* functions begin on such a boundary */
    UNNAMED_BYTES = 0x400, /* code with no symbol is shown in pieces of this size */
    MAX_MODULES = 1024,
    SHOWN_FUNCTIONS = 10,
    NO_MODULE = 0,
};

static const double least_share = 0.005;

struct spot {
    uint64_t address; /* as in the module's file */
    size_t module;
    double cpu_s;
};

struct module_name {
    char *path;
    uint64_t end;
    double cpu_s;
};

struct hot_spots {
    LIST(struct spot) all;
    uint32_t slots[SPOT_SLOTS]; /* a hash table of places in that list, counted from 1 */
    LIST(struct module_name) modules;
    double cpu_s;
};

struct hot_spots *hot_spots_create(void)
{
    struct hot_spots *spots = allocate(1, sizeof *spots);
    list_add(&spots->modules)->path = string_format("generated code");
    return spots;
}

static size_t module_index(struct hot_spots *spots, const struct record_module *module)
{
    uint64_t end = module->end - module->load_bias;
    for (size_t i = NO_MODULE + 1; i < spots->modules.count; i++)
        if (spots->modules.at[i].end == end && !strcmp(spots->modules.at[i].path, module->path))
            return i;
    if (spots->modules.count == MAX_MODULES)
        return NO_MODULE;
    *list_add(&spots->modules) = (struct module_name){ string_format("%s", module->path), end, 0 };
    return spots->modules.count - 1;
}

/* A spot that finds no room is a rare one, and is left out. */
static void add_spot(struct hot_spots *spots, size_t module, uint64_t address, double cpu_s)
{
    uint64_t hash = (address / SPOT_BYTES + (module << 40)) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    spots->cpu_s += cpu_s;
    spots->modules.at[module].cpu_s += cpu_s;
    for (size_t probe = 0; probe < MAX_PROBES; probe++) {
        uint32_t *slot = &spots->slots[(hash + probe) % SPOT_SLOTS];
        if (!*slot) {
            *list_add(&spots->all) = (struct spot){ address, module, 0 };
            *slot = (uint32_t)spots->all.count;
        }
        struct spot *spot = &spots->all.at[*slot - 1];
        if (spot->module == module && spot->address / SPOT_BYTES == address / SPOT_BYTES) {
            spot->cpu_s += cpu_s;
            return;
        }
    }
}

void hot_spots_add(struct hot_spots *spots, const struct history *history, struct window window)
{
    const struct recording *recording = history->recording;
    size_t *indices = allocate(recording->modules.count, sizeof *indices);
    for (size_t i = 0; i < recording->modules.count; i++)
        indices[i] = module_index(spots, recording->modules.at[i]);

    list_each (thread, history->threads)
        list_each (stretch, thread->stretches) {
            double cpu_s = stretch->tally.cpu_s * stretch_share(stretch, window);
            if (!stretch->sample || cpu_s <= 0)
                continue;
            uint64_t pc = stretch->sample->pc;
            size_t i = recording->modules.count;
            while (i && (pc < recording->modules.at[i - 1]->start ||
                         pc >= recording->modules.at[i - 1]->end))
                i--;
            add_spot(spots, i ? indices[i - 1] : NO_MODULE,
                     i ? pc - recording->modules.at[i - 1]->load_bias : 0, cpu_s);
        }
    free(indices);
}

static int by_place(const void *left, const void *right)
{
    const struct spot *a = left, *b = right;
    return a->module != b->module ? ORDER(a->module, b->module) : ORDER(a->address, b->address);
}

/* The spots are one module's, in order of address. */
static void name_spots(const struct hot_spots *spots, const struct spot *first,
                       const struct spot *end, struct report *report)
{
    const struct module_name *module = &spots->modules.at[first->module];
    const char *slash = strrchr(module->path, '/');
    struct function_table table = { 0 };
    if (first->module != NO_MODULE)
        function_table_load(&table, module->path, module->end);

    for (const struct spot *spot = first; spot < end;) {
        const struct function *function = function_table_find(&table, spot->address);
        uint64_t piece = spot->address / UNNAMED_BYTES;
        double share = 0;
        for (; spot < end && function_table_find(&table, spot->address) == function &&
               (function || spot->address / UNNAMED_BYTES == piece);
             spot++)
            share += spot->cpu_s / spots->cpu_s;
        if (share < least_share)
            continue;
        *list_add(&report->functions) =
            (struct hot_function){ function ? string_from_bytes(function->name)
                                   : first->module == NO_MODULE
                                       ? string_format("?")
                                       : string_format("+0x%" PRIx64, piece * UNNAMED_BYTES),
                                   string_from_bytes(slash ? slash + 1 : module->path), share };
    }
    function_table_free(&table);
}

static int hottest_first(const void *left, const void *right)
{
    const struct hot_function *a = left, *b = right;
    return a->share != b->share ? ORDER(b->share, a->share) : strcmp(a->name, b->name);
}

void hot_spots_finish(struct hot_spots *spots, struct report *report)
{
    size_t used = spots->all.count;
    list_sort(&spots->all, by_place);
    for (size_t first = 0, end = 0; first < used; first = end) {
        size_t module = spots->all.at[first].module;
        while (end < used && spots->all.at[end].module == module)
            end++;
        if (spots->modules.at[module].cpu_s >= least_share * spots->cpu_s)
            name_spots(spots, &spots->all.at[first], &spots->all.at[end], report);
    }
    list_sort(&report->functions, hottest_first);
    while (report->functions.count > SHOWN_FUNCTIONS) {
        struct hot_function *last = &report->functions.at[--report->functions.count];
        free(last->name);
        free(last->module);
    }
    list_each (module, spots->modules)
        free(module->path);
    free(spots->modules.at);
    free(spots->all.at);
    free(spots);
}
