/* Rebinds the imports of a tool, which no preload reaches in its namespace. */
#ifndef TACHO_BASE_REDIRECT_H
#define TACHO_BASE_REDIRECT_H

#include "base/toolbox.h"

/* Makes the tool's own calls to a C library function go to ours. */
bool redirect_import(const struct tool *tool, const char *name, void (*replacement)(void));

#endif
