/* What the names and the file of a Python function say of whose it is. */
#ifndef TACHO_SYMBOLS_PYTHON_NAMES_H
#define TACHO_SYMBOLS_PYTHON_NAMES_H

#include "read/recording.h"

/* Stands for all the functions of the import system. */
#define PYTHON_IMPORTS "[imports]"

bool python_does_imports(const struct python_function *function);

/* Whether it is of the standard library or of an installed package. */
bool python_is_packaged(const struct python_function *function);

/* Whether all that it does is start a packaged program, as a command's script and `-m` do. */
bool python_only_launches(const struct python_function *function);

/* For the name of a function. */
bool python_is_comprehension(const char *name);

/* Such as numpy.linalg, or for a file of the user's its name. The caller frees these two, and
 * numba's name. */
char *python_module_of(const struct python_function *function);
char *python_label_of(const struct python_function *function);

/* The name in the source of a function that numba has compiled, or NULL for any other symbol. */
char *numba_name_of(const char *symbol);

/* Whether numba has compiled it from the user's source, and not from its own. */
bool numba_compiled_for_user(const char *symbol);

/* The frame that a stack's time is given to: the innermost that is the user's or an import, or else
 * the innermost of all. NULL if the stack has no Python frame. */
const struct stack_node *python_owner_of(const struct recording *recording, uint32_t stack);

#endif
