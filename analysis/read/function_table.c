#include "read/function_table.h"

#include "util/strings.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t end_in_memory(Elf *elf)
{
    GElf_Phdr segment;
    uint64_t end = 0;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_vaddr + segment.p_memsz > end)
            end = segment.p_vaddr + segment.p_memsz;
    return end;
}

static void add_symbols(struct function_table *table, Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(section, &header) ||
        (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
        return;
    Elf_Data *symbols = elf_getdata(section, NULL);
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size)
            *list_add(&table->functions) =
                (struct function){ symbol.st_value, symbol.st_size, string_format("%s", name) };
    }
}

/* Of aliases, the shortest name comes last, and is the one found. */
static int by_address(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    size_t length_a = strlen(a->name), length_b = strlen(b->name);
    return length_a != length_b ? ORDER(length_b, length_a) : strcmp(a->name, b->name);
}

void function_table_load(struct function_table *table, const char *path, uint64_t loaded_end)
{
    struct stat status;
    *table = (struct function_table){ 0 };
    /* The path comes from a record, and merely opening a device can have effects. */
    int fd = !stat(path, &status) && S_ISREG(status.st_mode)
                 ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        return;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    if (elf && end_in_memory(elf) == loaded_end)
        for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
            add_symbols(table, elf, section);
    elf_end(elf);
    close(fd);
    list_sort(&table->functions, by_address);
}

static bool starts_by(const void *function, const void *address)
{
    return ((const struct function *)function)->start <= *(const uint64_t *)address;
}

const struct function *function_table_find(const struct function_table *table, uint64_t address)
{
    size_t started = list_count_before(&table->functions, &address, starts_by);
    const struct function *function = started ? &table->functions.at[started - 1] : NULL;
    return function && address - function->start < function->size ? function : NULL;
}

void function_table_free(struct function_table *table)
{
    list_each (function, table->functions)
        free(function->name);
    free(table->functions.at);
}
