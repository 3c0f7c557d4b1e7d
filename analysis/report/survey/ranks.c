#include "report/survey/ranks.h"

#include "findings/codes.h"
#include "shared/launch.h"
#include "util/strings.h"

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

enum { MAX_NAMED_RANGES = 4 };

/* In a batch job, a launch is named JOB.NAME. */
static const char *own_name(const struct surveyed_record *record)
{
    size_t length = strlen(record->job);
    bool has_job =
        length && !strncmp(record->launch, record->job, length) && record->launch[length] == '.';
    return record->launch + (has_job ? length + 1 : 0);
}

static int by_own_name(const struct surveyed_record *a, const struct surveyed_record *b)
{
    return (a->rank < 0) != (b->rank < 0) ? ORDER(a->rank, b->rank)
                                          : strcmp(own_name(a), own_name(b));
}

static int by_own_name_then_job(const void *left, const void *right)
{
    const struct surveyed_record *a = left, *b = right;
    return by_own_name(a, b) ? by_own_name(a, b) : strcmp(a->job, b->job);
}

static void replace(char **text, const char *other)
{
    free(*text);
    *text = string_copy(other);
}

/* The records have one name for their launch, and those without a job come first. */
static void reunite(struct surveyed_record *first, const struct surveyed_record *last)
{
    const struct surveyed_record *fellow = first;
    while (fellow < last && !fellow->job[0])
        fellow++;
    if (!last->job[0] || strcmp(fellow->job, last->job) != 0)
        return;
    for (struct surveyed_record *record = first; record < fellow; record++) {
        if (!strcmp(record->run, record->launch))
            replace(&record->run, fellow->run);
        replace(&record->launch, fellow->launch);
        replace(&record->job, fellow->job);
    }
}

void ranks_reunite(struct surveyed_record *records, size_t count)
{
    sort_items(records, count, sizeof *records, by_own_name_then_job);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !by_own_name(&records[first], &records[end]))
            end++;
        if (records[first].rank >= 0 && strcmp(own_name(&records[first]), NAMELESS_LAUNCH) != 0)
            reunite(&records[first], &records[end - 1]);
    }
}

static int by_launch_then_rank(const void *left, const void *right)
{
    const struct surveyed_record *a = left, *b = right;
    int order = strcmp(a->launch, b->launch);
    return order ? order : ORDER(a->rank, b->rank);
}

struct absence {
    size_t missing, size, ranges;
    char *names; /* such as "1, 4-7" */
};

/* Says that the ranks from absence->size up to `end` have no record. */
static void add_range(struct absence *absence, size_t end)
{
    if (end <= absence->size)
        return;
    absence->missing += end - absence->size;
    if (++absence->ranges <= MAX_NAMED_RANGES) {
        string_append(&absence->names, "%s%zu", absence->names ? ", " : "", absence->size);
        if (end - 1 > absence->size)
            string_append(&absence->names, "-%zu", end - 1);
    } else if (absence->ranges == MAX_NAMED_RANGES + 1) {
        string_append(&absence->names, ", ...");
    }
    absence->size = end;
}

static struct absence absence_in(const struct surveyed_record *record,
                                 const struct surveyed_record *end)
{
    struct absence absence = { 0 };
    size_t told_size = 0;
    for (; record < end; record++) {
        if (record->rank < 0)
            continue;
        add_range(&absence, (size_t)record->rank);
        absence.size = (size_t)record->rank + 1;
        told_size = record->launch_size > told_size ? record->launch_size : told_size;
    }
    add_range(&absence, told_size);
    return absence;
}

static bool lacks_every_rank(const struct surveyed_record *records, size_t count)
{
    bool has_launch = false;
    for (size_t i = 0; i < count; i++) {
        if (records[i].rank >= 0)
            return false;
        has_launch |= records[i].starts_ranks;
    }
    return has_launch;
}

size_t ranks_find_missing(struct surveyed_record *records, size_t count, finding_list *findings)
{
    size_t missing = 0, launches = 0;
    char *text = NULL;

    sort_items(records, count, sizeof *records, by_launch_then_rank);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !strcmp(records[first].launch, records[end].launch))
            end++;
        struct absence absence = absence_in(&records[first], &records[end]);
        if (absence.missing && !launches++)
            text =
                string_format("There is no record of rank%s %s of launch %s",
                              string_plural(absence.missing), absence.names, records[first].launch);
        missing += absence.missing;
        free(absence.names);
    }
    if (launches > 1)
        string_append(&text, ", nor of some in %zu more launch%s", launches - 1,
                      launches > 2 ? "es" : "");
    if (lacks_every_rank(records, count))
        text = string_format("There is no record of any rank that the launcher started");
    if (text)
        findings_add(findings, FINDING_MISSING_RANKS,
                     "%s, so the totals are lower bounds. Every host needs tacho at the same path "
                     "and a shared --output. Try 'mpirun tacho run', or after a kill, "
                     "tacho-collect.",
                     text);
    free(text);
    return missing;
}
