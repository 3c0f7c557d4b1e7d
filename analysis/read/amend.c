#include "read/amend.h"

#include "read/decode.h"
#include "read/parser.h"
#include "shared/checksum.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { BIRTH_SLACK_NS = 100000000 };

static uint64_t unix_ns_of(struct statx_timestamp time)
{
    return (uint64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool was_killed(const struct record_header *header)
{
    return header->header_size >= sizeof *header && header->state == RECORD_RUNNING &&
           header->death_mark & FUTEX_OWNER_DIED;
}

/* A file that was made after the process started is a copy, and has the date of that. */
uint64_t amend_death_by_date(int fd, const struct record_header *header)
{
    struct statx status;
    struct statfs system;
    if (!was_killed(header) || header->killed_unix_ns || fstatfs(fd, &system) ||
        system.f_type == TMPFS_MAGIC ||
        statx(fd, "", AT_EMPTY_PATH, STATX_BTIME | STATX_MTIME, &status) ||
        !(status.stx_mask & STATX_BTIME) ||
        unix_ns_of(status.stx_btime) > header->start_unix_ns + BIRTH_SLACK_NS)
        return 0;
    return unix_ns_of(status.stx_mtime);
}

static bool is_meant(const struct record_header *header, const struct amendment *amendment)
{
    struct process_facts facts = decode_process(header);
    struct utsname own;
    return !uname(&own) && !strcmp(facts.host, own.nodename) &&
           ((amendment->run && !strcmp(facts.run, amendment->run)) ||
            (amendment->batch_job && !strcmp(facts.batch_job, amendment->batch_job)));
}

/* False if the record was damaged before. */
static bool renew_checksum(int fd, const struct record_header *old, struct record_header *new)
{
    size_t used = old->used & ~RECORD_CLOSED;
    struct record_header *whole = must_exist(malloc(used));
    bool is_sound =
        pread(fd, whole, used, 0) == (ssize_t)used && record_checksum(whole, used) == old->checksum;
    *whole = *new;
    new->checksum = is_sound ? record_checksum(whole, used) : 0;
    free(whole);
    return is_sound;
}

/* A process that closed its record to exec or to enter a sandbox may yet go on with it. */
static void amend_open_file(int fd, const struct amendment *amendment)
{
    struct record_header old, new;
    if (pread(fd, &old, sizeof old, 0) != sizeof old || parse_header(&old, SIZE_MAX) ||
        old.header_size < sizeof old || (old.state != RECORD_EXITED && !was_killed(&old)))
        return;
    bool is_of_run = is_meant(&old, amendment);
    new = old;
    if (was_killed(&old) && !old.killed_unix_ns)
        new.killed_unix_ns = amend_death_by_date(fd, &old);
    if (was_killed(&old) && !new.killed_unix_ns && is_of_run)
        new.killed_unix_ns = amendment->gone_by_unix_ns;
    if (is_of_run && amendment->stops->end_unix_ns)
        memcpy(new.stops, amendment->stops, sizeof new.stops);
    bool has_changed = new.killed_unix_ns != old.killed_unix_ns ||
                       new.stops->end_unix_ns != old.stops->end_unix_ns;
    if (has_changed && (!old.checksum || renew_checksum(fd, &old, &new)))
        (void)!pwrite(fd, &new, sizeof new, 0);
}

void amend_record(const char *path, const struct amendment *amendment)
{
    int fd = open(path, O_RDWR | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (fd < 0)
        return;
    if (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_uid == geteuid())
        amend_open_file(fd, amendment);
    close(fd);
}
