/* What a report has to say in words. findings/codes.h has the kinds, and adds them. */
#ifndef TACHO_MODEL_FINDING_H
#define TACHO_MODEL_FINDING_H

#include "util/list.h"

#include <stdbool.h>

enum finding_level { LEVEL_VERDICT, LEVEL_WARNING, LEVEL_NOTE };

struct finding {
    const char *code;
    enum finding_level level;
    char *message;
    double saving; /* of a verdict: the share of the run that its cure should save, or 0 */
};

/* By level, and within a level in the order of adding. */
typedef LIST(struct finding) finding_list;

/* The list takes over the message. It drops one that it has already. */
void findings_insert(finding_list *findings, struct finding added);

bool findings_have_verdict(finding_list findings);

void findings_free(finding_list *findings);

#endif
