#include "counting/areas.h"

#include "base/debug.h"
#include "base/libc_kind.h"
#include "base/text.h"
#include "counting/refusals.h"
#include "cpu/signal_relay.h"
#include "loader/managed_runtime.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum { MAX_AREAS = 4096, UNKNOWN_AREA_REACH = 256 * 1024 };

static struct code_area *areas;
static _Atomic unsigned area_count;
static _Atomic bool has_known_generator;

static void drop(struct code_area *area)
{
    for (struct copy *copy = area->newest_copy; copy; copy = copy->older)
        copy->is_retired = true;
    bitmap_free(&area->explored);
    *area = (struct code_area){ 0 };
}

static struct code_area *add(struct span code, uint32_t stamp, enum code_access access)
{
    unsigned index = 0;
    if (!areas)
        areas = memory_map(MAX_AREAS * sizeof *areas);
    while (index < area_count && areas[index].code.end)
        index++;
    if (!areas || index == MAX_AREAS)
        return NULL;
    areas[index] = (struct code_area){ code, stamp, .access = access };
    area_count += index == area_count;
    atomic_thread_fence(memory_order_seq_cst); /* see base/memory_changes.h */
    return &areas[index];
}

/* What we knew of anything else at this address is stale: that code has been unmapped. */
static struct code_area *find(uintptr_t address, uint32_t stamp)
{
    struct code_area *found = NULL;
    for (struct code_area *area = areas; area < areas + area_count; area++)
        if (span_has(area->code, address) && area->stamp != stamp)
            drop(area);
        else if (span_has(area->code, address) && !found)
            found = area;
    return found;
}

static struct code_area *add_module_code(const struct module *module, uintptr_t address,
                                         uint32_t stamp)
{
    struct span code = module_code_at(module, address), extent = module_extent(module);
    bool is_safe =
        code.end && !span_has(extent, loader_state()->r_ldbase) && !go_runtime_in(module);
    return add(code.end ? code : extent, stamp, is_safe ? ACCESS_PROTECTED : ACCESS_NONE);
}

/* The pages of a library that has gone hold none of our jumps, and may be anybody's. */
bool code_area_retire(struct code_area *area, const char *reason)
{
    bool had_copies = area->newest_copy;
    bool is_there = area->stamp == NO_STAMP || module_still_holds(area->code.start, area->stamp);
    for (struct copy *copy = area->newest_copy; copy; copy = copy->older)
        if (is_there)
            copy_retire(copy, area->code);
        else
            copy->is_retired = true;
    patch_close();
    if (had_copies && is_there)
        debug_log("our patches from 0x%lx on are removed: %s", area->code.start, reason);
    area->newest_copy = NULL;
    area->access = ACCESS_NONE;
    area->refusal = reason;
    return had_copies && is_there;
}

void code_areas_retire_all(const char *reason)
{
    for (struct code_area *area = areas; area < areas + area_count; area++)
        code_area_retire(area, reason);
}

struct code_area *code_area_at(const struct module *module, uintptr_t address,
                               enum limit_flag *limit)
{
    uint32_t stamp = module ? module_stamp(module) : NO_STAMP;
    *limit = module && stamp == NO_STAMP ? LIMIT_CODE_READ_ONLY : 0;
    if (*limit)
        return NULL;
    struct code_area *area = find(address, stamp);
    if (!area && module)
        area = add_module_code(module, address, stamp);
    else if (!area)
        area = add(span_around((struct span){ 0, UINTPTR_MAX }, address, UNKNOWN_AREA_REACH,
                               UNKNOWN_AREA_REACH),
                   NO_STAMP, ACCESS_READ_ONLY);
    if (area && area->access == ACCESS_READ_ONLY && signal_relay_faults_are_handled())
        code_area_retire(area, REFUSAL_GENERATED);
    if (area && (area->access == ACCESS_NONE || area->explored.bits ||
                 bitmap_create(&area->explored, area->code)))
        return area;
    *limit = LIMIT_CODE_SITES;
    return NULL;
}

static void forget_blocks(struct code_area *area, const struct flow_graph *graph)
{
    for (const struct block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        bitmap_clear(&area->explored, block->start, block->start + block->size);
}

struct block *code_area_find_block(struct code_area *area, uintptr_t address, struct copy **copy)
{
    for (struct copy **link = &area->newest_copy; *link;) {
        *copy = *link;
        struct block *block =
            span_has((*copy)->original, address) ? flow_block_at(&(*copy)->graph, address) : NULL;
        if (!block) {
            link = &(*copy)->older;
        } else if (area->stamp != NO_STAMP || copy_is_current(*copy)) {
            return block;
        } else {
            debug_log("the generated code at 0x%lx has changed", (*copy)->original.start);
            copy_retire(*copy, area->code);
            patch_close();
            forget_blocks(area, &(*copy)->graph);
            *link = (*copy)->older;
        }
    }
    return NULL;
}

static bool is_known_generator(uintptr_t caller)
{
    static const char *const names[] = { "/libllvmlite", "/libLLVM",      "/libjulia-", "/libdnnl",
                                         "/libmkldnn",   "/libtorch_cpu", "/libmkl_" };
    struct module module;
    if (!module_containing(caller, &module))
        return false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (text_after(module.path, names[i]))
            return true;
    return false;
}

bool code_areas_are_being_filled(uintptr_t address)
{
    struct module module;
    return has_known_generator && module_containing(address, &module) &&
           text_after(module.path, "/libLLVM");
}

static bool makes_known_code(const struct memory_change *change)
{
    return change->kind == CHANGE_PROTECTION && change->protection & PROT_EXEC &&
           change->protection & PROT_READ && is_known_generator(change->caller);
}

static bool touches_area(const struct code_area *area, const struct memory_change *change)
{
    return change->kind != CHANGE_WISH && spans_overlap(area->code, change->pages) &&
           (area->access != ACCESS_NONE || (area->stamp == NO_STAMP && makes_known_code(change)));
}

static bool has_copy_of(const struct code_area *area, struct span pages)
{
    const struct copy *copy = area->newest_copy;
    while (copy && !spans_overlap(copy->original, pages))
        copy = copy->older;
    return copy;
}

static bool ends_area(const struct code_area *area, const struct memory_change *change)
{
    if (!touches_area(area, change))
        return false;
    /* The bounds of an unknown generator's area are only a guess. */
    if (area->access == ACCESS_READ_ONLY)
        return !area->newest_copy || has_copy_of(area, change->pages) || makes_known_code(change);
    /* A known one may ask for the same protection again, as it puts new code there. */
    return area->stamp != NO_STAMP || area->access == ACCESS_NONE ||
           change->kind != CHANGE_PROTECTION ||
           change->protection != code_access_protection(area->access);
}

bool code_areas_are_affected_by(const struct memory_change *change)
{
    for (unsigned i = 0; i < area_count; i++)
        if (touches_area(&areas[i], change))
            return true;
    return makes_known_code(change);
}

bool code_areas_prepare_for(const struct memory_change *change)
{
    bool is_listed = false, had_copies = false;
    for (struct code_area *area = areas; area < areas + area_count; area++) {
        if (!ends_area(area, change)) {
            is_listed |= area->stamp == NO_STAMP && span_has(area->code, change->pages.start) &&
                         area->code.end >= change->pages.end;
            continue;
        }
        had_copies |= code_area_retire(area, REFUSAL_CHANGED);
        if (area->stamp == NO_STAMP)
            drop(area);
    }
    if (!is_listed && makes_known_code(change)) {
        has_known_generator = true;
        add(change->pages, NO_STAMP,
            change->protection & PROT_WRITE ? ACCESS_WRITABLE : ACCESS_PROTECTED);
    }
    return had_copies;
}

void code_areas_vacate(struct span pages)
{
    for (struct code_area *area = areas; area < areas + area_count; area++)
        if (area->newest_copy && spans_overlap(area->newest_copy->code, pages))
            code_area_retire(area, REFUSAL_NO_PLACE);
}

struct code_area *code_area_next(unsigned *cursor)
{
    while (*cursor < area_count)
        if (areas[(*cursor)++].newest_copy)
            return &areas[*cursor - 1];
    return NULL;
}
