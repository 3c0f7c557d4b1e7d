/* With --flops code: whether a sample fell in code that was being counted at the time. */
#ifndef TACHO_METRICS_COUNTED_CODE_H
#define TACHO_METRICS_COUNTED_CODE_H

#include "metrics/tally.h"
#include "read/recording.h"

struct counted_range {
    uint64_t start, end, since_ns;
    bool is_stubs;
};

struct counted_code {
    LIST(struct counted_range) ranges;
    bool is_impossible; /* this process could count no code at all */
};

void counted_code_index(struct counted_code *code, const struct recording *recording);

/* Sets counted_s and counting_s in the tally of the interval that the sample ends. */
void counted_code_assess(const struct counted_code *code, const struct record_sample *sample,
                         struct tally *tally);

void counted_code_free(struct counted_code *code);

#endif
