/* What to try, for each cause that lies in a loop or a function. */
#ifndef TACHO_FINDINGS_CAUSES_REMEDIES_H
#define TACHO_FINDINGS_CAUSES_REMEDIES_H

#include "findings/causes/diagnosis.h"

/* The caller frees the texts. */
struct remedy {
    char *order;       /* such as "Swap the loops", with no full stop */
    char *afterword;   /* a whole sentence, or NULL */
    bool is_uncertain; /* so the diagnosis's gain does not hold for it */
};

/* In the terms of the function's compiler. For packaged code, it is what a caller can do. */
struct remedy remedy_for(enum code_bound bound, const struct hot_function *function,
                         const struct hot_loop *loop);

#endif
