/* What a report has to say in words. docs/findings.md lists the codes. */
#ifndef TACHO_METRICS_FINDINGS_H
#define TACHO_METRICS_FINDINGS_H

#include "util/list.h"

enum finding_level { FINDING_VERDICT, FINDING_WARNING, FINDING_NOTE };

struct finding {
    const char *code;
    enum finding_level level;
    char *message;
};

/* By level, and within a level in the order of adding. */
typedef LIST(struct finding) finding_list;

/* The same message is added only once. */
void findings_add(finding_list *findings, enum finding_level level, const char *code,
                  const char *format, ...) __attribute__((format(printf, 4, 5)));

void findings_free(finding_list *findings);

#endif
