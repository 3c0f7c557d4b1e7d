/* The places are those that gdb searches: by build ID, and then by the .gnu_debuglink section. */
#include "shared/debug_files.h"

#include "base/syscall.h"
#include "base/text.h"
#include "loader/elf_file.h"
#include "shared/environment.h"

#include <fcntl.h>
#include <string.h>

#define SYSTEM_DIRECTORY "/usr/lib/debug"

static const char system_only[] = SYSTEM_DIRECTORY, *directories = system_only;

/* What a debug file must agree with: the build ID, or without one the checksum in the link. */
struct wanted {
    struct build_id id;
    const char *link;
    uint32_t checksum;
};

void debug_files_read_setting(char *const *environment)
{
    const char *list = environment_get(environment, ENV_DEBUG_FILES);
    size_t size = list ? text_length(list) + sizeof ":" SYSTEM_DIRECTORY : 0;
    /* A copy: a program may write over its environment. */
    char *copy = list && directories == system_only ? memory_map(size) : NULL;
    if (!copy)
        return;
    text_append(copy, size, list);
    text_append(copy, size, ":" SYSTEM_DIRECTORY);
    directories = copy;
}

/* Puts the next directory in path, and moves the cursor past it. */
static bool next_directory(const char **cursor, char path[PATH_MAX])
{
    *cursor += strspn(*cursor, ":");
    size_t length = strcspn(*cursor, ":");
    path[0] = '\0';
    text_append(path, length < PATH_MAX ? length + 1 : PATH_MAX, *cursor);
    *cursor += length;
    return length;
}

static bool lies_in(const struct elf_file *file, const ElfW(Shdr) * section)
{
    return section->sh_type != SHT_NOBITS && section->sh_offset <= file->size &&
           section->sh_size <= file->size - section->sh_offset;
}

static void read_link(const struct elf_file *file, const ElfW(Shdr) * section,
                      struct wanted *wanted)
{
    const char *link = (const char *)file->bytes + section->sh_offset;
    size_t checksum_at = round_up(strnlen(link, section->sh_size) + 1, sizeof wanted->checksum);
    if (checksum_at + sizeof wanted->checksum > section->sh_size)
        return;
    wanted->link = link;
    __builtin_memcpy(&wanted->checksum, link + checksum_at, sizeof wanted->checksum);
}

/* The segments of a debug file do not describe its contents, so this goes by sections. */
static struct wanted describe(const struct elf_file *file)
{
    static const char link_name[] = ".gnu_debuglink";
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)file->bytes;
    unsigned count;
    const ElfW(Shdr) *sections = elf_file_sections(file, &count);
    struct wanted wanted = { .id = elf_file_build_id(file) };
    if (header->e_shstrndx >= count)
        return wanted;

    const ElfW(Shdr) *names = &sections[header->e_shstrndx];
    for (const ElfW(Shdr) *section = sections; section < sections + count; section++)
        if (lies_in(file, section) && lies_in(file, names) &&
            section->sh_name + sizeof link_name <= names->sh_size &&
            memory_is_equal(file->bytes + names->sh_offset + section->sh_name, link_name,
                            sizeof link_name))
            read_link(file, section, &wanted);
    return wanted;
}

static uint32_t crc32_of(const struct elf_file *file)
{
    uint32_t table[256], crc = UINT32_MAX;
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? UINT32_C(0xedb88320) : 0);
    }
    for (size_t i = 0; i < file->size; i++)
        crc = table[(crc ^ file->bytes[i]) & 0xff] ^ crc >> 8;
    return ~crc;
}

static bool fits(const char *path, const struct wanted *wanted)
{
    struct elf_file file;
    if (elf_file_open(path, &file, NULL))
        return false;
    struct wanted found = describe(&file);
    /* A link can have the name of the stripped file itself, which is not what it means. */
    bool is_stripped_file = wanted->link && found.link && found.checksum == wanted->checksum;
    bool is_same_build = wanted->id.length ? build_id_is(&wanted->id, &found.id)
                                           : crc32_of(&file) == wanted->checksum;
    elf_file_close(&file);
    return is_same_build && !is_stripped_file;
}

bool debug_file_for_build(const struct build_id *id, char found[PATH_MAX])
{
    static const char digits[] = "0123456789abcdef";
    for (const char *cursor = directories; id->length && next_directory(&cursor, found);) {
        text_append(found, PATH_MAX, "/.build-id/");
        for (size_t i = 0; i < id->length && i < MAX_BUILD_ID_BYTES; i++)
            text_append(found, PATH_MAX,
                        (char[]){ digits[id->bytes[i] / 16], digits[id->bytes[i] % 16],
                                  i ? '\0' : '/', '\0' });
        text_append(found, PATH_MAX, ".debug");
        if (fits(found, &(struct wanted){ .id = *id }))
            return true;
    }
    return false;
}

/* The directory that the file is really in, with a slash at its end. */
static void find_home(const char *binary, char home[PATH_MAX])
{
    char descriptor[40] = "/proc/self/fd/";
    long fd = sys_call(SYS_openat, AT_FDCWD, binary, O_PATH | O_CLOEXEC), length = 0;
    if (fd >= 0) {
        text_append_number(descriptor, sizeof descriptor, (uint64_t)fd);
        length = sys_call(SYS_readlinkat, AT_FDCWD, descriptor, home, PATH_MAX - 1);
        sys_call(SYS_close, fd);
    }
    home[length > 0 ? length : 0] = '\0';
    if (length <= 0)
        text_append(home, PATH_MAX, binary);
    for (size_t end = text_length(home); end && home[end - 1] != '/';)
        home[--end] = '\0';
}

/* Appends to the start that path has. */
static bool link_fits(char path[PATH_MAX], const char *home, const char *folder,
                      const struct wanted *wanted)
{
    text_append(path, PATH_MAX, home);
    text_append(path, PATH_MAX, folder);
    text_append(path, PATH_MAX, wanted->link);
    if (fits(path, wanted))
        return true;
    path[0] = '\0';
    return false;
}

static bool follow_link(const char *binary, const struct wanted *wanted, char found[PATH_MAX])
{
    char home[PATH_MAX];
    find_home(binary, home);
    found[0] = '\0';
    if (link_fits(found, home, "", wanted) || link_fits(found, home, ".debug/", wanted))
        return true;
    for (const char *cursor = directories; next_directory(&cursor, found);)
        if (link_fits(found, home, "", wanted))
            return true;
    return false;
}

bool debug_file_for_binary(const char *binary, char found[PATH_MAX])
{
    struct elf_file file;
    if (elf_file_open(binary, &file, NULL))
        return false;
    struct wanted wanted = describe(&file);
    bool is_found = debug_file_for_build(&wanted.id, found) ||
                    (wanted.link && follow_link(binary, &wanted, found));
    elf_file_close(&file);
    return is_found;
}
