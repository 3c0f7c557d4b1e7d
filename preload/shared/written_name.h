/* Compares a name as a person wrote it with a function's whole name from source_name_write. */
#ifndef TACHO_SHARED_WRITTEN_NAME_H
#define TACHO_SHARED_WRITTEN_NAME_H

#include <stdbool.h>

/* The person may leave out outer scopes, any list of template arguments, the parameters, and the
 * scopes of types. They may name parameters, and put const and spaces where C++ allows. */
bool written_name_means(const char *written, const char *name);

/* What follows the first "::" outside brackets, or NULL. */
const char *written_name_inner_scope(const char *name);

#endif
