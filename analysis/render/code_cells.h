/* The cells of a function or a library that are words, in the terminal and on the page. */
#ifndef TACHO_RENDER_CODE_CELLS_H
#define TACHO_RENDER_CODE_CELLS_H

#include "model/report.h"

/* Such as "98% 256", or "-" where it shows no arithmetic. The caller frees it. */
char *width_cell(const struct code_row *row);

/* What holds it back, or that it only waits. NULL if that is unknown. */
const char *bound_cell(const struct hot_function *function);

#endif
