/* A lead is one cause at one place, before like ones are merged and all are ranked. */
#ifndef TACHO_FINDINGS_CAUSES_LEADS_H
#define TACHO_FINDINGS_CAUSES_LEADS_H

#include "findings/causes/remedies.h"

enum { NAME_COLUMNS = 48 };

struct lead {
    enum code_bound bound;
    struct user_line place;
    double share, saving; /* of the elapsed time; the second may be NAN */
    char *subject;        /* to follow "12% of the run is " */
    char *evidence;       /* to follow that, or NULL */
    struct remedy remedy;
    size_t
        place_begins; /* in the subject, if its start only repeats what merged leads are called */
    bool is_packaged;
    bool is_release; /* see activity_symbol_releases */
};

struct leads {
    const struct report *report;
    struct text_pool *texts;            /* for names that nothing else keeps */
    double per_elapsed_s, per_pacing_s; /* the share of the run that such a second is */
    LIST(struct lead) all;
    bool *is_claimed; /* by the frame: all that it and its callees do has a lead already */
};

/* Those in BLAS and in an interpreter come first, since they claim their frames. */
void leads_in_python(struct leads *leads);
void leads_in_blas(struct leads *leads);
void leads_in_code(struct leads *leads);
void leads_in_libraries(struct leads *leads);
void leads_in_waits(struct leads *leads);

static inline double saving_by(double share, double gain)
{
    return share * (1 - 1 / gain);
}

/* The user's line that leads to most of the time in some frames, and all that time, with what they
 * call. It has no function if no frame of the user's is above them. */
struct calling {
    struct user_line place;
    double pacing_s;
};

struct calling calling_of(const struct stacks *stacks, const bool *is_chosen);
struct calling calling_of_frame(const struct stacks *stacks, uint32_t frame);

/* The place, under the name of the function that the user wrote it in. */
struct user_line place_in_frame(const struct stacks *stacks, uint32_t frame,
                                struct user_line place);

/* Such as "relax (model.f90:22)", after the lead-in. It adds nothing without a function. */
void append_user_line(char **text, const char *lead_in, struct user_line place);

#endif
