#include "report/survey/child_ledger.h"

#include "timeline/readings.h"
#include "util/strings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A process goes on using CPU time after its last reading, to close its record and to give back its
 * threads, counters and memory. These are generous bounds on that. */
static const double exit_s = 5e-4, thread_exit_s = 2e-4, counting_thread_exit_s = 5e-3;
static const double exit_s_per_byte = 0.25e-9, killed_exit_share = 0.5;

/* A sample can be late by the kernel's longest tick. */
static const double tick_s = 0.01;

/* One record at first, and one process once the records of its images are joined. */
struct ledger_entry {
    char *host, *program;
    uint32_t pid, parent_pid;
    uint64_t start_unix_ns, end_unix_ns;
    enum process_ending ending;
    bool is_forked, is_judged;
    double own_s;       /* the most that it can have used since it was forked */
    double children_s;  /* what the kernel counted for its children */
    double explained_s; /* the most that its recorded descendants can have used */
    double unclaimed_s; /* of a process with no recorded parent, what no ancestor has taken off */
};

typedef LIST(struct ledger_entry *) entry_pointers;

static double most_own_cpu_s(const struct recording *recording)
{
    const struct process_facts *facts = &recording->process;
    double threads = (double)recording->threads.count, sampled_s = 0;
    double edges_s = (double)facts->earlier_cpu_ns / 1e9 + exit_s +
                     threads * (facts->event_count ? counting_thread_exit_s : thread_exit_s);
    if (facts->ending == ENDING_EXIT || facts->ending == ENDING_EXEC)
        return edges_s + (double)facts->cpu_ns / 1e9 + facts->max_rss_kb * 1024.0 * exit_s_per_byte;

    bool was_sampled = facts->ending == ENDING_NONE && facts->interval_us;
    list_each (log, recording->threads) {
        sampled_s += reading_cpu_s(&log->totals.reading);
        was_sampled &= !log->totals.missed_samples;
    }
    if (!was_sampled)
        return INFINITY;
    return edges_s + sampled_s * (1 + killed_exit_share) +
           threads * (facts->interval_us / 1e6 + tick_s);
}

void child_ledger_add(struct child_ledger *ledger, const struct recording *recording,
                      bool is_reported)
{
    const struct process_facts *facts = &recording->process;
    *list_add(&ledger->entries) = (struct ledger_entry){
        .host = string_copy(facts->host),
        .program = string_copy(facts->program),
        .pid = facts->pid,
        .parent_pid = facts->parent_pid,
        .start_unix_ns = facts->start_unix_ns,
        .end_unix_ns = facts->start_unix_ns + (recording->end_ns - facts->start_ns),
        .ending = facts->ending,
        .is_forked = facts->is_forked,
        .is_judged = is_reported && !facts->excludes_programs,
        .own_s = most_own_cpu_s(recording),
        .children_s = (double)facts->children_cpu_ns / 1e9,
    };
}

static void free_entry(struct ledger_entry *entry)
{
    free(entry->host);
    free(entry->program);
}

static int by_process(const void *left, const void *right)
{
    const struct ledger_entry *a = left, *b = right;
    int hosts = strcmp(a->host, b->host);
    if (hosts || a->pid != b->pid)
        return hosts ? hosts : ORDER(a->pid, b->pid);
    return ORDER(a->start_unix_ns, b->start_unix_ns);
}

static bool has_pid(const struct ledger_entry *entry, const char *host, uint32_t pid)
{
    return entry->pid == pid && !strcmp(entry->host, host);
}

/* Whether a record with the same pid continues the process, rather than reusing its pid. An exec
 * that bypassed the C library leaves the record before it unfinished. */
static bool follows_by_exec(const struct ledger_entry *process, const struct ledger_entry *image)
{
    return has_pid(process, image->host, image->pid) && !image->is_forked &&
           (process->ending == ENDING_EXEC ||
            (process->ending != ENDING_EXIT && process->parent_pid == image->parent_pid));
}

/* A process's own CPU clock runs on through exec, while each image counts its children from 0. */
static void add_image(struct ledger_entry *process, struct ledger_entry *image)
{
    if (image->children_s > process->children_s) {
        char *earlier = process->program;
        process->program = image->program;
        image->program = earlier;
    }
    process->own_s = fmax(process->own_s, image->own_s);
    process->children_s += image->children_s;
    process->end_unix_ns = image->end_unix_ns;
    process->ending = image->ending;
    process->is_judged &= image->is_judged;
}

static void join_images(struct child_ledger *ledger)
{
    size_t kept = 0;
    uint64_t previous_start = 0;
    list_sort(&ledger->entries, by_process);
    list_each (image, ledger->entries) {
        struct ledger_entry *process = kept ? &ledger->entries.at[kept - 1] : NULL;
        bool is_copy = process && has_pid(process, image->host, image->pid) &&
                       image->start_unix_ns == previous_start;
        previous_start = image->start_unix_ns;
        if (is_copy) {
            free_entry(image);
        } else if (process && follows_by_exec(process, image)) {
            add_image(process, image);
            free_entry(image);
        } else {
            ledger->entries.at[kept++] = *image;
        }
    }
    ledger->entries.count = kept;
}

static bool is_before(const void *entry, const void *key)
{
    return by_process(entry, key) < 0;
}

/* The last process with the parent's pid that started before the child. */
static struct ledger_entry *parent_of(const struct child_ledger *ledger,
                                      const struct ledger_entry *child)
{
    struct ledger_entry key = *child;
    key.pid = child->parent_pid;
    size_t count = list_count_before(&ledger->entries, &key, is_before);
    struct ledger_entry *found = count ? &ledger->entries.at[count - 1] : NULL;
    return found && has_pid(found, key.host, key.pid) ? found : NULL;
}

static int by_host_latest_first(const void *left, const void *right)
{
    const struct ledger_entry *a = *(struct ledger_entry *const *)left;
    const struct ledger_entry *b = *(struct ledger_entry *const *)right;
    int hosts = strcmp(a->host, b->host);
    return hosts ? hosts : ORDER(b->start_unix_ns, a->start_unix_ns);
}

/* A process whose parent has no record, such as the child of a static shell, may descend from any
 * process that was running when it started, other than a sibling. The list has the earliest last.
 */
static void claim_orphans(struct ledger_entry *process, const entry_pointers *orphans)
{
    for (size_t i = orphans->count; i-- && process->explained_s < process->children_s;) {
        struct ledger_entry *orphan = orphans->at[i];
        if (orphan->start_unix_ns > process->end_unix_ns ||
            strcmp(orphan->host, process->host) != 0)
            break;
        if (orphan->parent_pid == process->parent_pid)
            continue;
        double claimed_s = fmin(orphan->unclaimed_s, process->children_s - process->explained_s);
        orphan->unclaimed_s -= claimed_s;
        process->explained_s += claimed_s;
    }
}

/* Children that it did not wait for may have been counted for an ancestor instead. */
static double most_family_cpu_s(const struct ledger_entry *process)
{
    bool only_kernel_knows = isinf(process->explained_s) && process->ending == ENDING_EXIT;
    return process->own_s + (only_kernel_knows ? process->children_s
                                               : fmax(process->children_s, process->explained_s));
}

struct unexplained_time child_ledger_balance(struct child_ledger *ledger)
{
    struct unexplained_time unexplained = { 0 };
    entry_pointers order = { 0 }, orphans = { 0 };
    double largest_s = 0;

    join_images(ledger);
    list_each (process, ledger->entries)
        *list_add(&order) = process;
    /* In this order, every process comes after its descendants. */
    list_sort(&order, by_host_latest_first);
    list_each (place, order) {
        struct ledger_entry *process = *place, *parent = parent_of(ledger, process);
        claim_orphans(process, &orphans);
        double missing_s = process->is_judged ? process->children_s - process->explained_s : 0;
        unexplained.cpu_s += fmax(missing_s, 0);
        if (missing_s > largest_s) {
            largest_s = missing_s;
            snprintf(unexplained.program, sizeof unexplained.program, "%s", process->program);
            unexplained.pid = process->pid;
        }
        if (parent) {
            parent->explained_s += most_family_cpu_s(process);
        } else {
            process->unclaimed_s = most_family_cpu_s(process);
            *list_add(&orphans) = process;
        }
    }
    free(order.at);
    free(orphans.at);
    return unexplained;
}

void child_ledger_free(struct child_ledger *ledger)
{
    list_each (entry, ledger->entries)
        free_entry(entry);
    free(ledger->entries.at);
}
