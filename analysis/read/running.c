#include "read/running.h"

#include "shared/record.h"
#include "util/strings.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
enum { STATE_FIELD = 3, START_FIELD = 22, MAPPED_FIELD = 23, STACK_FIELD = 28 };

enum { TASK_FILE_BYTES = 1024 };

/* The text is empty if the file cannot be read. */
static void read_task_file(const char *task, const char *name, char text[TASK_FILE_BYTES])
{
    char *path = string_format("%s/%s", task, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, TASK_FILE_BYTES - 1);
    text[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        close(fd);
    free(path);
}

struct task_state running_task_state(pid_t pid, pid_t tid)
{
    char text[TASK_FILE_BYTES], *task = string_format("/proc/%d/task/%d", pid, tid), *end;
    read_task_file(task, "stat", text);
    struct task_state state = { strstr(text, ") T ") || strstr(text, ") t "), -1 };
    read_task_file(task, "syscall", text);
    long number = strtol(text, &end, 10);
    state.system_call = end > text ? number : -1;
    free(task);
    return state;
}

/* Returns false for a task with no memory: one that has ended, or is the kernel's. */
static bool read_stat(const char *task, struct running_process *process)
{
    char text[TASK_FILE_BYTES];
    read_task_file(task, "stat", text);
    uint64_t fields[STACK_FIELD + 1] = { 0 };
    const char *at = strrchr(text, ')'); /* the name before it may hold anything */
    for (int field = STATE_FIELD; at && field <= STACK_FIELD; field++) {
        at = strchr(at + 1, ' ');
        fields[field] = at ? strtoull(at, NULL, 10) : 0;
    }
    process->start = fields[START_FIELD];
    process->stack = fields[STACK_FIELD];
    process->mapped_bytes = fields[MAPPED_FIELD];
    return process->mapped_bytes;
}

/* A main thread can end before the others, and then only they show the process's memory. The
 * result is the directory of a task that does, or NULL. The caller frees it. */
static char *find_live_task(struct running_process *process)
{
    char *found = string_format("/proc/%d", process->pid);
    if (read_stat(found, process))
        return found;
    string_append(&found, "/task");
    DIR *tasks = opendir(found);
    free(found);
    found = NULL;
    for (const struct dirent *entry; tasks && !found && (entry = readdir(tasks));) {
        found = string_format("/proc/%d/task/%s", process->pid, entry->d_name);
        if (entry->d_name[0] == '.' || !read_stat(found, process)) {
            free(found);
            found = NULL;
        }
    }
    if (tasks)
        closedir(tasks);
    return found;
}

/* The kernel writes a newline in a path as \012. */
static void restore_newlines(char *path)
{
    for (char *at = path; (at = strstr(at, "\\012"));) {
        *at++ = '\n';
        memmove(at, at + 3, strlen(at + 3) + 1);
    }
}

/* A process in a container has paths of its own, which its root leads to. */
static char *reachable_path(const char *task, const char *path)
{
    struct stat ours, theirs;
    char *through_root = string_format("%s/root%s", task, path);
    if (!stat(through_root, &theirs) &&
        (stat(path, &ours) || ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino))
        return through_root;
    free(through_root);
    return string_copy(path);
}

static char *find_mapped_record(const char *task)
{
    static const char ending[] = RECORD_SUFFIX "\n";
    char *line = NULL, *record = NULL, *maps_path = string_format("%s/maps", task);
    FILE *maps = fopen(maps_path, "re");
    size_t room = 0;

    for (ssize_t length; maps && !record && (length = getline(&line, &room, maps)) > 0;) {
        char *path = strchr(line, '/'), *permissions = strchr(line, ' ');
        if (!path || !permissions || strncmp(permissions, " rw-s ", 6) != 0 ||
            strcmp(line + length - strlen(ending), ending) != 0)
            continue;
        line[length - 1] = '\0';
        restore_newlines(path);
        record = reachable_path(task, path);
    }
    if (maps)
        fclose(maps);
    free(maps_path);
    free(line);
    return record;
}

static int by_pid(const void *a, const void *b)
{
    return ORDER(((const struct running_process *)a)->pid,
                 ((const struct running_process *)b)->pid);
}

/* Reading a process's mappings is slow, and holds up its own calls of mmap. A process that has a
 * record keeps it until an exec, which all but always moves its stack. */
static bool has_same_record(const struct running_process *before, const struct running_process *now)
{
    return before && before->start == now->start && before->stack == now->stack &&
           (before->record || before->mapped_bytes == now->mapped_bytes);
}

static void add_process(struct running *now, const struct running *before,
                        struct running_process process)
{
    char *task = find_live_task(&process);
    if (!task)
        return;
    struct running_process *known = before->processes.count
                                        ? bsearch(&process, before->processes.at,
                                                  before->processes.count, sizeof process, by_pid)
                                        : NULL;
    if (has_same_record(known, &process)) {
        process.record = known->record;
        known->record = NULL;
    } else {
        process.record = find_mapped_record(task);
    }
    *list_add(&now->processes) = process;
    free(task);
}

void running_scan(struct running *running)
{
    struct running now = { .of_all_users = running->of_all_users };
    uid_t user = geteuid();
    DIR *listing = opendir("/proc");

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct stat status;
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && !fstatat(dirfd(listing), entry->d_name, &status, 0) &&
            (status.st_uid == user || (now.of_all_users && !user)))
            add_process(&now, running, (struct running_process){ pid, .owner = status.st_uid });
    }
    if (listing)
        closedir(listing);
    list_sort(&now.processes, by_pid);
    running_free(running);
    *running = now;
}

void running_forget(struct running_process *process)
{
    process->start = UINT64_MAX;
}

void running_free(struct running *running)
{
    list_each (process, running->processes)
        free(process->record);
    free(running->processes.at);
}

static bool is_under(const char *file, const char *path)
{
    size_t length = strcmp(path, "/") ? strlen(path) : 0;
    return !strncmp(file, path, length) && (file[length] == '/' || !file[length]);
}

/* Staged records are in SCRATCH/tacho-UID/OUTPUT. This finds the next OUTPUT that may be. */
static const char *next_output(const struct running_process *process, const char *from)
{
    char mark[32];
    int length = snprintf(mark, sizeof mark, "/tacho-%u/", (unsigned)process->owner);
    const char *found = strstr(from, mark);
    return found ? found + length - 1 : NULL;
}

bool running_is_staged(const struct running_process *process)
{
    return next_output(process, process->record);
}

bool running_is_under(const struct running_process *process, const char *path)
{
    const char *own_view =
        strncmp(process->record, "/proc/", 6) ? NULL : strstr(process->record, "/root/");
    for (const char *at = own_view ? own_view + strlen("/root") : process->record; at;
         at = next_output(process, at))
        if (is_under(at, path))
            return true;
    return false;
}
