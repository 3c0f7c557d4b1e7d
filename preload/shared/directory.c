#include "shared/directory.h"

#include "shared/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

enum { XFS_MAGIC = 0x58465342 }; /* older kernels' <linux/magic.h> lacks it */

void run_name(const struct launch *launch, char name[RUN_NAME_BYTES])
{
    struct timespec now;
    /* An older glibc's clock_gettime crashes until that library has been initialised. */
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &now);
    if (launch->step[0])
        snprintf(name, RUN_NAME_BYTES, "%s", launch->step);
    else
        snprintf(name, RUN_NAME_BYTES, "%lld-%d", (long long)now.tv_sec, (int)getpid());
}

void run_name_adopt(const char *given, char name[RUN_NAME_BYTES])
{
    snprintf(name, RUN_NAME_BYTES, "%s", given);
    make_file_name(name);
}

/* The C library exports stat only from glibc 2.33. Owners are compared with the kernel's own idea
 * of the user too, since fakeroot changes what geteuid says. */
static long get_status(const char *path, struct stat *status, int flags)
{
    return syscall(SYS_newfstatat, AT_FDCWD, path, status, flags);
}

/* Another user could have planted a link, or a directory of theirs, under a name that we chose. */
static int check_is_ours(const char *path)
{
    struct stat status;
    if (get_status(path, &status, AT_SYMLINK_NOFOLLOW))
        return errno;
    if (S_ISLNK(status.st_mode))
        return ELOOP;
    return status.st_uid == syscall(SYS_geteuid) ? 0 : EACCES;
}

/* A link in a directory that anyone can write to is followed only if it is this user's or the
 * directory owner's: the kernel's protected_symlinks rule, which a site may have turned off. */
static int check_link_is_safe(char *path, const struct stat *link)
{
    struct stat parent;
    char *slash = strrchr(path, '/');
    if (link->st_uid == syscall(SYS_geteuid))
        return 0;
    *slash = '\0';
    bool known = !get_status(slash == path ? "/" : path, &parent, 0);
    *slash = '/';
    return known && (!(parent.st_mode & S_IWOTH) || parent.st_uid == link->st_uid) ? 0 : ELOOP;
}

/* Like the records in it, a new directory gets its mode whatever the umask is. */
static int make_component(char *path, mode_t mode)
{
    struct stat status;
    bool made = false;
    if (get_status(path, &status, AT_SYMLINK_NOFOLLOW)) {
        made = !mkdir(path, mode);
        if ((!made && errno != EEXIST) || get_status(path, &status, AT_SYMLINK_NOFOLLOW))
            return errno;
    }
    if (S_ISLNK(status.st_mode))
        return check_link_is_safe(path, &status);
    if (made && (status.st_mode & mode) != mode)
        chmod(path, (status.st_mode & ALLPERMS) | mode);
    return 0;
}

static int make_with_parents(char *path, mode_t mode)
{
    int error = 0;
    for (char *slash = path; !error && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        error = make_component(path, mode);
        *slash = '/';
    }
    return error ? error : make_component(path, mode);
}

static int make_usable(char *path, unsigned record_mode, bool name_is_ours)
{
    struct stat status;
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        path[--length] = '\0';

    int error = make_with_parents(path, record_mode | (record_mode & 0444) >> 2);
    if (!error && name_is_ours)
        error = check_is_ours(path);
    if (error)
        return error;
    if (get_status(path, &status, 0))
        return errno;
    if (!S_ISDIR(status.st_mode))
        return ENOTDIR;
    return faccessat(AT_FDCWD, path, W_OK | X_OK, AT_EACCESS) ? errno : 0;
}

int directory_prepare(const char *asked, const struct launch *launch, const char *run,
                      unsigned record_mode, char path[DIRECTORY_BYTES])
{
    bool absolute = asked && asked[0] == '/';
    const char *name = asked ? asked : launch->job[0] ? launch->job : run;

    path[0] = '\0';
    if (!absolute && !getcwd(path, DIRECTORY_BYTES))
        return errno;
    size_t used = strlen(path), room = DIRECTORY_BYTES - used;
    if ((size_t)snprintf(path + used, room, "%s%s%s", used > 1 ? "/" : "", asked ? "" : "tacho-",
                         name) >= room)
        return ENAMETOOLONG;
    return make_usable(path, record_mode, !asked);
}

int directory_prepare_under(const char *parent, const char *run, char path[DIRECTORY_BYTES])
{
    if (parent[0] != '/')
        return EINVAL;
    if (snprintf(path, DIRECTORY_BYTES, "%s/tacho-%u-%s", parent, (unsigned)geteuid(), run) >=
        DIRECTORY_BYTES)
        return ENAMETOOLONG;
    return make_usable(path, DEFAULT_RECORD_MODE, true);
}

bool directory_is_fallback(const char *name, const char *run)
{
    static const char prefix[] = "tacho-";
    if (strncmp(name, prefix, sizeof prefix - 1) != 0)
        return false;
    const char *user = name + sizeof prefix - 1, *after = user + strspn(user, "0123456789");
    return after > user && *after == '-' && !strcmp(after + 1, run);
}

/* These are on this node, and keep the space that a page was given. A copy-on-write file system
 * needs new space for each write, and raises SIGBUS when there is none. An overlay hides the type
 * of its upper layer, but the kernel refuses a network file system there. */
static bool is_safe_to_map(const char *path)
{
    static const uint32_t safe_types[] = {
        EXT4_SUPER_MAGIC, XFS_MAGIC, TMPFS_MAGIC, RAMFS_MAGIC, OVERLAYFS_SUPER_MAGIC,
    };
    struct statfs system;
    if (statfs(path, &system))
        return false;
    for (size_t i = 0; i < sizeof safe_types / sizeof *safe_types; i++)
        if ((uint32_t)system.f_type == safe_types[i])
            return true;
    return false;
}

/* The path without links or "..". realpath may allocate. */
static bool resolve(const char *directory, char *path, size_t room)
{
    char link[32];
    int fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, path, room);
    close(fd);
    if (length <= 0 || (size_t)length >= room)
        return false;
    path[length] = '\0';
    return path[0] == '/';
}

static int prepare_in_scratch(const char *scratch, const char *output, char path[DIRECTORY_BYTES])
{
    size_t used =
        (size_t)snprintf(path, DIRECTORY_BYTES, "%s/tacho-%u", scratch, (unsigned)geteuid());
    int error =
        used >= DIRECTORY_BYTES ? ENAMETOOLONG : make_usable(path, DEFAULT_RECORD_MODE, true);
    if (!error && !resolve(output, path + used, DIRECTORY_BYTES - used))
        error = ENOENT;
    if (!error)
        error = make_usable(path, DEFAULT_RECORD_MODE, true);
    if (error)
        path[0] = '\0';
    return error;
}

int directory_prepare_staging(const char *output, char *const *environment,
                              char path[DIRECTORY_BYTES])
{
    const char *chosen = environment_get(environment, ENV_SCRATCH);
    path[0] = '\0';
    if (chosen)
        return chosen[0] == '/' ? prepare_in_scratch(chosen, output, path) : 0;
    if (is_safe_to_map(output))
        return 0;

    const char *const places[] = { directory_temporary(environment), "/tmp", "/dev/shm" };
    int error = ENODEV;
    for (size_t i = 0; error && i < sizeof places / sizeof *places; i++)
        if (is_safe_to_map(places[i]))
            error = prepare_in_scratch(places[i], output, path);
    return error;
}

const char *directory_temporary(char *const *environment)
{
    const char *chosen = environment_get(environment, "TMPDIR");
    return chosen && chosen[0] == '/' ? chosen : "/tmp";
}
