/* The tables of the terminal report. Each prints nothing if it has no rows. */
#ifndef TACHO_RENDER_TABLE_SECTIONS_H
#define TACHO_RENDER_TABLE_SECTIONS_H

#include "render/renderers.h"

render_fn table_of_threads, table_of_events, table_of_phases, table_of_regions;

#endif
