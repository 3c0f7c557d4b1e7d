#include "hook/symbol_source.h"

#include "base/text.h"
#include "shared/debug_files.h"

static bool has_full_symbols(const struct elf_file *file)
{
    unsigned count;
    const ElfW(Shdr) *sections = elf_file_sections(file, &count);
    for (unsigned i = 0; i < count; i++)
        if (sections[i].sh_type == SHT_SYMTAB)
            return true;
    return false;
}

/* Its private functions start threads and return from signals, and a glob must not reach them. */
static bool is_part_of_libc(const char *path)
{
    static const char names[][13] = { "/libc.so", "/libc-2.", "/libpthread", "/ld-linux",
                                      "/ld-2." };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (text_after(path, names[i]))
            return true;
    return false;
}

void symbol_source_complete(struct symbol_source *source, const char *path)
{
    char found[PATH_MAX];
    source->is_stripped = !has_full_symbols(&source->file);
    if (source->is_stripped && !is_part_of_libc(path) && debug_file_for_binary(path, found) &&
        !elf_file_open(found, &source->debug_file, NULL))
        source->is_stripped = !has_full_symbols(&source->debug_file);
}

void symbol_source_each_function(const struct symbol_source *source, symbol_visitor *visit,
                                 void *context)
{
    elf_file_each_function(&source->file, visit, context);
    if (source->debug_file.bytes)
        elf_file_each_function(&source->debug_file, visit, context);
}

void symbol_source_close(struct symbol_source *source)
{
    if (source->debug_file.bytes)
        elf_file_close(&source->debug_file);
    elf_file_close(&source->file);
}
