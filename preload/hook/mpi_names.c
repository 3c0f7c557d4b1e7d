#include "hook/mpi_names.h"

#include "base/text.h"
#include "shared/ascii.h"

#include <string.h>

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
