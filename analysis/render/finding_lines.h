/* Findings as paragraphs for a terminal. */
#ifndef TACHO_RENDER_FINDING_LINES_H
#define TACHO_RENDER_FINDING_LINES_H

#include "render/formats.h"

void print_findings_of_level(const struct report *report, enum finding_level level,
                             const struct render_options *options, FILE *out);

#endif
