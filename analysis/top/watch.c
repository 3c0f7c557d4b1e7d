#include "top/watch.h"

#include "findings/codes.h"
#include "read/follower.h"
#include "read/running.h"
#include "top/diagnoses.h"
#include "top/recent.h"
#include "top/view.h"
#include "util/clock.h"
#include "util/strings.h"

#include <malloc.h>
#include <string.h>
#include <unistd.h>

enum { REUSED_BYTES = 64 << 20 };

/* Programs come and go, and a JIT compiler adds to its map. */
static const uint64_t symbols_last_ns = 120000000000;

struct watched {
    char *path;
    struct follower *follower;
    struct marks marks;
};

typedef LIST(struct watched) watched_list;
typedef LIST(struct recent_process) recent_list;

struct watch {
    char *const *paths;
    size_t path_count;
    struct running running;
    watched_list records;
    uint64_t look_ns, symbols_ns;
    struct function_finder finder;
    struct diagnoses diagnoses;
};

/* The clock of the records. */
static uint64_t now_ns(void)
{
    return (uint64_t)(clock_seconds(CLOCK_MONOTONIC_RAW) * 1e9);
}

static bool is_wanted(const struct watch *watch, const struct running_process *process)
{
    for (size_t i = 0; i < watch->path_count; i++)
        if (running_is_under(process, watch->paths[i]))
            return true;
    return !watch->path_count;
}

static struct watched *find_watched(watched_list records, const char *path)
{
    list_each (record, records)
        if (record->path && !strcmp(record->path, path))
            return record;
    return NULL;
}

static void free_watched(watched_list records)
{
    list_each (record, records) {
        if (record->follower)
            follower_free(record->follower);
        free(record->marks.threads.at);
        free(record->path);
    }
    free(records.at);
}

/* Takes the record out of the watch's list, or begins to follow it. */
static struct watched take_watched(struct watch *watch, const char *path)
{
    struct watched *known = find_watched(watch->records, path);
    if (!known)
        return (struct watched){ string_copy(path), follower_create(path, watch->look_ns),
                                 .marks.ns = watch->look_ns };
    struct watched taken = *known;
    *known = (struct watched){ 0 };
    return taken;
}

/* Returns false if the process no longer writes this record. A staged one is removed at the end. */
static bool look_at(struct watched *record, pid_t pid, recent_list *recent, finding_list *findings)
{
    struct recording recording;
    const char *problem = follower_look(record->follower, &recording);
    bool is_current =
        problem ? !access(record->path, F_OK) : recording.process.ending == ENDING_NONE;
    uint64_t start_unix_ns = recording.process.start_unix_ns;

    if (problem && is_current)
        findings_add(findings, FINDING_DAMAGED_RECORD, "%s is left out: %s.", record->path,
                     problem);
    if (!problem && is_current)
        recent_cut(&recording, &record->marks, now_ns());
    if (!problem && is_current && recording.threads.count)
        *list_add(recent) = (struct recent_process){ recording, record->path, start_unix_ns, pid };
    else
        recording_free(&recording);
    return is_current;
}

static recent_list look_at_all(struct watch *watch, finding_list *findings)
{
    watched_list followed = { 0 };
    recent_list recent = { 0 };
    uint64_t look_ns = now_ns();

    running_scan(&watch->running);
    list_each (process, watch->running.processes) {
        const char *path = process->record;
        if (!path || process->pid == getpid())
            continue;
        /* A child shows its parent's record until it has made its own. */
        if (find_watched(followed, path)) {
            running_forget(process);
            continue;
        }
        if (!is_wanted(watch, process))
            continue;
        struct watched *record = list_add(&followed);
        *record = take_watched(watch, path);
        if (!look_at(record, process->pid, &recent, findings))
            running_forget(process);
    }
    free_watched(watch->records);
    watch->records = followed;
    watch->look_ns = look_ns;
    return recent;
}

static void free_recent(recent_list recent)
{
    list_each (process, recent)
        recording_free(&process->recording);
    free(recent.at);
}

struct watch *watch_create(char *const *paths, size_t count)
{
    struct watch *watch = allocate(1, sizeof *watch);
    finding_list findings = { 0 };

    /* Each look needs the memory that the last one freed; faulting it in anew is slow. */
    mallopt(M_MMAP_THRESHOLD, REUSED_BYTES / 4);
    mallopt(M_TRIM_THRESHOLD, REUSED_BYTES);
    *watch = (struct watch){ paths, count, .running.of_all_users = count > 0 };
    watch->look_ns = watch->symbols_ns = now_ns();
    free_recent(look_at_all(watch, &findings));
    findings_free(&findings);
    return watch;
}

bool watch_is_empty(const struct watch *watch)
{
    return !watch->records.count;
}

static int by_run(const struct recent_process *a, const struct recent_process *b)
{
    int order = strcmp(a->recording.process.run, b->recording.process.run);
    return order ? order : ORDER(a->recording.owner, b->recording.owner);
}

static int by_run_then_rank(const void *left, const void *right)
{
    const struct recent_process *a = left, *b = right;
    int order = by_run(a, b);
    order = order ? order : ORDER(a->recording.process.rank, b->recording.process.rank);
    return order ? order : ORDER(a->start_unix_ns, b->start_unix_ns);
}

struct live_view watch_look(struct watch *watch)
{
    struct live_view view = { .length_s = (double)(now_ns() - watch->look_ns) / 1e9 };
    recent_list recent = look_at_all(watch, &view.findings);

    if (watch->look_ns - watch->symbols_ns > symbols_last_ns) {
        function_finder_free(&watch->finder);
        watch->finder = (struct function_finder){ 0 };
        watch->symbols_ns = watch->look_ns;
    }
    list_sort(&recent, by_run_then_rank);
    for (size_t first = 0, end = 0; first < recent.count; first = end) {
        while (end < recent.count && !by_run(&recent.at[first], &recent.at[end]))
            end++;
        live_run_build(list_add(&view.runs), &recent.at[first], end - first, &watch->finder);
    }
    free_recent(recent);
    diagnoses_update(&watch->diagnoses, &view);
    return view;
}

void watch_free(struct watch *watch)
{
    free_watched(watch->records);
    running_free(&watch->running);
    function_finder_free(&watch->finder);
    diagnoses_free(&watch->diagnoses);
    free(watch);
}
