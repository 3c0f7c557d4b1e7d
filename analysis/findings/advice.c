#include "findings/advice.h"

#include "findings/code_bounds.h"
#include "findings/codes.h"
#include "findings/lost_time.h"
#include "model/waits.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { ONE_OF_MANY_NAMES = NAME_IN_SENTENCE / 2 };

static const double least_samples = 20;  /* fewer give no advice */
static const double parallel_cpus = 1.2; /* with more busy, a rate is said to be a thread's */

/* Of the time: enough to open the advice, and enough to follow its opening. */
static const double leading_share = 0.3, mentioned_share = 0.1;

/* An activity with this much of the CPU time is named; as one caller's, if that has this much of
 * it. */
static const double least_activity_share = 0.2, one_callers_share = 0.8;

static const double mostly = 0.5;

/* Below this share of peak, a function that keeps the vector units busy still has much to gain. */
static const double near_peak = 0.5;

/* One function with a bound is the most useful thing to name, so its share counts this much. */
static const double remedy_weight = 2;

static const char *const descriptions[CODE_BOUNDS] = {
    [BOUND_BY_MEMORY] = "bound by main memory",
    [BOUND_BY_CACHE] = "bound by loads and stores in cache",
    [BOUND_BY_COMPUTE] = "bound by the vector units",
    [BOUND_BY_SCALAR] = "not vectorised",
    [BOUND_BY_PAGE_FAULTS] = "bound by page faults",
};

static const char *const remedies[CODE_BOUNDS] = {
    [BOUND_BY_MEMORY] = "Move fewer bytes, or reuse them while they are in cache.",
    [BOUND_BY_CACHE] = "Do more arithmetic for each value loaded.",
    [BOUND_BY_COMPUTE] = "Only less arithmetic or more cores will help much.",
    [BOUND_BY_SCALAR] = "See your compiler's vectorisation report.",
};

/* Functions with something in common. */
struct group {
    const struct hot_function *hottest;
    double share;
};

/* The functions that do not just wait, grouped in each way that the advice can speak of. */
struct survey {
    struct group working, narrow, bounded, by_bound[CODE_BOUNDS];
    struct group commonest; /* the largest of by_bound */
};

static void join(struct group *group, const struct hot_function *function, double share)
{
    group->hottest = group->hottest ? group->hottest : function;
    group->share += share;
}

/* Rounded as in the tables. */
static double percent(double share)
{
    return round(100 * share);
}

/* A build for AVX uses 128-bit vectors too, as in short loops. And wider vectors do not help a
 * function that stalls or waits for main memory. */
static bool is_held_back_by_sse(const struct hot_function *function)
{
    const struct code_row *row = &function->row;
    double share;
    if (code_main_width(row, &share) != WORK_128_FLOPS || row->avx_samples > 0 ||
        code_stalls(row) || function->limits.bound == BOUND_BY_MEMORY)
        return false;
    return function->limits.bound || tally_kind_share(&row->tally, CODE_VECTOR) > mostly;
}

static uint32_t cpu_features(const struct report *report)
{
    return report_busiest_process(report)->cpu.features;
}

/* For a CPU that has at least AVX. */
static const char *widest_extension(uint32_t features)
{
    return features & CPU_AVX512 ? "AVX-512" : features & CPU_FMA ? "AVX2" : "AVX";
}

static char *advise_on_width(struct group narrow, uint32_t features)
{
    char *name = report_function_label(narrow.hottest, NAME_IN_SENTENCE);
    char *text = string_format("The program runs SSE code on an %s CPU: %.0f%% of the CPU time is "
                               "in 128-bit vectors, led by "
                               "%s. Use a build for this CPU, as with -march=native.",
                               widest_extension(features), percent(narrow.share), name);
    free(name);
    return text;
}

static void append_rate(char **text, double rate, const char *unit, const struct report *report)
{
    bool is_parallel = report->total.tally.cpu_s > parallel_cpus * report->total.wall_s;
    string_append(text, " at %.*f %s%s", rate < 10 ? 1 : 0, rate, unit,
                  is_parallel ? " a thread" : "");
}

/* For a function that has a bound. */
static void append_remedy(char **text, const struct hot_function *function,
                          const struct report *report)
{
    double share;
    uint32_t features = cpu_features(report);
    enum work_measure width = code_main_width(&function->row, &share);
    bool could_be_wider = (width == WORK_128_FLOPS && features & CPU_AVX) ||
                          (width == WORK_256_FLOPS && features & CPU_AVX512);
    bool is_far_from_peak = code_share_of_peak(&function->row, &report->efficiency) < near_peak;

    if (function->limits.bound == BOUND_BY_PAGE_FAULTS)
        append_page_fault_remedy(text, report);
    else if (function->limits.bound == BOUND_BY_COMPUTE && could_be_wider)
        string_append(text, " That is %s-bit code on an %s CPU, so wider vectors may help.",
                      flop_width_names[width], widest_extension(features));
    else if (function->limits.bound != BOUND_BY_COMPUTE || !is_far_from_peak)
        string_append(text, " %s", remedies[function->limits.bound]);
}

/* With the function that most of its time is in, if that was inlined there. */
static char *name_with_inlined(const struct hot_function *function, const struct stacks *stacks)
{
    char *name = report_function_label(function, NAME_IN_SENTENCE);
    list_each (time, stacks->inlined_times)
        if (time->host == function->frame && time->share > mostly * function->share) {
            char *inlined =
                display_name_fitted(stacks->tree.frames.at[time->frame].label, NAME_IN_SENTENCE);
            string_append(&name, " (%.0f%% in the inlined %s)", percent(time->share), inlined);
            free(inlined);
        }
    return name;
}

/* It leaves the sentence open. */
static char *place_of(const struct hot_function *function, const struct report *report)
{
    char *name = name_with_inlined(function, &report->stacks);
    bool is_named_in_libm = function->has_symbol && code_is_in_libm(function);
    char *text = string_format("%.0f%% of the CPU time is in %s%s", percent(function->share), name,
                               is_named_in_libm ? ", in the maths library" : "");
    free(name);
    return text;
}

/* For a function that has a bound. */
static char *advise_on_function(const struct hot_function *function, const struct report *report)
{
    const struct code_row *row = &function->row;
    char *text = place_of(function, report);

    string_append(&text, ", %s%s", function->limits.bound == BOUND_BY_SCALAR ? "which is " : "",
                  descriptions[function->limits.bound]);
    if (function->limits.bound == BOUND_BY_COMPUTE)
        append_rate(&text, code_mflops(row) / 1e3, "GFLOPS", report);
    else if (function->limits.bound == BOUND_BY_MEMORY || function->limits.bound == BOUND_BY_CACHE)
        append_rate(&text, code_gb_per_s(row), "GB/s", report);
    string_append(&text, ".");
    append_remedy(&text, function, report);
    return text;
}

/* NULL for a group that has too little of the time. */
static char *advise_on_group(struct group group, const struct report *report)
{
    if (!group.hottest || group.share < leading_share)
        return NULL;
    if (percent(group.share) == percent(group.hottest->share))
        return advise_on_function(group.hottest, report);
    char *name = report_function_label(group.hottest, NAME_IN_SENTENCE);
    char *text =
        string_format("%.0f%% of the CPU time is in functions that are %s, led by %s.",
                      percent(group.share), descriptions[group.hottest->limits.bound], name);
    free(name);
    append_remedy(&text, group.hottest, report);
    return text;
}

static struct survey survey_functions(const struct report *report, uint32_t features)
{
    struct survey survey = { 0 };
    list_each (function, report->functions) {
        if (function->share < LEAST_LISTED_SHARE || tally_mostly_waits(&function->row.tally) ||
            function->is_given_to_callers)
            continue;
        join(&survey.working, function, function->share);
        if (is_held_back_by_sse(function) && features & CPU_AVX)
            join(&survey.narrow, function,
                 function->share * tally_kind_share(&function->row.tally, CODE_VECTOR));
        if (!function->limits.bound)
            continue;
        join(&survey.bounded, function, function->share);
        join(&survey.by_bound[function->limits.bound], function, function->share);
        if (survey.by_bound[function->limits.bound].share > survey.commonest.share)
            survey.commonest = survey.by_bound[function->limits.bound];
    }
    return survey;
}

static bool stands_out(double share, double rival_share)
{
    return share >= leading_share && share >= rival_share;
}

/* For a hottest function with no bound: what is known about the rest follows it. */
static char *advise_on_unbounded(const struct survey *survey, const struct report *report)
{
    const struct hot_function *bounded = survey->bounded.hottest;
    char *text = place_of(survey->working.hottest, report);
    char *rest = advise_on_group(survey->commonest, report);
    if (!rest && bounded && bounded->share >= mentioned_share)
        rest = advise_on_function(bounded, report);
    string_append(&text, ".");
    if (rest)
        string_append(&text, " %s", rest);
    free(rest);
    return text;
}

/* The activity with the most time, apart from waiting, and the caller that leads in it. */
struct main_activity {
    const struct library_time *leader;
    double share;
};

static struct main_activity find_main_activity(const struct stacks *stacks)
{
    struct main_activity all[ACTIVITIES] = { 0 }, main = { 0 };
    list_each (time, stacks->library_times) {
        struct main_activity *sum = &all[time->activity];
        if (!time->caller || activity_is_parallel(time->activity) ||
            time->activity == ACTIVITY_SPINNING)
            continue;
        sum->leader = sum->leader ? sum->leader : time;
        sum->share += time->share;
        main = sum->share > main.share ? *sum : main;
    }
    return main;
}

static char *advise_on_activity(struct main_activity main, const struct stacks *stacks)
{
    const struct library_time *time = main.leader;
    char *caller = display_name_fitted(stacks_caller_label(stacks, time), ONE_OF_MANY_NAMES);
    char *words = stacks_activity_words(time), *text;
    if (time->share >= one_callers_share * main.share)
        text = string_format("%.0f%% of the CPU time is in %s, %s", percent(time->share), caller,
                             words);
    else
        text =
            string_format("%.0f%% of the CPU time is spent %s, %.0f%% for %s", percent(main.share),
                          activity_names[time->activity].phrase, percent(time->share), caller);
    if (time->above && strcmp(stacks->tree.frames.at[time->above].label, "main") != 0) {
        char *above =
            display_name_fitted(stacks->tree.frames.at[time->above].label, ONE_OF_MANY_NAMES);
        string_append(&text, ", called by %s", above);
        free(above);
    }
    string_append(&text, ".");
    free(words);
    free(caller);
    return text;
}

/* NULL if nothing stands out. */
static char *advise_on_functions(struct survey survey, const struct report *report)
{
    uint32_t features = cpu_features(report);
    const struct hot_function *hottest = survey.working.hottest, *bounded = survey.bounded.hottest;
    if (!hottest)
        return NULL;

    double not_helped_by_width =
        fmax(survey.by_bound[BOUND_BY_MEMORY].share, survey.by_bound[BOUND_BY_SCALAR].share);
    if (stands_out(survey.narrow.share, not_helped_by_width))
        return advise_on_width(survey.narrow, features);
    if (bounded &&
        stands_out(remedy_weight * bounded->share, fmax(hottest->share, survey.commonest.share)))
        return advise_on_function(bounded, report);
    if (stands_out(hottest->share, survey.commonest.share))
        return advise_on_unbounded(&survey, report);
    return advise_on_group(survey.commonest, report);
}

/* Both are freed. Either may be NULL. */
static char *joined(char *first, char *second)
{
    if (first && second)
        string_append(&first, " %s", second);
    if (first)
        free(second);
    return first ? first : second;
}

/* Time in a library stands beside what is said of the user's functions, the larger first. */
static char *advise_on_code(const struct report *report)
{
    struct survey survey = survey_functions(report, cpu_features(report));
    struct main_activity activity = find_main_activity(&report->stacks);
    char *own = advise_on_functions(survey, report);
    if (!activity.leader || activity.share < least_activity_share)
        return own;
    char *library = advise_on_activity(activity, &report->stacks);
    return own && activity.share <= survey.working.hottest->share ? joined(own, library)
                                                                  : joined(library, own);
}

static bool has_verdict_on_waiting(const struct report *report)
{
    return findings_have(report->findings, FINDING_IMBALANCE) ||
           findings_have(report->findings, FINDING_MOSTLY_SPINNING) ||
           findings_have(report->findings, FINDING_RUN_QUEUE_WAIT);
}

/* If every rank spends this long in MPI, no one rank is the cause. */
static bool is_bound_by_mpi(const struct report *report)
{
    struct mpi_summary mpi = waits_in_mpi(report);
    return mpi.mpi_s.count > 1 && mpi.share >= leading_share &&
           mpi.mpi_s.min >= mpi.mpi_s.max / 2 && !has_verdict_on_waiting(report);
}

/* What the kernel did is no property of the code, whose rates it also bends. */
static char *advise_on_cpu_time(const struct report *report)
{
    if (report->total.tally.samples < least_samples)
        return NULL;
    char *kernel = advice_on_kernel_time(report);
    char *text = kernel ? kernel : advise_on_code(report);
    return is_bound_by_mpi(report)
               ? joined(string_copy("Every rank spends much of its time in MPI. Send fewer "
                                    "messages, or give each rank more work."),
                        text)
               : text;
}

char *advice_for(const struct report *report)
{
    char *sleep = advice_on_sleep(report);
    if (sleep && elapsed_share(&report->elapsed, PART_ASLEEP) > 1 - leading_share)
        return sleep;
    return joined(sleep, advise_on_cpu_time(report));
}
