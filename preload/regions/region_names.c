#include "regions/region_names.h"

#include "base/memory.h"
#include "base/text.h"
#include "shared/ascii.h"
#include "store/store.h"

#include <string.h>

enum { NAME_CHUNK_BYTES = 256 * 1024 };

struct region {
    const char *name;
    uint32_t length;
    bool is_blas, is_openmp_bodies, only_waits;
    _Atomic bool published;
};

static struct region *regions;
static _Atomic uint32_t count;
static char *free_text;
static size_t free_bytes;

static bool make_room(size_t bytes)
{
    if (!regions) {
        regions = memory_map(RECORD_MAX_REGIONS * sizeof *regions + NAME_CHUNK_BYTES);
        free_text = regions ? (char *)(regions + RECORD_MAX_REGIONS) : NULL;
        free_bytes = regions ? NAME_CHUNK_BYTES : 0;
    }
    if (regions && bytes > free_bytes) {
        free_text = memory_map(bytes + NAME_CHUNK_BYTES);
        free_bytes = free_text ? bytes + NAME_CHUNK_BYTES : 0;
    }
    return free_text && bytes <= free_bytes;
}

static bool only_waits(const char *name)
{
    static const char prefixes[][20] = {
        "pthread_mutex_",
        "pthread_rwlock_",
        "pthread_spin_",
        "pthread_cond_",
        "pthread_barrier_",
        "sem_",
        "mtx_",
        "cnd_",
        "omp_set_lock",
        "omp_set_nest_lock",
        "GOMP_critical",
        "GOMP_atomic",
        "GOMP_barrier",
        "__kmpc_critical",
        "__kmpc_barrier",
    };
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (text_begins_with(name, prefixes[i]))
            return true;
    return false;
}

int32_t region_named(struct symbol_stem name, bool is_blas)
{
    const char *suffix = name.piece == PIECE_OUTLINED ? OPENMP_BODIES_SUFFIX : "";
    size_t length = name.length + text_length(suffix);
    if (!make_room(length + 1))
        return -1;
    free_text[0] = '\0';
    text_append(free_text, name.length + 1, name.text);
    text_append(free_text, length + 1, suffix);
    for (uint32_t id = 0; id < count; id++)
        if (regions[id].length == length && !strcmp(regions[id].name, free_text)) {
            regions[id].is_blas |= is_blas;
            return (int32_t)id;
        }
    if (count == RECORD_MAX_REGIONS)
        return -1;
    regions[count] = (struct region){
        free_text, (uint32_t)length, is_blas, name.piece == PIECE_OUTLINED, only_waits(free_text),
        false
    };
    free_text += length + 1;
    free_bytes -= length + 1;
    return (int32_t)count++;
}

bool region_is_blas(uint32_t id)
{
    return regions[id].is_blas;
}

bool region_is_openmp_bodies(uint32_t id)
{
    return regions[id].is_openmp_bodies;
}

bool region_only_waits(uint32_t id)
{
    return regions[id].only_waits;
}

bool regions_exist(void)
{
    return count;
}

/* Two threads may both write it; the reader does not mind. */
bool region_publish(uint32_t id)
{
    if (regions[id].published)
        return true;
    size_t bytes = regions[id].length + 1;
    struct record_region *block = store_claim(BLOCK_REGION, sizeof *block + bytes);
    if (!block)
        return false;
    block->id = id;
    block->is_blas = regions[id].is_blas;
    block->only_waits = regions[id].only_waits;
    text_append(block->name, bytes, regions[id].name);
    regions[id].published = true;
    return true;
}

void region_names_after_fork(void)
{
    for (uint32_t id = 0; id < count; id++)
        regions[id].published = false;
}

/* A program may well have an mpi_setup of its own. */
static bool is_mpi_library(const char *path)
{
    return text_begins_with(text_last_part(path), "libmpi");
}

static bool drop_ending(char *name, const char *ending)
{
    size_t length = text_length(name), ending_length = text_length(ending);
    bool has_it = length > ending_length && text_is(name + length - ending_length, ending);
    if (has_it)
        name[length - ending_length] = '\0';
    return has_it;
}

bool mpi_name_in_c(struct symbol_stem symbol, const char *library, char name[MPI_NAME_BYTES])
{
    static const char *const bindings[] = { "_f08ts", "_f08", "_f90", "_f", "_cptr", NULL };
    if (symbol.length >= MPI_NAME_BYTES || !is_mpi_library(library))
        return false;
    for (size_t i = 0; i < symbol.length; i++)
        name[i] = ascii_lower(symbol.text[i]);
    name[symbol.length] = '\0';
    while (drop_ending(name, "_"))
        ;
    bool has_large_counts = drop_ending(name, "_large");
    for (const char *const *binding = bindings; *binding; binding++)
        drop_ending(name, *binding);
    text_append(name, MPI_NAME_BYTES, has_large_counts ? "_c" : "");

    const char *unprofiled = name + (name[0] == 'p');
    if (!text_begins_with(unprofiled, "mpi_") && !text_begins_with(unprofiled, "mpix_"))
        return false;
    for (char *at = name, *last = strchr(name, '_') + 1; at <= last; at++)
        *at = ascii_upper(*at);
    return true;
}
