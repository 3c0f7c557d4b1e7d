/* The leads that lie in a loop or a function. */
#include "findings/causes/leads.h"
#include "findings/code_bounds.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

/* A runtime with this much of every thread's time is called for too little work, if its bodies take
 * less than the second. */
static const double much_in_runtime = 0.25, tiny_region_s = 20e-6;

static char *subject_in_own_code(const struct hot_loop *loop, struct user_line place)
{
    char *subject = NULL, *name = display_name_fitted(place.function, NAME_COLUMNS);
    if (loop && place.at.file)
        subject =
            string_format("the loop at %s:%d in %s", basename(place.at.file), place.at.line, name);
    else
        append_user_line(&subject, loop ? "a loop in " : "in ", place);
    free(name);
    return subject;
}

/* The place is the caller's where the user cannot change the code itself, or where the calls are
 * what is wrong. */
static void add_lead(struct leads *leads, const struct hot_function *function,
                     const struct hot_loop *loop, struct diagnosis found)
{
    const struct stacks *stacks = &leads->report->stacks;
    char *label = report_function_label(function, SIZE_MAX);
    struct user_line place = *found.line;
    const char *own = text_pool_take(leads->texts, label);
    place.function = place.function ? place.function : own;
    place = place_in_frame(stacks, function->frame, place);
    bool is_callers = function->is_packaged || function->is_numba ||
                      found.bound == BOUND_BY_TINY_CALLS ||
                      code_is_standard(place.function, place.at.file);
    struct lead lead = { found.bound, place, found.pacing_s * leads->per_pacing_s,
                         .remedy = remedy_for(found.bound, function, loop),
                         .is_packaged = function->is_packaged };
    if (is_callers) {
        struct user_line caller = calling_of_frame(stacks, function->frame).place;
        const char *callee = function->has_symbol ? NULL : stacks_python_callee(stacks, caller.at);
        append_user_line(&lead.subject, loop ? "a loop in " : "in ",
                         (struct user_line){ .function = callee ? callee : own });
        append_user_line(&lead.subject, ", called from ", caller);
        lead.place = caller.function ? caller : place;
    } else {
        lead.subject = subject_in_own_code(loop, place);
    }
    lead.evidence = string_format(is_callers ? ". It %s" : ", which %s", found.evidence);
    lead.saving = lead.remedy.is_uncertain ? NAN : saving_by(lead.share, found.gain);
    *list_add(&leads->all) = lead;
}

/* The misses of a tuned kernel's outer loops are part of its design. */
static void add_diagnosis(struct leads *leads, const struct hot_function *function,
                          const struct hot_loop *loop)
{
    struct diagnosis found = diagnose(leads->report, function, loop);
    bool is_by_design =
        found.bound == BOUND_BY_MEMORY && code_is_near_limit(leads->report, function);
    if (found.bound && !is_by_design)
        add_lead(leads, function, loop, found);
    free(found.evidence);
}

/* The time of an outer loop goes with its short inner one. */
static bool holds_short_loop(const struct report *report, const struct hot_loop *outer)
{
    list_each (loop, report->loops)
        if (loop->parent_id == outer->id && loop->limits.bound == BOUND_BY_SHORT_LOOP)
            return true;
    return false;
}

static void add_function(struct leads *leads, const struct hot_function *function)
{
    const struct report *report = leads->report;
    if (function->is_python || function->is_given_to_callers ||
        (function->frame && leads->is_claimed[function->frame]))
        return;
    if (diagnosis_takes_it_whole(report, function)) {
        add_diagnosis(leads, function, NULL);
        return;
    }
    list_each (loop, report->loops)
        if (loop->function_id == function->id && !holds_short_loop(report, loop))
            add_diagnosis(leads, function, loop);
}

/* The least share of its time that any thread of a team spends in the runtime, or asleep there. */
static double least_share_in_runtime(const struct report *report)
{
    double least = NAN;
    list_each (thread, report->threads)
        if (thread->is_busy && thread->row.has_peers && !thread->row.tally.has_mpi)
            least = fmin(least, ratio(row_waiting_s(&thread->row),
                                      row_waiting_s(&thread->row) + row_working_s(&thread->row)));
    return least;
}

/* The hottest nest of a region's function, up to the loop that calls the runtime. */
static const struct hot_loop *body_of(const struct report *report,
                                      const struct parallel_region *region)
{
    list_each (loop, report->loops) {
        if (strcmp(loop->host, region->display_name) != 0)
            continue;
        const struct hot_loop *body = loop, *outer;
        while ((outer = report_loop(report, body->parent_id)) &&
               outer->limits.study.cost.calls <= 0 && outer->parts.at->entries > 0)
            body = outer;
        return body;
    }
    return NULL;
}

static void add_tiny_regions(struct leads *leads)
{
    const struct report *report = leads->report;
    double share = least_share_in_runtime(report);
    const struct hot_loop *body =
        report->parallel_regions.count ? body_of(report, report->parallel_regions.at) : NULL;
    if (!body || !(share >= much_in_runtime) ||
        elapsed_share(&report->elapsed, PART_QUEUED) > much_in_runtime)
        return;
    double each_s = body->total_share * stacks_cpu_s(&report->stacks) / body->parts.at->entries;
    if (!(each_s < tiny_region_s))
        return;
    struct lead lead = { BOUND_BY_TINY_CALLS,
                         { report->parallel_regions.at->display_name, body->first },
                         share,
                         saving_by(share, MOST_GAIN),
                         .remedy.order = string_copy("Make an outer loop parallel, or run this "
                                                     "one on one thread,") };
    append_user_line(&lead.subject, "OpenMP starting and ending the work in ", lead.place);
    string_append(&lead.subject, ", which takes under %.0f µs each time", ceil(1e6 * each_s));
    *list_add(&leads->all) = lead;
}

void leads_in_code(struct leads *leads)
{
    list_each (function, leads->report->functions)
        if (function->share >= LEAST_LISTED_SHARE)
            add_function(leads, function);
    add_tiny_regions(leads);
}
