#include "report/parallel/main_program.h"

#include <string.h>

static const double least_arithmetic = 0.1; /* of the work of the program that has most */

struct rank {
    struct process_report *process;
};

typedef LIST(struct rank) rank_list;

struct program {
    const struct rank *rank; /* one of its own, or NULL */
    double seconds;
};

static int by_code(const void *left, const void *right)
{
    return strcmp(((const struct rank *)left)->process->code,
                  ((const struct rank *)right)->process->code);
}

/* The ranks are in order of their code. */
static struct program program_with_most(rank_list ranks, double (*figure)(const struct tally *))
{
    struct program most = { 0 }, current = { 0 };
    list_each (rank, ranks) {
        if (!current.rank || by_code(current.rank, rank))
            current = (struct program){ rank, 0 };
        current.seconds += figure(&rank->process->row.tally);
        most = current.seconds > most.seconds ? current : most;
    }
    return most;
}

void main_program_choose(struct report *report)
{
    rank_list ranks = { 0 };
    list_each (process, report->processes)
        if (process->rank >= 0)
            list_add(&ranks)->process = process;
    list_sort(&ranks, by_code);

    struct program working = program_with_most(ranks, tally_working_s);
    struct program computing = program_with_most(ranks, tally_arithmetic_s);
    const struct rank *chosen =
        computing.seconds > least_arithmetic * working.seconds ? computing.rank : working.rank;
    list_each (rank, ranks)
        rank->process->is_side_rank = chosen && by_code(chosen, rank);
    free(ranks.at);
}
