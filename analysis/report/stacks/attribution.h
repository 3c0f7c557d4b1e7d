/* Says where the time goes in terms of the user's own functions: what each has a library do for it,
 * and which of them are inlined in another. The standard library's templates count as neither. */
#ifndef TACHO_REPORT_STACKS_ATTRIBUTION_H
#define TACHO_REPORT_STACKS_ATTRIBUTION_H

#include "report/stacks/gathering.h"

/* Lists the library times, the inlined times and the charges of the report's tree. */
void stacks_attribute(struct report *report, const struct gathered_stacks *gathered);

#endif
