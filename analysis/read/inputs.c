#include "read/inputs.h"

#include "read/amend.h"
#include "read/decode.h"
#include "read/parser.h"
#include "read/running.h"
#include "shared/launch.h"
#include "util/cpus.h"
#include "util/strings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DEPTH = 4, MAX_SITE_DEPTH = 32 };
enum { MOST_READERS = 4, FILES_A_READER = 16, MOST_BYTES_AT_ONCE = 64 << 20 };

static struct input *add_file(struct inputs *inputs, const char *path, const struct stat *status)
{
    struct input *input = list_add(&inputs->files);
    *input = (struct input){ string_copy(path), .device = status->st_dev, .inode = status->st_ino,
                             .bytes = (size_t)status->st_size };
    return input;
}

bool inputs_is_record_name(const char *name)
{
    size_t length = strlen(name), suffix = strlen(RECORD_SUFFIX);
    return length > suffix && !strcmp(name + length - suffix, RECORD_SUFFIX);
}

/* A record that was renamed is still a record. */
static bool has_record_magic(const char *path)
{
    char magic[sizeof RECORD_MAGIC] = "";
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool found = fd >= 0 && read(fd, magic, sizeof magic - 1) > 0 && !strcmp(magic, RECORD_MAGIC);
    if (fd >= 0)
        close(fd);
    return found;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static int add_directory(struct inputs *inputs, const char *path, int depth)
{
    /* Without search permission it could be listed, but would seem to hold no record. */
    DIR *directory = faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) ? NULL : opendir(path);
    if (!directory)
        return errno;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        struct stat status;
        const char *name = entry->d_name;
        char *child = string_format("%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", name);
        bool is_there = strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !lstat(child, &status);
        if (is_there && S_ISDIR(status.st_mode) &&
            depth < (inputs->is_site ? MAX_SITE_DEPTH : MAX_DEPTH)) {
            int error = add_directory(inputs, child, depth + 1);
            if (error)
                add_file(inputs, child, &status)->error = error;
        } else if (is_there &&
                   (inputs_is_record_name(name) ||
                    (S_ISREG(status.st_mode) && !(inputs->is_site && depth) &&
                     !strstr(name, RECORD_SUFFIX ".part") && has_record_magic(child)))) {
            add_file(inputs, child, &status);
        }
        free(child);
    }
    closedir(directory);
    return 0;
}

int inputs_add(struct inputs *inputs, const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return errno;
    if (S_ISDIR(status.st_mode)) {
        *list_add(&inputs->directories) = string_copy(path);
        size_t first = inputs->files.count;
        int error = add_directory(inputs, path, 0);
        while (first < inputs->files.count)
            inputs->files.at[first++].directory = inputs->directories.count;
        return error;
    }
    if (strcmp(basename(path), SAVED_NAMES_FILE) != 0)
        add_file(inputs, path, &status)->was_named = true;
    return 0;
}

void inputs_add_staged(struct inputs *inputs)
{
    struct running running = { 0 };
    if (inputs->directories.count)
        running_scan(&running);
    list_each (process, running.processes) {
        struct stat status;
        if (!process->record || !running_is_staged(process) || stat(process->record, &status))
            continue;
        list_each (directory, inputs->directories) {
            char *resolved = realpath(*directory, NULL);
            bool is_wanted = resolved && running_is_under(process, resolved);
            free(resolved);
            if (is_wanted)
                add_file(inputs, process->record, &status)->directory =
                    (size_t)(directory - inputs->directories.at) + 1;
        }
    }
    running_free(&running);
}

static int by_identity(const void *left, const void *right)
{
    const struct input *a = left, *b = right;
    return a->device != b->device ? ORDER(a->device, b->device) : ORDER(a->inode, b->inode);
}

static int by_path(const void *a, const void *b)
{
    return strverscmp(((const struct input *)a)->path, ((const struct input *)b)->path);
}

void inputs_finish(struct inputs *inputs)
{
    size_t kept = 0;
    list_sort(&inputs->files, by_identity);
    list_each (input, inputs->files)
        if (kept && !by_identity(input, &inputs->files.at[kept - 1]))
            free(input->path);
        else
            inputs->files.at[kept++] = *input;
    inputs->files.count = kept;
    list_sort(&inputs->files, by_path);
}

size_t inputs_reader_count(const struct inputs *inputs)
{
    size_t readers = inputs->files.count / FILES_A_READER;
    if (readers < 2)
        return 1;
    cpu_list cpus = { 0 };
    if (!list_allowed_cpus(&cpus) && cpus.count < readers)
        readers = cpus.count;
    free(cpus.at);
    readers = readers < MOST_READERS ? readers : MOST_READERS;
    list_each (input, inputs->files)
        while (readers * input->bytes > MOST_BYTES_AT_ONCE)
            readers--;
    return readers ? readers : 1;
}

void inputs_free(struct inputs *inputs)
{
    list_each (input, inputs->files)
        free(input->path);
    list_each (directory, inputs->directories)
        free(*directory);
    free(inputs->files.at);
    free(inputs->directories.at);
    *inputs = (struct inputs){ 0 };
}

static size_t read_from(int fd, char *bytes, size_t start, size_t end)
{
    for (ssize_t got; start < end; start += (size_t)got) {
        got = pread(fd, bytes + start, end - start, (off_t)start);
        if (got <= 0)
            break;
    }
    return start;
}

/* Read, not mapped: the file of a running job changes, and can shrink, under us. The header is
 * read only once, since it says how much of the rest there is. */
static const char *read_open_file(int fd, uint64_t verified_checksum, struct recording *recording)
{
    struct record_header header = { 0 };
    struct stat status;
    if (fstat(fd, &status) || !S_ISREG(status.st_mode))
        return "it is not a regular file";
    size_t got = read_from(fd, (char *)&header, 0, SHORTEST_HEADER_BYTES);
    const char *problem = parse_header(&header, got < SHORTEST_HEADER_BYTES ? got : SIZE_MAX);
    if (problem)
        return problem;
    size_t used = header.used & ~RECORD_CLOSED;
    char *bytes = must_exist(malloc(used));
    memcpy(bytes, &header, got);
    got = read_from(fd, bytes, got, used);
    struct record_header *whole = (void *)bytes;
    uint64_t killed_unix_ns = got >= sizeof *whole ? amend_death_by_date(fd, whole) : 0;
    if (killed_unix_ns)
        whole->killed_unix_ns = killed_unix_ns;
    problem = parse_recording(bytes, got, verified_checksum, recording);
    recording->owner = status.st_uid;
    return problem;
}

static int open_input(const struct input *input)
{
    return open(input->path,
                O_RDONLY | O_NONBLOCK | O_CLOEXEC | (input->was_named ? 0 : O_NOFOLLOW));
}

const char *input_read(const struct input *input, struct recording *recording)
{
    *recording = (struct recording){ 0 };
    if (input->error)
        return strerror(input->error);
    int fd = open_input(input);
    if (fd < 0)
        return errno == ELOOP ? "it is a symbolic link; name it yourself to follow it"
                              : strerror(errno);
    const char *problem = read_open_file(fd, input->verified_checksum, recording);
    close(fd);
    return problem;
}

static bool is_file_name(const char *name)
{
    char *safe = string_copy(name);
    make_file_name(safe);
    bool is_same = !strcmp(safe, name);
    free(safe);
    return is_same;
}

bool input_read_origin(const struct input *input, struct process_facts *facts)
{
    struct record_header header = { 0 };
    int fd = input->error ? -1 : open_input(input);
    if (fd < 0)
        return false;
    size_t got = read_from(fd, (char *)&header, 0, sizeof header);
    close(fd);
    size_t size = header.header_size < sizeof header ? header.header_size : sizeof header;
    if (got < size || parse_header(&header, SIZE_MAX))
        return false;
    memset((char *)&header + size, 0, sizeof header - size);
    *facts = decode_process(&header);
    return facts->run[0] && is_file_name(facts->run) && is_file_name(facts->batch_job);
}
