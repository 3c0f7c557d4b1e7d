#include "report/functions/functions.h"

#include "findings/codes.h"
#include "report/functions/footprints.h"
#include "symbols/function_table.h"
#include "util/strings.h"

#include <elf.h>
#include <math.h>
#include <string.h>

enum { SPOT_SLOTS = 1 << 17, MAX_PROBES = 64, MAX_MODULES = 1024, NO_MODULE = 0 };

struct spot {
    size_t module;
    uint64_t address; /* as in the module's file */
    struct code_row row;
};

struct spot_module {
    struct code_origin origin;
    struct code_row unplaced; /* of rare spots that found no room */
};

struct hot_spots {
    LIST(struct spot) all;
    LIST(struct spot_module) modules;
    uint32_t slots[SPOT_SLOTS]; /* a hash table of places in `all`, counted from 1 */
    struct saved_names *names;
    struct report *report; /* its bins say how many CPUs were busy when */
};

/* Of the cache. Between the two, the evidence says nothing. */
static const double near_footprint = 0.6, far_footprint = 1.2;

/* One record's view of the spots. */
struct gathering {
    struct hot_spots *spots;
    const struct recording *recording;
    size_t *module_indices, generated_index;
};

struct hot_spots *hot_spots_create(struct report *report, struct saved_names *names)
{
    struct hot_spots *spots = allocate(1, sizeof *spots);
    list_add(&spots->modules)->origin.is_generated = true;
    spots->report = report;
    spots->names = names;
    return spots;
}

/* A NULL module stands for the process's generated code. */
static size_t module_index(struct hot_spots *spots, const struct recording *recording,
                           const struct loaded_module *module)
{
    struct code_origin origin = saved_names_origin(spots->names, recording, module);
    size_t i = 0;
    while (i < spots->modules.count && !code_origin_is(&spots->modules.at[i].origin, &origin))
        i++;
    if (i == spots->modules.count && i < MAX_MODULES)
        list_add(&spots->modules)->origin = origin;
    else
        code_origin_free(&origin);
    return i < MAX_MODULES ? i : NO_MODULE;
}

static struct code_row *row_in(struct hot_spots *spots, size_t module, uint64_t address)
{
    uint64_t hash = (address + (module << 40)) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    for (size_t probe = 0; probe < MAX_PROBES; probe++) {
        uint32_t *slot = &spots->slots[(hash + probe) % SPOT_SLOTS];
        if (!*slot) {
            *list_add(&spots->all) = (struct spot){ .module = module, .address = address };
            *slot = (uint32_t)spots->all.count;
        }
        struct spot *spot = &spots->all.at[*slot - 1];
        if (spot->module == module && spot->address == address)
            return &spot->row;
    }
    return &spots->modules.at[module].unplaced;
}

/* The result is valid until the next call. */
static struct code_row *row_at(const struct gathering *gathering, uint64_t pc)
{
    const struct loaded_module *loaded = recording_module_at(gathering->recording, pc);
    size_t module = loaded ? gathering->module_indices[loaded - gathering->recording->modules.at]
                           : gathering->generated_index;
    uint64_t address = loaded ? pc - loaded->load_bias : pc;
    return row_in(gathering->spots, module, module == NO_MODULE ? 0 : address);
}

/* A sample with no arithmetic near it, or in a BLAS call, does not say whether it was counted. */
static bool was_being_counted(const struct recording *recording, const struct sample *sample)
{
    if (sample->is_withdrawn)
        return false;
    list_each (code, recording->counted_code)
        if (sample->pc >= code->start && sample->pc < code->end &&
            (sample->is_in_counted_code || sample->time_ns >= code->since_ns))
            return true;
    return false;
}

/* Time in a BLAS call's arithmetic, times the doubles that a vector of its width holds. */
static double blas_lane_s(const struct stretch *stretch)
{
    double lanes = fmax(stretch->tally.widest_bits / 64.0, 1);
    return lanes * tally_arithmetic_s(&stretch->tally) * stretch->blas_share;
}

struct blas_rate {
    double flops, estimated_flops;
};

/* The FLOPs of BLAS calls go to the functions that did them, in proportion to that. */
static struct blas_rate blas_flops_per_lane_s(const struct history *history, struct window window)
{
    struct blas_rate sum = { 0, 0 };
    double lane_s = 0;
    if (history->recording->process.flops_mode != FLOPS_BLAS || !history->recording->regions.count)
        return sum;
    list_each (thread, history->threads)
        list_each (stretch, thread->stretches) {
            double share = stretch_share(stretch, window);
            sum.flops += (stretch->tally.flops - stretch->tally.code_flops) * share;
            sum.estimated_flops += stretch->tally.estimated_flops * share;
            lane_s += stretch->sample ? blas_lane_s(stretch) * share : 0;
        }
    double scale = lane_s > 0 ? 1 / lane_s : 0;
    return (struct blas_rate){ sum.flops * scale, sum.estimated_flops * scale };
}

static bool is_at_avx(const struct recording *recording, const struct sample *sample)
{
    enum { EVEX = 0x62, LONG_VEX = 0xc4, SHORT_VEX = 0xc5 };
    uint8_t first = sample->code[SAMPLE_CODE_BEFORE];
    return recording->process.machine == EM_X86_64 &&
           (first == EVEX || first == LONG_VEX || first == SHORT_VEX);
}

/* It is known only for a thread's whole life, so a window has none. */
static double system_share(const struct gathering *gathering, const struct thread_totals *totals)
{
    return gathering->spots->report->is_windowed || !totals->reading.cpu_ns
               ? 0
               : fmin((double)totals->system_ns / (double)totals->reading.cpu_ns, 1);
}

/* A stretch's counts are those of all the code that ran in it, so only its time and clock are the
 * sampled function's. */
static void add_stretch(const struct gathering *gathering, const struct thread_history *thread,
                        const struct stretch *stretch, struct blas_rate blas_rate)
{
    double share = stretch_share(stretch, gathering->spots->report->window);
    struct tally time = stretch->tally;
    time.cpu_s = tally_program_s(&time);
    if (time.cpu_s <= 0 || share <= 0)
        return;
    time.copying_s = time.hooks_s = time.code_flops = time.instructions = time.thinly_sampled_s = 0;
    bool is_counted = !gathering->spots->report->is_windowed &&
                      coverage_missed_s(&time.coverage) <= 0 &&
                      was_being_counted(gathering->recording, stretch->sample);
    double lane_s = is_counted ? 0 : blas_lane_s(stretch);
    time.flops = blas_rate.flops * lane_s;
    time.estimated_flops = blas_rate.estimated_flops * lane_s;
    time.flops_source = time.flops > 0 ? FLOPS_BY_BLAS : FLOPS_BY_NOTHING;
    time.may_overcount &= stretch->sample->is_in_counted_code;

    struct code_row *row = row_at(gathering, stretch->sample->pc);
    tally_add(&row->tally, &time, share);
    row->elapsed_s +=
        time.cpu_s * share * report_elapsed_share(gathering->spots->report, stretch->window);
    row->counted_s += is_counted ? time.cpu_s * share : 0;
    row->avx_samples += is_at_avx(gathering->recording, stretch->sample) ? share : 0;
    row->system_s += time.cpu_s * share * system_share(gathering, &thread->log->totals);
    if (time.widest_bits || time.kind_s[CODE_SCALAR] > 0)
        row->width_s[work_measure_of_width(time.widest_bits)] += time.cpu_s * share;
}

static void add_counted_code(const struct gathering *gathering)
{
    const struct recording *recording = gathering->recording;
    const struct report *report = gathering->spots->report;
    struct footprint *footprints =
        footprints_of(recording, fmax(ratio((double)report->ranks, (double)report->hosts), 1));
    for (size_t i = 0; i < recording->counted_code.count; i++) {
        const struct counted_code *code = &recording->counted_code.at[i];
        struct code_row counted = {
            .tally.flops_source = FLOPS_BY_CODE,
            .far_samples = footprints[i].share_of_cache > far_footprint ? footprints[i].samples : 0,
            .near_samples =
                footprints[i].share_of_cache < near_footprint ? footprints[i].samples : 0,
        };
        for (int measure = 0; measure < WORK_MEASURES; measure++) {
            counted.work[measure] = code->work[measure];
            counted.tally.flops += measure < FLOP_WIDTHS ? code->work[measure] : 0;
        }
        counted.tally.code_flops = counted.tally.flops;
        code_row_add(row_at(gathering, code->start), &counted);
    }
    free(footprints);
}

void hot_spots_add(struct hot_spots *spots, const struct history *history)
{
    const struct recording *recording = history->recording;
    struct gathering gathering = { spots, recording,
                                   allocate(recording->modules.count, sizeof(size_t)),
                                   module_index(spots, recording, NULL) };
    for (size_t i = 0; i < recording->modules.count; i++)
        gathering.module_indices[i] = module_index(spots, recording, &recording->modules.at[i]);

    struct blas_rate blas_rate = blas_flops_per_lane_s(history, spots->report->window);
    list_each (thread, history->threads)
        list_each (stretch, thread->stretches)
            if (stretch->sample)
                add_stretch(&gathering, thread, stretch, blas_rate);
    /* Counted work is not placed in time, so a window has none. */
    if (!spots->report->is_windowed)
        add_counted_code(&gathering);
    free(gathering.module_indices);
}

struct listing {
    struct report *report;
    struct saved_names *names;
    struct tally all;
    bool everything;
};

/* One unbroken range of a function's code. */
struct piece {
    const struct function *function;
    struct code_row row;
};

typedef LIST(struct piece) piece_list;

static double share_of_time(const struct listing *listing, const struct code_row *row)
{
    return listing->all.cpu_s > 0 ? row->tally.cpu_s / listing->all.cpu_s : 0;
}

static bool matters(const struct listing *listing, const struct code_row *row)
{
    return share_of_time(listing, row) >= LEAST_LISTED_SHARE ||
           (row->tally.flops > LEAST_LISTED_SHARE * listing->all.flops &&
            !tally_flops_are_strays(&listing->all));
}

static bool is_listed(const struct listing *listing, const struct code_row *row)
{
    return matters(listing, row) ||
           (listing->everything && (row->tally.cpu_s > 0 || row->tally.flops > 0));
}

/* Equal for the pieces of one function. */
static int by_whole(const struct function *a, const struct function *b)
{
    if (a->has_symbol && b->has_symbol)
        return strcmp(a->display_name, b->display_name);
    return a->has_symbol != b->has_symbol ? ORDER(a->has_symbol, b->has_symbol)
                                          : ORDER(a->start, b->start);
}

static int by_whole_then_time(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
    int order = by_whole(a->function, b->function);
    return order ? order : ORDER(b->row.tally.cpu_s, a->row.tally.cpu_s);
}

static void add_function(const struct listing *listing, struct function_table *table,
                         const struct piece *whole, const char *module)
{
    const struct function *function = whole->function;
    bool is_located = matters(listing, &whole->row);
    if (is_located)
        function_table_locate(table, function);
    is_located &= function->file != NULL;
    *list_add(&listing->report->functions) = (struct hot_function){
        .name = string_copy(function->whole_name),
        .display_name = string_copy(function->display_name),
        .module = string_copy(module),
        .file = is_located ? string_copy(function->file) : NULL,
        .line = is_located ? function->line : 0,
        .has_symbol = function->has_symbol,
        .is_lost = function->is_lost,
        .share = share_of_time(listing, &whole->row),
        .row = whole->row,
    };
}

static void report_lost_names(const struct listing *listing, const struct function_table *table,
                              const char *path)
{
    bool is_outdated = function_table_is_outdated(table);
    findings_add(&listing->report->findings,
                 is_outdated ? FINDING_BINARY_CHANGED : FINDING_BINARY_MISSING,
                 "%s is %s, and its names were not saved, so its code is shown by address. Run "
                 "'tacho report' once where that build is, or profile again.",
                 path, is_outdated ? "no longer the file that ran" : "not here");
}

/* The spots are one module's, in order of address. */
static void list_functions(const struct listing *listing, const struct code_origin *origin,
                           const char *module, const struct spot *spot, const struct spot *end)
{
    struct function_table *table = function_table_open(origin, listing->names);
    struct code_row lost = { 0 };
    piece_list pieces = { 0 };

    for (; spot < end; spot++) {
        const struct function *function = function_table_find(table, spot->address);
        if (!pieces.count || pieces.at[pieces.count - 1].function != function)
            list_add(&pieces)->function = function;
        code_row_add(&pieces.at[pieces.count - 1].row, &spot->row);
        if (function->is_lost)
            code_row_add(&lost, &spot->row);
    }
    if (matters(listing, &lost))
        report_lost_names(listing, table, origin->path);
    list_sort(&pieces, by_whole_then_time);
    for (size_t first = 0, next = 1; first < pieces.count; first = next++) {
        struct piece *whole = &pieces.at[first];
        for (; next < pieces.count && !by_whole(whole->function, pieces.at[next].function); next++)
            code_row_add(&whole->row, &pieces.at[next].row);
        if (is_listed(listing, &whole->row))
            add_function(listing, table, whole, module);
    }
    free(pieces.at);
    function_table_close(table);
}

/* Each process with a map of its generated code is a module of its own, under the same name. */
static void add_library(const struct listing *listing, const struct code_origin *origin,
                        const char *module, const struct code_row *row)
{
    struct library_report *found = NULL;
    list_each (library, listing->report->libraries)
        found = strcmp(library->module, module) ? found : library;
    char *build = code_origin_build(origin);
    if (origin->is_generated || (found && strcmp(found->build, build) != 0))
        build[0] = '\0';
    if (!found) {
        found = list_add(&listing->report->libraries);
        found->module = string_copy(module);
    }
    free(found->build);
    found->build = build;
    code_row_add(&found->row, row);
    found->share = share_of_time(listing, &found->row);
}

static int by_place(const void *left, const void *right)
{
    const struct spot *a = left, *b = right;
    return a->module != b->module ? ORDER(a->module, b->module) : ORDER(a->address, b->address);
}

static int by_weight(const struct code_row *a, const struct code_row *b)
{
    int order = ORDER(b->tally.cpu_s, a->tally.cpu_s);
    return order ? order : ORDER(b->tally.flops, a->tally.flops);
}

static int hottest_function_first(const void *left, const void *right)
{
    const struct hot_function *a = left, *b = right;
    return by_weight(&a->row, &b->row) ? by_weight(&a->row, &b->row) : strcmp(a->name, b->name);
}

static int hottest_library_first(const void *left, const void *right)
{
    const struct library_report *a = left, *b = right;
    return by_weight(&a->row, &b->row) ? by_weight(&a->row, &b->row) : strcmp(a->module, b->module);
}

void hot_spots_finish(struct hot_spots *spots, bool everything, bool names_all)
{
    struct report *report = spots->report;
    struct listing listing = { report, spots->names, .everything = everything };
    list_each (spot, spots->all)
        tally_add(&listing.all, &spot->row.tally, 1);
    list_each (module, spots->modules)
        tally_add(&listing.all, &module->unplaced.tally, 1);

    list_sort(&spots->all, by_place);
    for (size_t first = 0, end = 0; first < spots->all.count; first = end) {
        size_t index = spots->all.at[first].module;
        const struct spot_module *module = &spots->modules.at[index];
        struct code_row sum = module->unplaced;
        for (; end < spots->all.count && spots->all.at[end].module == index; end++)
            code_row_add(&sum, &spots->all.at[end].row);
        char *name = string_from_bytes(code_origin_name(&module->origin));
        add_library(&listing, &module->origin, name, &sum);
        if (names_all || is_listed(&listing, &sum))
            list_functions(&listing, &module->origin, name, &spots->all.at[first],
                           &spots->all.at[end]);
        free(name);
    }
    list_sort(&report->functions, hottest_function_first);
    list_sort(&report->libraries, hottest_library_first);

    list_each (module, spots->modules)
        code_origin_free(&module->origin);
    free(spots->modules.at);
    free(spots->all.at);
    free(spots);
}
