#include "report/survey/ranks.h"

#include "shared/launch.h"

#include <string.h>

enum { MAX_ANCESTORS = 64 };

bool ranks_is_wrapper(const char *program)
{
    static const char *const wrappers[] = {
        "sh",    "bash",       "dash",    "zsh",    "ksh",    "csh",        "tcsh",
        "env",   "time",       "timeout", "nice",   "stdbuf", "numactl",    "taskset",
        "tacho", "hwloc-bind", "nohup",   "setsid", "chrt",   "likwid-pin", "blaunch",
    };
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (!strcmp(program, wrappers[i]))
            return true;
    return launch_is_launcher(program) || launch_is_daemon(program);
}

static int by_rank(const struct surveyed_record *a, const struct surveyed_record *b)
{
    if (a->rank != b->rank)
        return ORDER(a->rank, b->rank);
    int order = strcmp(a->run, b->run);
    return order ? order : strcmp(a->launch, b->launch);
}

static int by_rank_then_start(const void *left, const void *right)
{
    const struct surveyed_record *a = left, *b = right;
    return by_rank(a, b) ? by_rank(a, b) : ORDER(a->start_unix_ns, b->start_unix_ns);
}

static const struct surveyed_record *parent_of(const struct surveyed_record *first,
                                               const struct surveyed_record *record)
{
    for (const struct surveyed_record *earlier = record; earlier > first;) {
        earlier--;
        if (earlier->pid == record->parent_pid && !strcmp(earlier->host, record->host))
            return earlier;
    }
    return NULL;
}

/* The topmost recorded ancestor, or NULL if a program that does real work is among them. */
static const struct surveyed_record *top_of_wrappers(const struct surveyed_record *first,
                                                     const struct surveyed_record *record)
{
    for (int generation = 0; generation < MAX_ANCESTORS; generation++) {
        const struct surveyed_record *parent = parent_of(first, record);
        if (!parent)
            break;
        if (!parent->is_wrapper)
            return NULL;
        record = parent;
    }
    return record;
}

static uint64_t end_of(const struct surveyed_record *record)
{
    return record->start_unix_ns + record->length_ns;
}

/* Several processes can carry one rank number, such as a script and the solver that it starts. The
 * rank itself is the busiest program whose recorded ancestors are all wrappers. If there is none,
 * it is the last image of the first process. */
static struct surveyed_record *the_rank_among(struct surveyed_record *first,
                                              const struct surveyed_record *end)
{
    struct surveyed_record *best = NULL, *topmost = first;
    uint32_t started_best = 0;
    for (struct surveyed_record *record = first; record < end; record++) {
        if (record->pid == first->pid)
            topmost = record;
        if (record->is_wrapper || (best && record->cpu_s <= best->cpu_s))
            continue;
        const struct surveyed_record *top = top_of_wrappers(first, record);
        /* An excluded shell leaves no record. What runs within the life of a worker, and is not
         * its sibling, is taken for its descendant. */
        if (!top || (best && top->parent_pid != started_best && end_of(record) <= end_of(best)))
            continue;
        best = record;
        started_best = top->parent_pid;
    }
    return best ? best : topmost;
}

size_t ranks_identify(struct surveyed_record *records, size_t count)
{
    size_t ranks = 0;
    sort_items(records, count, sizeof *records, by_rank_then_start);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !by_rank(&records[first], &records[end]))
            end++;
        if (records[first].rank >= 0) {
            the_rank_among(&records[first], &records[end])->is_rank = true;
            ranks++;
        }
    }
    return ranks;
}
