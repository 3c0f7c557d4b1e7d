#include "compare/pairing.h"

#include "model/waits.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

bool same_flop_count(const struct row *a, const struct row *b)
{
    double first = tally_flops(&a->tally), second = tally_flops(&b->tally);
    return first == second || ratio_is_even(ratio(second, first));
}

static struct pair *add_pair(pair_list *pairs, char *name)
{
    struct pair *pair = list_add(pairs);
    pair->name = name;
    return pair;
}

static void set_side(struct pair *pair, enum side side, const struct row *row)
{
    pair->is_in[side] = true;
    pair->rows[side] = *row;
}

/* If both runs have the same number of compute phases, they are paired in order. Otherwise they are
 * paired by their FLOP counts. */
static void pair_compute_phases(pair_list *pairs, const struct report *const runs[SIDES])
{
    size_t counts[SIDES] = { 0 }, next = 0, number = 0;
    list_each (phase, runs[SIDE_A]->phases)
        if (phase->kind == PHASE_COMPUTE)
            set_side(add_pair(pairs, string_format("compute %zu", ++counts[SIDE_A])), SIDE_A,
                     &phase->row);
    list_each (phase, runs[SIDE_B]->phases)
        counts[SIDE_B] += phase->kind == PHASE_COMPUTE;

    list_each (phase, runs[SIDE_B]->phases) {
        size_t match = next;
        if (phase->kind != PHASE_COMPUTE)
            continue;
        number++;
        while (match < counts[SIDE_A] && counts[SIDE_A] != counts[SIDE_B] &&
               !same_flop_count(&pairs->at[match].rows[SIDE_A], &phase->row))
            match++;
        if (match < counts[SIDE_A]) {
            set_side(&pairs->at[match], SIDE_B, &phase->row);
            next = match + 1;
        } else {
            set_side(add_pair(pairs, string_format("compute %zu of B", number)), SIDE_B,
                     &phase->row);
        }
    }
}

static void pair_phases_of_kind(pair_list *pairs, const struct report *const runs[SIDES],
                                enum phase_kind kind)
{
    struct pair sum = { 0 };
    for (enum side side = 0; side < SIDES; side++)
        list_each (phase, runs[side]->phases)
            if (phase->kind == kind) {
                sum.is_in[side] = true;
                row_append(&sum.rows[side], &phase->row);
            }
    if (!sum.is_in[SIDE_A] && !sum.is_in[SIDE_B])
        return;
    sum.name = string_copy(phase_kind_names[kind]);
    *list_add(pairs) = sum;
}

pair_list pair_phases(const struct report *const runs[SIDES])
{
    pair_list pairs = { 0 };
    pair_compute_phases(&pairs, runs);
    for (enum phase_kind kind = PHASE_SERIAL; kind <= PHASE_IDLE; kind++)
        pair_phases_of_kind(&pairs, runs, kind);
    return pairs;
}

struct worker {
    int rank;
    enum side side;
    const struct thread_report *thread;
};

static int by_rank_side_and_start(const void *left, const void *right)
{
    const struct worker *a = left, *b = right;
    if (a->rank != b->rank)
        return ORDER(a->rank, b->rank);
    return a->side != b->side ? ORDER(a->side, b->side) : ORDER(a->thread, b->thread);
}

static char *name_worker(const struct worker *worker, size_t position)
{
    return worker->rank < 0
               ? string_format("#%zu %s", position, worker->thread->name)
               : string_format("rank %d #%zu %s", worker->rank, position, worker->thread->name);
}

pair_list pair_threads(const struct report *const runs[SIDES])
{
    LIST(struct worker) workers = { 0 };
    pair_list pairs = { 0 };
    size_t first_of_rank = 0, position = 0;

    for (enum side side = 0; side < SIDES; side++)
        list_each (thread, runs[side]->threads)
            if (thread->is_busy)
                *list_add(&workers) =
                    (struct worker){ runs[side]->processes.at[thread->process].under_rank, side,
                                     thread };
    list_sort(&workers, by_rank_side_and_start);
    list_each (worker, workers) {
        bool starts_rank = worker == workers.at || worker[-1].rank != worker->rank;
        first_of_rank = starts_rank ? pairs.count : first_of_rank;
        position = starts_rank || worker[-1].side != worker->side ? 0 : position + 1;
        struct pair *pair = first_of_rank + position < pairs.count
                                ? &pairs.at[first_of_rank + position]
                                : add_pair(&pairs, name_worker(worker, position + 1));
        set_side(pair, worker->side, &worker->thread->row);
        pair->threads[worker->side] = worker->thread;
        pair->kind = PART_THREAD;
        pair->is_exclusive = pair->is_in[SIDE_A] != pair->is_in[SIDE_B];
    }
    free(workers.at);
    return pairs;
}

/* With this many samples in one run, chance hardly explains that the other has none. */
static const double significant_samples = 5;
static const double shortest_wait_s = 0.001;

/* One run's side of a pair. */
struct half {
    struct pair pair;
    enum side side;
    bool is_taken;
};

typedef LIST(struct half) half_list;

static double longer_s(const struct pair *pair)
{
    return fmax(pair->rows[SIDE_A].wall_s, pair->rows[SIDE_B].wall_s);
}

int largest_change_first(const struct pair *a, const struct pair *b)
{
    int order = ORDER(fmax(fabs(pair_change_s(b)), 0), fmax(fabs(pair_change_s(a)), 0));
    order = order ? order : ORDER(longer_s(b), longer_s(a));
    return order ? order : strcmp(a->name, b->name);
}

static int by_change(const void *a, const void *b)
{
    return largest_change_first(a, b);
}

static int by_label(const struct half *a, const struct half *b)
{
    return strcmp(pair_label(&a->pair), pair_label(&b->pair));
}

static int by_label_and_module(const void *left, const void *right)
{
    const struct half *a = left, *b = right;
    int order = by_label(a, b) ? by_label(a, b) : strcmp(a->pair.module, b->pair.module);
    return order ? order : ORDER(a->side, b->side);
}

static void take(struct half *into, struct half *part)
{
    enum side side = part->side;
    into->pair.is_in[side] = part->is_taken = true;
    row_append(&into->pair.rows[side], &part->pair.rows[side]);
    into->pair.instructions[side] += part->pair.instructions[side];
    into->pair.calls[side] += part->pair.calls[side];
    into->pair.only_waits |= part->pair.only_waits;
    free(part->pair.name);
    part->pair.name = NULL;
}

/* The halves have one label. Those of one module are joined, and then those that are left. */
static void join(pair_list *pairs, struct half *first, const struct half *end)
{
    struct half *single = NULL;
    for (struct half *half = first, *into = first; ++half < end;)
        if (strcmp(half->pair.module, into->pair.module) != 0)
            into = half;
        else
            take(into, half);
    for (struct half *half = first; half < end; half++) {
        if (half->is_taken || half->pair.is_in[!half->side])
            continue;
        if (single && single->side != half->side)
            take(single, half);
        single = half->is_taken ? NULL : half;
    }
    for (struct half *half = first; half < end; half++)
        if (!half->is_taken)
            *list_add(pairs) = half->pair;
}

static pair_list joined(half_list halves)
{
    pair_list pairs = { 0 };
    list_sort(&halves, by_label_and_module);
    for (size_t first = 0, end = 0; first < halves.count; first = end) {
        while (end < halves.count && !by_label(&halves.at[first], &halves.at[end]))
            end++;
        join(&pairs, &halves.at[first], &halves.at[end]);
    }
    free(halves.at);
    return pairs;
}

static struct pair *add_half(half_list *halves, enum part_kind kind, enum side side,
                             const struct row *row)
{
    struct half *half = list_add(halves);
    *half = (struct half){ .pair.kind = kind, .pair.module = "", .side = side };
    half->pair.is_in[side] = true;
    half->pair.rows[side] = *row;
    return &half->pair;
}

enum pairing { BY_NAME_OR_ADDRESS, BY_NAME, AS_A_WHOLE };

static enum pairing pairing_of(const struct report *const runs[SIDES], const char *module)
{
    const char *a = report_build_of(runs[SIDE_A], module),
               *b = report_build_of(runs[SIDE_B], module);
    bool is_same_build = a && b && a[0] && !strcmp(a, b);
    for (enum side side = 0; side < SIDES; side++) {
        double all_s = 0, unusable_s = 0;
        list_each (function, runs[side]->functions) {
            double cpu_s = strcmp(function->module, module) ? 0 : function->row.tally.cpu_s;
            all_s += cpu_s;
            unusable_s += function->is_lost || !(function->has_symbol || is_same_build) ? cpu_s : 0;
        }
        if (unusable_s > all_s / 2)
            return AS_A_WHOLE;
    }
    return is_same_build ? BY_NAME_OR_ADDRESS : BY_NAME;
}

static void add_function(half_list *halves, enum side side, const struct hot_function *function,
                         enum pairing pairing)
{
    struct row row = { .wall_s = function->row.elapsed_s, .tally = function->row.tally };
    /* The FLOPs that a Python function gets by its share of the time are too rough to compare. */
    if (function->is_python && function->python.sums.exact_flops < function->python.sums.flops / 2)
        row.tally.flops = 0;
    struct pair *pair = add_half(halves, PART_FUNCTION, side, &row);
    pair->module = function->module;
    pair->is_python = function->is_python;
    pair->instructions[side] = function->row.work[WORK_INSTRUCTIONS];
    if (pairing == AS_A_WHOLE) {
        pair->name = string_format("%s (all)", function->module);
    } else if (function->has_symbol) {
        pair->name = string_copy(function->name);
        pair->display_name = function->display_name;
    } else if (pairing == BY_NAME_OR_ADDRESS && !function->is_lost) {
        pair->name = report_function_label(function, SIZE_MAX);
    } else {
        pair->name = string_format("%s (unnamed)", function->module);
    }
}

/* Python's functions have the time of the packaged code under them, if both runs have them. */
static void add_functions(half_list *halves, const struct report *const runs[SIDES], enum side side,
                          bool in_python)
{
    list_each (library, runs[side]->libraries) {
        enum pairing pairing = pairing_of(runs, library->module);
        list_each (function, runs[side]->functions)
            if (!strcmp(function->module, library->module) && code_has_work(&function->row) &&
                !function->is_python && !(in_python && function->serves_python))
                add_function(halves, side, function, pairing);
    }
    list_each (function, runs[side]->functions)
        if (in_python && function->is_python && !function->is_given_to_callers &&
            code_has_work(&function->row))
            add_function(halves, side, function, BY_NAME);
}

/* Whether the other run's time could hold this side's function under another name: its module is
 * not in that run, but one that this run lacks is, and either has no names. */
static bool may_be_renamed(const struct pair *pair, enum side side,
                           const struct report *const runs[SIDES])
{
    if (pair->is_python || report_build_of(runs[!side], pair->module))
        return false;
    list_each (library, runs[!side]->libraries)
        if (library->row.tally.cpu_s > pair->rows[side].tally.cpu_s / significant_samples &&
            !report_build_of(runs[side], library->module) &&
            (!pair->display_name || pairing_of(runs, library->module) == AS_A_WHOLE))
            return true;
    return false;
}

/* For a function that only this side has samples in. */
static void judge_lack(struct pair *pair, enum side side, const struct report *const runs[SIDES])
{
    const struct tally *own = &pair->rows[side].tally, *other = &runs[!side]->total.tally;
    double sample_s = ratio(other->cpu_s, other->samples);
    pair->lack_is_zero = sample_s > 0 && !may_be_renamed(pair, side, runs);
    pair->is_exclusive = pair->lack_is_zero && own->samples >= significant_samples &&
                         own->cpu_s >= significant_samples * sample_s;
}

pair_list pair_functions(const struct report *const runs[SIDES], enum measure measure)
{
    bool in_python = measure != MEASURE_INSTRUCTIONS && runs[SIDE_A]->stacks.python_s > 0 &&
                     runs[SIDE_B]->stacks.python_s > 0;
    half_list halves = { 0 };
    for (enum side side = 0; side < SIDES; side++)
        add_functions(&halves, runs, side, in_python);
    pair_list pairs = joined(halves);
    list_each (pair, pairs)
        for (enum side side = 0; side < SIDES; side++) {
            struct tally *own = &pair->rows[side].tally;
            if (!pair->is_in[!side])
                judge_lack(pair, side, runs);
            if (own->flops <= 0 || own->samples < significant_samples)
                own->flops_source = FLOPS_BY_NOTHING;
            pair->only_waits |= tally_mostly_waits(own);
        }
    list_sort(&pairs, by_change);
    return pairs;
}

/* It frees the name. */
static void add_wait(pair_list *pairs, enum side side, char *name, double seconds)
{
    struct pair *found = NULL;
    list_each (pair, *pairs)
        found = strcmp(pair->name, name) ? found : pair;
    if (!found)
        *(found = list_add(pairs)) =
            (struct pair){ PART_WAIT, string_copy(name), .is_in = { true, true },
                           .rows = { { .is_sampled = true }, { .is_sampled = true } } };
    found->rows[side].wall_s += seconds;
    free(name);
}

/* Lines and addresses change from build to build, so a caller is known by its name. */
static char *name_of_wait(const struct stacks *stacks, const struct charge *wait)
{
    const struct tree_frame *caller = &stacks->tree.frames.at[wait->caller];
    const char *phrase = wait_kind_names[wait->kind].phrase;
    return wait->caller ? string_format("%s, asleep %s",
                                        caller->symbol ? caller->label : caller->module, phrase)
                        : string_format("sleep %s", phrase);
}

static void add_waits_of(pair_list *pairs, enum side side, const struct report *run, bool by_caller)
{
    const double *part_s = run->elapsed.part_s;
    struct busy_waits busy = waits_on_cpu(run);
    double unplaced_s = part_s[PART_ASLEEP];
    list_each (wait, run->stacks.waits)
        if (by_caller && wait->kind != WAIT_UNKNOWN && wait->elapsed_s >= shortest_wait_s) {
            add_wait(pairs, side, name_of_wait(&run->stacks, wait), wait->elapsed_s);
            unplaced_s -= wait->elapsed_s;
        }
    add_wait(pairs, side, string_copy(by_caller ? "other sleep" : "sleep or I/O"),
             fmax(unplaced_s, 0));
    add_wait(pairs, side, string_copy("waiting for a CPU"),
             part_s[PART_QUEUED] + part_s[PART_STOLEN]);
    add_wait(pairs, side, string_copy("being stopped"), part_s[PART_STOPPED]);
    add_wait(pairs, side, string_copy("MPI"), busy.mpi_s);
    add_wait(pairs, side, string_copy("spinning or OpenMP"), busy.spinning_s);
}

pair_list pair_waits(const struct report *const runs[SIDES])
{
    pair_list pairs = { 0 };
    size_t kept = 0;
    for (enum side side = 0; side < SIDES; side++)
        add_waits_of(&pairs, side, runs[side],
                     runs[SIDE_A]->elapsed.has_kinds && runs[SIDE_B]->elapsed.has_kinds);
    list_each (pair, pairs)
        if (fmax(pair->rows[SIDE_A].wall_s, pair->rows[SIDE_B].wall_s) >= shortest_wait_s)
            pairs.at[kept++] = *pair;
        else
            free(pair->name);
    pairs.count = kept;
    list_sort(&pairs, by_change);
    return pairs;
}

static bool has_function(const struct report *run, const struct pair *region)
{
    list_each (function, run->functions)
        if (!strcmp(function->name, region->name) ||
            !strcmp(function->display_name, region->display_name))
            return true;
    return false;
}

/* A run may lack a region only because it was not asked to hook it. */
pair_list pair_regions(const struct report *const runs[SIDES])
{
    half_list halves = { 0 };
    for (enum side side = 0; side < SIDES; side++)
        list_each (region, runs[side]->regions) {
            struct pair *pair = add_half(&halves, PART_REGION, side, &region->row);
            pair->name = string_copy(region->name);
            pair->display_name = region->display_name;
            pair->calls[side] = region->calls;
        }
    pair_list pairs = joined(halves);
    list_each (pair, pairs) {
        const struct report *other = runs[pair->is_in[SIDE_A] ? SIDE_B : SIDE_A];
        pair->is_exclusive =
            pair->is_in[SIDE_A] != pair->is_in[SIDE_B] && !has_function(other, pair);
    }
    list_sort(&pairs, by_change);
    return pairs;
}
