/* Findings as paragraphs for a terminal. */
#ifndef TACHO_RENDER_FINDING_LINES_H
#define TACHO_RENDER_FINDING_LINES_H

#include "render/renderers.h"

void print_finding(const struct finding *finding, const struct render_options *options, FILE *out);
void print_findings_of_level(finding_list findings, enum finding_level level,
                             const struct render_options *options, FILE *out);

#endif
