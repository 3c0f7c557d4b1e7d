#include "cli/launch/target.h"

#include "util/strings.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MUSL_LOADER "/ld-musl-"

enum { SCRIPT_LINE_BYTES = 256 };

static const struct target unobstructed = { PROFILE_ALL, NULL };
static const struct target uses_musl = {
    PROFILE_CHILDREN, "its C library is musl, and tacho needs glibc; link it against glibc"
};

static bool is_program(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
}

static bool exists(const char *path)
{
    return !access(path, F_OK);
}

static char *search_path(const char *name, bool (*is_wanted)(const char *path))
{
    const char *variable = getenv("PATH"), *search = variable ? variable : "/bin:/usr/bin";
    if (strchr(name, '/'))
        return is_wanted(name) ? string_copy(name) : NULL;
    for (;; search++) {
        int length = (int)strcspn(search, ":");
        char *path = string_format("%.*s%s%s", length, search, length ? "/" : "", name);
        if (is_wanted(path))
            return path;
        free(path);
        search += length;
        if (!*search)
            return NULL;
    }
}

char *target_find(const char *name)
{
    return search_path(name, is_program);
}

bool target_exists(const char *name)
{
    char *path = search_path(name, exists);
    bool found = path;
    free(path);
    return found;
}

static bool gains_privilege(const char *path)
{
    struct stat status;
    struct statvfs system;
    if (stat(path, &status) || (!statvfs(path, &system) && system.f_flag & ST_NOSUID))
        return false;
    return (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
           (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != getgid()) ||
           (getuid() && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool names_musl_loader(Elf *elf, const GElf_Phdr *interpreter)
{
    const Elf_Data *name = elf_getdata_rawchunk(elf, (int64_t)interpreter->p_offset,
                                                interpreter->p_filesz, ELF_T_BYTE);
    return name && name->d_buf &&
           memmem(name->d_buf, name->d_size, MUSL_LOADER, strlen(MUSL_LOADER));
}

static struct target examine_elf(Elf *elf, const char *path)
{
    GElf_Phdr segment;
    if (gelf_getclass(elf) == ELFCLASS32)
        return (struct target){
            PROFILE_NOTHING,
            "it is a 32-bit program, and libtacho.so is 64-bit; build it for 64 bits"
        };
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return names_musl_loader(elf, &segment) ? uses_musl : unobstructed;
    if (strstr(path, MUSL_LOADER))
        return uses_musl;
    if (strstr(path, "ld-linux") || strstr(path, "/ld.so") || strstr(path, "/ld-2."))
        return unobstructed;
    return (struct target){
        PROFILE_CHILDREN, "it is statically linked, so it loads no library; link it dynamically"
    };
}

static struct target examine_binary(const char *path)
{
    if (!is_program(path))
        return (struct target){ PROFILE_NOTHING, NULL };
    if (gains_privilege(path))
        return (struct target){ PROFILE_NOTHING,
                                "it is setuid, setgid or has capabilities, so the loader ignores "
                                "LD_PRELOAD; run a plain copy of it" };
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return unobstructed;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    struct target target =
        elf && elf_kind(elf) == ELF_K_ELF ? examine_elf(elf, path) : unobstructed;
    elf_end(elf);
    close(fd);
    return target;
}

char *target_interpreter(const char *path)
{
    char line[SCRIPT_LINE_BYTES] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_script = fd >= 0 && read(fd, line, sizeof line - 1) > 2 && !strncmp(line, "#!", 2);
    if (fd >= 0)
        close(fd);
    const char *name = line + 2 + strspn(line + 2, " \t");
    int length = (int)strcspn(name, " \t\n");
    return is_script && length ? string_format("%.*s", length, name) : NULL;
}

struct target target_examine(const char *name)
{
    char *path = target_find(name), *interpreter = path ? target_interpreter(path) : NULL;
    struct target target = examine_binary(interpreter ? interpreter : path ? path : "");
    free(interpreter);
    free(path);
    return target;
}
