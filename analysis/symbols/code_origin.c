#include "symbols/code_origin.h"

#include "util/strings.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { MAX_MAP_BYTES = 1 << 30 };

/* Files are stamped by a coarse clock, and a killed process outlives its last sample. */
static const uint64_t early_slack_ns = 20000000, late_slack_ns = 5000000000;

/* Anyone can write to /tmp, and process IDs are reused. So the map must be this host's, belong to
 * the owner of the record, and have been written last while the process ran. */
static char *find_perf_map(const struct recording *recording, uint64_t run_unix_ns)
{
    struct utsname system;
    struct stat status;
    if (uname(&system) || strcmp(system.nodename, recording->process.host) != 0)
        return NULL;
    char *path = string_format("/tmp/perf-%u.map", recording->process.pid);
    if (!lstat(path, &status) && S_ISREG(status.st_mode) && status.st_uid == recording->owner &&
        file_modified_ns(&status) + early_slack_ns >= recording->process.start_unix_ns &&
        file_modified_ns(&status) <= run_unix_ns + late_slack_ns)
        return path;
    free(path);
    return NULL;
}

struct code_origin code_origin_of(const struct recording *recording,
                                  const struct loaded_module *module)
{
    const struct process_facts *process = &recording->process;
    uint64_t run_unix_ns = process->start_unix_ns + (recording->end_ns - process->start_ns);
    if (!module)
        return (struct code_origin){ .path = find_perf_map(recording, run_unix_ns),
                                     .is_generated = true,
                                     .owner = recording->owner,
                                     .start_unix_ns = process->start_unix_ns };
    return (struct code_origin){ .path = string_copy(module->path),
                                 .identity = module->identity,
                                 .end = module->end - module->load_bias,
                                 .run_unix_ns = run_unix_ns };
}

bool code_origin_is(const struct code_origin *a, const struct code_origin *b)
{
    return a->is_generated == b->is_generated && a->end == b->end &&
           a->start_unix_ns == b->start_unix_ns &&
           a->identity.modified_ns == b->identity.modified_ns &&
           build_id_is(&a->identity.build_id, &b->identity.build_id) &&
           (a->path && b->path ? !strcmp(a->path, b->path) : a->path == b->path);
}

const char *code_origin_name(const struct code_origin *origin)
{
    return origin->is_generated ? "generated code" : basename(origin->path);
}

char *code_origin_path(const struct code_origin *origin)
{
    return string_from_bytes(origin->is_generated ? code_origin_name(origin) : origin->path);
}

char *code_origin_build(const struct code_origin *origin)
{
    const struct file_identity *identity = &origin->identity;
    char *text = NULL;
    if (origin->is_generated)
        return string_format("started %" PRIu64, origin->start_unix_ns);
    for (size_t i = 0; i < identity->build_id.length && i < MAX_BUILD_ID_BYTES; i++)
        string_append(&text, "%02x", identity->build_id.bytes[i]);
    return text ? text
                : string_format("size %" PRIu64 ", modified %" PRIu64 ", end %" PRIu64,
                                identity->size, identity->modified_ns, origin->end);
}

bool code_origin_has_file(const struct code_origin *origin)
{
    return !origin->is_generated && strncmp(origin->path, "linux-vdso", strlen("linux-vdso")) != 0;
}

void code_origin_free(struct code_origin *origin)
{
    free(origin->path);
    origin->path = NULL;
}

static char *read_text(const struct code_origin *origin)
{
    struct stat status;
    char *text = NULL;
    int fd = open(origin->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    if (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_uid == origin->owner &&
        status.st_size <= MAX_MAP_BYTES) {
        text = allocate((size_t)status.st_size + 1, 1);
        if (read(fd, text, (size_t)status.st_size) < 0)
            text[0] = '\0';
    }
    close(fd);
    return text;
}

char *perf_map_read(const struct code_origin *origin, code_symbols *symbols)
{
    char *text = read_text(origin);
    /* A last line with no end is still being written. */
    for (char *line = text, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        char *size_text, *name;
        *end = '\0';
        uint64_t start = strtoull(line, &size_text, 16), size = strtoull(size_text, &name, 16);
        if (size && start + size > start && name[0] == ' ' && name[1])
            *list_add(symbols) = (struct code_symbol){ start, size, name + 1 };
    }
    return text;
}
