#include "base/redirect.h"

#include "base/module.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

static bool redirect_in(const struct link_map *map, ElfW(Sxword) table_tag, ElfW(Sxword) size_tag,
                        const char *name, void (*replacement)(void))
{
    const ElfW(Rela) *relocations = (const ElfW(Rela) *)module_dynamic_entry(map->l_ld, table_tag);
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)module_dynamic_entry(map->l_ld, DT_SYMTAB);
    const char *strings = (const char *)module_dynamic_entry(map->l_ld, DT_STRTAB);
    size_t count = module_dynamic_entry(map->l_ld, size_tag) / sizeof *relocations;
    uintptr_t page = getauxval(AT_PAGESZ);
    bool done = false;

    /* Those that name no symbol come first, and libpfm has tens of thousands. */
    size_t first = table_tag == DT_RELA ? module_dynamic_entry(map->l_ld, DT_RELACOUNT) : 0;
    for (size_t i = first; relocations && symbols && strings && i < count; i++) {
        size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        uintptr_t slot = map->l_addr + relocations[i].r_offset;
        if (!symbol || strcmp(strings + symbols[symbol].st_name, name) != 0)
            continue;
        if (memory_protect(slot & -page, page, PROT_READ | PROT_WRITE))
            return false;
        *(void (**)(void))slot = replacement;
        done = true;
    }
    return done;
}

bool redirect_import(const struct tool *tool, const char *name, void (*replacement)(void))
{
    struct link_map *map;
    if (dlinfo(tool->handle, RTLD_DI_LINKMAP, &map))
        return false;
    bool in_plt = redirect_in(map, DT_JMPREL, DT_PLTRELSZ, name, replacement);
    return redirect_in(map, DT_RELA, DT_RELASZ, name, replacement) || in_plt;
}
