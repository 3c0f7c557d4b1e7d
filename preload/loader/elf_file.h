/* Reads an ELF file's segments and function symbols.
 *
 * This is used inside dlopen and in signal handlers, where libelf cannot be: loading it takes the
 * dynamic loader's locks, and calling it allocates. Only native 64-bit files are read. */
#ifndef TACHO_LOADER_ELF_FILE_H
#define TACHO_LOADER_ELF_FILE_H

#include "loader/module.h"
#include "loader/symbol.h"
#include "shared/build_id.h"

struct elf_file {
    const uint8_t *bytes;
    size_t size;
    const ElfW(Phdr) * segments;
    unsigned segment_count;
};

/* Returns 0, ENOEXEC for another kind of file, or another errno. No descriptor stays open.
 * Unless image is NULL, the segments are also mapped as a loader would place them, without
 * relocation. They outlive the file unless elf_image_unmap is called while it is open. */
int elf_file_open(const char *path, struct elf_file *file, struct module *image);
void elf_file_close(struct elf_file *file);
void elf_image_unmap(const struct module *image);

/* A file can be replaced on disk while its old contents stay loaded. */
bool elf_file_matches(const struct elf_file *file, const struct module *module);

struct build_id elf_file_build_id(const struct elf_file *file);

/* NULL, and a count of 0, unless the table of sections lies in the file. */
const ElfW(Shdr) * elf_file_sections(const struct elf_file *file, unsigned *count);

/* Visits each function, defined or imported, once for each of .symtab and .dynsym that has it. */
void elf_file_each_function(const struct elf_file *file, symbol_visitor *visit, void *context);

#endif
