/* The names that reports show. Every returned name is valid UTF-8, and the caller's to free. */
#ifndef TACHO_SYMBOLS_DISPLAY_NAME_H
#define TACHO_SYMBOLS_DISPLAY_NAME_H

#include "shared/source_name.h"

/* The room for a name in a sentence. */
enum { NAME_IN_SENTENCE = 56 };

/* As in the source, and the same for a function and all the pieces that a compiler made of it. */
char *display_name_of(const char *symbol);

/* For a region. A piece that was hooked on its own keeps its suffix, and a BLAS routine keeps the
 * symbol by which C and Fortran programmers both know it. */
char *display_name_of_hook(const char *symbol, bool is_blas);

/* Printable, in at most this many columns. As far as it must, it gives up the parameters, the
 * template arguments, the scopes around the class, and the ends of the class and of the name. */
char *display_name_fitted(const char *display_name, size_t columns);

/* The same for a column of names. Overloads and instances of a template that would look alike keep
 * the brackets that tell them apart. The caller frees the array too. */
char **display_names_fitted(const char *const *names, size_t count, size_t columns);

/* source_name_write, with as much stack as that needs. */
void display_name_write(struct symbol_stem stem, char *name, size_t size);

#endif
