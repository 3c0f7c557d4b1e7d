#include "hook/blas_scent.h"

#include "base/syscall.h"
#include "hook/blas_routines.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>

enum { MAX_SECTIONS = 128, CHUNK_BYTES = 16 * 1024, OVERLAP_BYTES = 32 };

static bool table_has_scent(long file, const Elf64_Shdr *table)
{
    char chunk[CHUNK_BYTES];
    for (uint64_t done = 0; done < table->sh_size; done += CHUNK_BYTES - OVERLAP_BYTES) {
        uint64_t left = table->sh_size - done;
        long got = sys_call(SYS_pread64, file, chunk, left < CHUNK_BYTES ? left : CHUNK_BYTES,
                            table->sh_offset + done);
        if (got <= 0)
            return false;
        for (const char *at = chunk, *end; (end = memchr(at, 0, (size_t)(chunk + got - at)));
             at = end + 1)
            if (blas_name_ends(at, (size_t)(end - at)))
                return true;
    }
    return false;
}

static bool file_has_scent(long file)
{
    Elf64_Ehdr header = { 0 };
    Elf64_Shdr sections[MAX_SECTIONS];
    if (sys_call(SYS_pread64, file, &header, sizeof header, 0) != sizeof header)
        return false;
    if (header.e_shnum > MAX_SECTIONS)
        return true; /* let libelf look */
    long bytes = header.e_shnum * (long)sizeof *sections;
    __builtin_memset(sections, 0, (size_t)bytes);
    if (sys_call(SYS_pread64, file, sections, bytes, header.e_shoff) != bytes)
        return false;
    for (unsigned i = 0; i < header.e_shnum; i++)
        if (sections[i].sh_type == SHT_STRTAB && i != header.e_shstrndx &&
            table_has_scent(file, &sections[i]))
            return true;
    return false;
}

bool blas_scent_in(const char *path)
{
    long file = sys_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool found = file_has_scent(file);
    sys_call(SYS_close, file);
    return found;
}
