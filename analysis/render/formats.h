/* The values of --format. */
#ifndef TACHO_RENDER_FORMATS_H
#define TACHO_RENDER_FORMATS_H

#include "render/renderers.h"

struct format {
    const char *name;
    render_fn *render;
    bool needs_timeline;
};

/* The default first; a NULL name ends it. */
extern const struct format formats[];

#endif
