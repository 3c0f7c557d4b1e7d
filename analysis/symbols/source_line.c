#include "symbols/source_line.h"

#include "util/strings.h"

#include <dwarf.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MAX_NESTING = 32 };

/* clang writes no index of addresses, so each unit may have to be asked. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit)
{
    size_t header_bytes;
    if (dwarf_addrdie(dwarf, address, unit) && dwarf_haspc(unit, address) > 0)
        return true;
    for (Dwarf_Off at = 0, next; !dwarf_nextcu(dwarf, at, &next, &header_bytes, NULL, NULL, NULL);
         at = next)
        if (dwarf_offdie(dwarf, at + header_bytes, unit) && dwarf_haspc(unit, address) > 0)
            return true;
    return false;
}

/* A function can lie inside another that does not hold its code, as a lambda does. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
static bool find_function(Dwarf_Die *parent, Dwarf_Addr address, int depth, Dwarf_Die *found)
{
    Dwarf_Die child;
    for (int end = depth == MAX_NESTING || dwarf_child(parent, &child); !end;
         end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram && dwarf_haspc(&child, address) > 0) {
            *found = child;
            return true;
        }
        if (tag != DW_TAG_inlined_subroutine && find_function(&child, address, depth + 1, found))
            return true;
    }
    return false;
}

/* Unlike dwarf_decl_file before elfutils 0.189, this knows that DWARF 5 has a file number 0. */
static const char *declared_file(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &attribute), &number) ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (!number && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL))
        return NULL;
    return dwarf_filesrc(files, number, NULL, NULL);
}

struct source_line source_line_of(Dwarf *dwarf, Dwarf_Addr address)
{
    struct source_line found = { 0 };
    Dwarf_Attribute attribute;
    Dwarf_Die unit, function;
    const char *file = NULL;
    if (!dwarf || !find_unit(dwarf, address, &unit))
        return found;
    if (find_function(&unit, address, 0, &function)) {
        found.name = dwarf_diename(&function);
        file = dwarf_decl_line(&function, &found.line) ? NULL : declared_file(&function);
    }
    if (!file) {
        Dwarf_Line *row = dwarf_getsrc_die(&unit, address);
        file = row && !dwarf_lineno(row, &found.line) ? dwarf_linesrc(row, NULL, NULL) : NULL;
    }
    if (!file || found.line <= 0)
        return (struct source_line){ .name = found.name };

    const char *directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    char *path = file[0] != '/' && directory && directory[0] == '/'
                     ? string_format("%s/%s", directory, file)
                     : string_copy(file);
    found.file = string_from_bytes(path);
    free(path);
    return found;
}
