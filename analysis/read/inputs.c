#include "read/inputs.h"

#include "read/parser.h"
#include "util/strings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DEPTH = 4 };

static struct input *add_file(struct inputs *inputs, const char *path, const struct stat *status)
{
    struct input *input = list_add(&inputs->files);
    *input = (struct input){ string_format("%s", path), .device = status->st_dev,
                             .inode = status->st_ino };
    return input;
}

static bool has_record_suffix(const char *name)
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

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH */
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
        if (is_there && S_ISDIR(status.st_mode) && depth < MAX_DEPTH) {
            int error = add_directory(inputs, child, depth + 1);
            if (error)
                add_file(inputs, child, &status)->error = error;
        } else if (is_there && (has_record_suffix(name) ||
                                (S_ISREG(status.st_mode) && !strstr(name, RECORD_SUFFIX ".part") &&
                                 has_record_magic(child)))) {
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
    if (S_ISDIR(status.st_mode))
        return add_directory(inputs, path, 0);
    add_file(inputs, path, &status)->was_named = true;
    return 0;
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

void inputs_free(struct inputs *inputs)
{
    list_each (input, inputs->files)
        free(input->path);
    free(inputs->files.at);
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
    size_t got = read_from(fd, (char *)&header, 0, sizeof header);
    const char *problem = parse_header(&header, got < sizeof header ? got : SIZE_MAX);
    if (problem)
        return problem;
    size_t used = header.used & ~RECORD_CLOSED;
    char *bytes = must_exist(malloc(used));
    memcpy(bytes, &header, sizeof header);
    return parse_recording(bytes, read_from(fd, bytes, sizeof header, used), verified_checksum,
                           recording);
}

const char *input_read(const struct input *input, struct recording *recording)
{
    *recording = (struct recording){ 0 };
    if (input->error)
        return strerror(input->error);
    int fd =
        open(input->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | (input->was_named ? 0 : O_NOFOLLOW));
    if (fd < 0)
        return errno == ELOOP ? "it is a symbolic link; name it yourself to follow it"
                              : strerror(errno);
    const char *problem = read_open_file(fd, input->verified_checksum, recording);
    close(fd);
    return problem;
}
