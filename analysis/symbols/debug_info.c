#include "symbols/debug_info.h"

#include "symbols/display_name.h"
#include "util/strings.h"

#include <dwarf.h>

enum { MAX_NESTING = 64, KEPT_UNITS = 8, NO_SCOPE = -1 };

/* A function, or something that can hold one. */
struct scope {
    Dwarf_Off offset;
    const char *name;
    int tag, outer;
};

struct code_range {
    Dwarf_Addr start, end;
    Dwarf_Die function;
};

struct unit {
    Dwarf_Die die;
    LIST(struct scope) scopes;      /* in order of their offsets */
    LIST(struct code_range) ranges; /* in order of their starts */
};

struct debug_info {
    Dwarf *dwarf;
    struct text_pool *texts;
    struct unit units[KEPT_UNITS];
    size_t indexed;
};

struct debug_info *debug_info_open(Dwarf *dwarf, struct text_pool *texts)
{
    struct debug_info *info = allocate(1, sizeof *info);
    info->dwarf = dwarf;
    info->texts = texts;
    return info;
}

static void free_unit(struct unit *unit)
{
    free(unit->scopes.at);
    free(unit->ranges.at);
}

void debug_info_close(struct debug_info *info)
{
    for (size_t i = 0; info && i < KEPT_UNITS; i++)
        free_unit(&info->units[i]);
    free(info);
}

static bool is_type(int tag)
{
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/* A function can lie inside another that does not hold its code, as a lambda does.
 * NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
static void index_children(struct unit *unit, Dwarf_Die *parent, int outer, int depth)
{
    Dwarf_Die child;
    for (int end = depth == MAX_NESTING || dwarf_child(parent, &child); !end;
         end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        Dwarf_Addr base, low, high;
        if (tag == DW_TAG_lexical_block)
            index_children(unit, &child, outer, depth + 1);
        if (tag != DW_TAG_subprogram && tag != DW_TAG_namespace && tag != DW_TAG_module &&
            !is_type(tag))
            continue;
        for (ptrdiff_t next = 0; tag == DW_TAG_subprogram &&
                                 (next = dwarf_ranges(&child, next, &base, &low, &high)) > 0;)
            *list_add(&unit->ranges) = (struct code_range){ low, high, child };
        *list_add(&unit->scopes) =
            (struct scope){ dwarf_dieoffset(&child), dwarf_diename(&child), tag, outer };
        index_children(unit, &child, (int)unit->scopes.count - 1, depth + 1);
    }
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const struct code_range *)a)->start, ((const struct code_range *)b)->start);
}

/* The result holds until the next call. */
static const struct unit *index_of(struct debug_info *info, Dwarf_Die *die)
{
    for (size_t i = 0; i < KEPT_UNITS; i++)
        if (info->units[i].die.addr == die->addr)
            return &info->units[i];
    struct unit *unit = &info->units[info->indexed++ % KEPT_UNITS];
    free_unit(unit);
    *unit = (struct unit){ .die = *die };
    index_children(unit, die, NO_SCOPE, 0);
    list_sort(&unit->ranges, by_start);
    return unit;
}

/* clang writes no index of addresses, so each unit may have to be asked. */
static bool find_unit(struct debug_info *info, Dwarf_Addr address, Dwarf_Die *unit)
{
    size_t header_bytes;
    if (!info->dwarf)
        return false;
    if (dwarf_addrdie(info->dwarf, address, unit) && dwarf_haspc(unit, address) > 0)
        return true;
    *unit = info->units[(info->indexed + KEPT_UNITS - 1) % KEPT_UNITS].die;
    if (info->indexed && dwarf_haspc(unit, address) > 0)
        return true;
    for (Dwarf_Off at = 0, next;
         !dwarf_nextcu(info->dwarf, at, &next, &header_bytes, NULL, NULL, NULL); at = next)
        if (dwarf_offdie(info->dwarf, at + header_bytes, unit) && dwarf_haspc(unit, address) > 0)
            return true;
    return false;
}

static bool starts_by(const void *range, const void *address)
{
    return ((const struct code_range *)range)->start <= *(const Dwarf_Addr *)address;
}

static bool find_function(struct debug_info *info, Dwarf_Die *die, Dwarf_Addr address,
                          Dwarf_Die *found)
{
    const struct unit *unit = index_of(info, die);
    size_t started = list_count_before(&unit->ranges, &address, starts_by);
    if (!started || address >= unit->ranges.at[started - 1].end)
        return false;
    *found = unit->ranges.at[started - 1].function;
    return true;
}

static struct source_position position_in(struct debug_info *info, Dwarf_Die *unit,
                                          const char *file, Dwarf_Word line)
{
    Dwarf_Attribute attribute;
    if (!file || !line || line > INT32_MAX)
        return (struct source_position){ 0 };
    const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    char *path = file[0] != '/' && directory && directory[0] == '/'
                     ? string_format("%s/%s", directory, file)
                     : string_copy(file);
    struct source_position position = { text_pool_take(info->texts, string_from_bytes(path)),
                                        (int)line };
    free(path);
    return position;
}

/* Unlike dwarf_decl_file before elfutils 0.189, this knows that DWARF 5 has a file number 0. */
static struct source_position position_by(struct debug_info *info, Dwarf_Die *die,
                                          unsigned file_name, unsigned line_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number, line;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, line_name, &attribute), &line) ||
        dwarf_formudata(dwarf_attr_integrate(die, file_name, &attribute), &number) ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (!number && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL))
        return (struct source_position){ 0 };
    return position_in(info, &unit, dwarf_filesrc(files, number, NULL, NULL), line);
}

static struct source_position position_of(struct debug_info *info, Dwarf_Die *unit,
                                          Dwarf_Addr address)
{
    int line = 0;
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    const char *file = row && !dwarf_lineno(row, &line) ? dwarf_linesrc(row, NULL, NULL) : NULL;
    return position_in(info, unit, file, (Dwarf_Word)line);
}

struct source_function debug_info_function_at(struct debug_info *info, Dwarf_Addr address)
{
    struct source_function found = { 0 };
    Dwarf_Die unit, function;
    if (!find_unit(info, address, &unit))
        return found;
    found.producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &(Dwarf_Attribute){ 0 }));
    if (find_function(info, &unit, address, &function)) {
        found.name = dwarf_diename(&function);
        found.defined = position_by(info, &function, DW_AT_decl_file, DW_AT_decl_line);
    }
    if (!found.defined.file)
        found.defined = position_of(info, &unit, address);
    return found;
}

static bool is_before(const void *scope, const void *offset)
{
    return ((const struct scope *)scope)->offset < *(const Dwarf_Off *)offset;
}

/* With the namespaces, modules and classes around its declaration. A lambda's class has no name. */
static char *qualified_name(struct debug_info *info, Dwarf_Die function, const char *own_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Die die;
    char *name = string_copy(own_name);
    for (int i = 0; i < MAX_NESTING && (dwarf_attr(&function, DW_AT_abstract_origin, &attribute) ||
                                        dwarf_attr(&function, DW_AT_specification, &attribute));
         i++)
        dwarf_formref_die(&attribute, &function);
    if (!dwarf_diecu(&function, &die, NULL, NULL))
        return name;

    const struct unit *unit = index_of(info, &die);
    Dwarf_Off offset = dwarf_dieoffset(&function);
    size_t own = list_count_before(&unit->scopes, &offset, is_before);
    bool is_listed = own < unit->scopes.count && unit->scopes.at[own].offset == offset;
    bool is_member = false;
    for (int i = is_listed ? unit->scopes.at[own].outer : NO_SCOPE; i != NO_SCOPE;
         i = unit->scopes.at[i].outer) {
        const struct scope *scope = &unit->scopes.at[i];
        const char *outer = scope->name ? scope->name : is_type(scope->tag) ? "{lambda}" : NULL;
        is_member |= is_type(scope->tag);
        if (!outer || (scope->tag == DW_TAG_subprogram && !is_member))
            continue;
        char *inner = name;
        name = string_format("%s::%s", outer, inner);
        free(inner);
    }
    return name;
}

/* GCC gives no symbol for a function that is private to its file. */
static struct source_frame inlined_frame(struct debug_info *info, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    const char *name = dwarf_diename(die) ? dwarf_diename(die) : "?";
    char *qualified = symbol ? NULL : qualified_name(info, *die, name);
    struct source_frame frame = {
        .name = text_pool_take(info->texts, string_from_bytes(symbol ? symbol : name)),
        .display_name = text_pool_take(info->texts, symbol ? display_name_of(symbol)
                                                           : string_from_bytes(qualified)),
        .defined = position_by(info, die, DW_AT_decl_file, DW_AT_decl_line),
    };
    free(qualified);
    return frame;
}

/* Makes it the block or the inlined call within it that holds the address. */
static bool descend(Dwarf_Die *scope, Dwarf_Addr address)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

void debug_info_add_frames(struct debug_info *info, struct source_place *place)
{
    Dwarf_Die unit, scope;
    if (!find_unit(info, place->address, &unit))
        return;
    struct source_frame *frame = list_add(&place->frames);
    bool has_function = find_function(info, &unit, place->address, &scope);
    for (int depth = 0; has_function && depth < 2 * MAX_NESTING && descend(&scope, place->address);
         depth++)
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine) {
            frame->at = position_by(info, &scope, DW_AT_call_file, DW_AT_call_line);
            *(frame = list_add(&place->frames)) = inlined_frame(info, &scope);
        }
    frame->at = position_of(info, &unit, place->address);
}
