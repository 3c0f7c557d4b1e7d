#include "compare/pairing.h"

#include "util/strings.h"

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
    sum.name = string_format("%s", phase_kind_names[kind]);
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
