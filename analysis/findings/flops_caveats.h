/* Findings about the FLOP count: why there is none, or how far it can be trusted. */
#ifndef TACHO_FINDINGS_FLOPS_CAVEATS_H
#define TACHO_FINDINGS_FLOPS_CAVEATS_H

#include "model/report.h"
#include "read/recording.h"

/* Why code was not copied. Zero bytes to begin with. */
struct left_alone {
    char runtime[16]; /* a managed one */
    char reasons[256];
};

void left_alone_add(struct left_alone *left_alone, const struct note *note);

void flops_caveats_report(struct report *report, const struct left_alone *left_alone);

#endif
