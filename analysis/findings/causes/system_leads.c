/* The leads that lie in the system's libraries, in the kernel or in sleep. Each is given to the
 * user's line that led there. */
#include "findings/causes/leads.h"
#include "findings/codes.h"
#include "model/waits.h"
#include "util/strings.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

static const double least_sleep_s = 0.1, small_call_bytes = 4096, much_in_mpi = 0.3;

/* Memory that is touched for the first time is not reused. Beyond this many times its peak size, a
 * process has faulted the same memory in again. A fault that takes long is that of a huge page. */
static const double refaulted = 2, page_bytes = 4096, huge_page_bytes = 2 << 20,
                    huge_fault_s = 6e-5;

struct treatment {
    enum code_bound bound;
    double gain;
    const char *order;
};

/* The first that fits holds. Its pattern, if it has one, is for the call that the user made. */
static const struct {
    enum activity activity;
    const char *calls;
    struct treatment treatment;
} treatments[] = {
    { ACTIVITY_MATHS,
      "@(pow*|*_pow_*)",
      { BOUND_BY_LIBM, 8, "Multiply for whole powers, and compute repeated ones once," } },
    { ACTIVITY_MATHS, "_ZGV*", { BOUND_BY_LIBM, NAN, "Compute repeated values once" } },
    { ACTIVITY_MATHS,
      "@(mul|div)?c3",
      { BOUND_BY_LIBM, 4, "Build with -fcx-limited-range, if no value is infinite," } },
    { ACTIVITY_MATHS,
      NULL,
      { BOUND_BY_LIBM, 4, "Compute repeated values once, or vectorise with -O3 -ffast-math," } },
    { ACTIVITY_ALLOCATION,
      NULL,
      { BOUND_BY_ALLOCATION, MOST_GAIN, "Allocate once, or keep small objects on the stack," } },
    { ACTIVITY_COPYING,
      "*internal_*pack*",
      { BOUND_BY_COPYING, MOST_GAIN, "Pass whole arrays or columns, which need no temporary," } },
    { ACTIVITY_COPYING, "@(*set*|bzero)", { BOUND_BY_COPYING, 4, "Clear only what will be used" } },
    { ACTIVITY_COPYING,
      NULL,
      { BOUND_BY_COPYING, MOST_GAIN, "Pass a reference, or keep the data where it is," } },
    { ACTIVITY_FORMATTING, NULL, { BOUND_BY_IO, MOST_GAIN, "Write binary data, or write less," } },
    { ACTIVITY_PARSING, NULL, { BOUND_BY_IO, MOST_GAIN, "Read binary data" } },
    { ACTIVITY_LOCKS,
      "@(pthread_@(mutex|rwlock)*|sem_*)",
      { BOUND_BY_LOCK, MOST_GAIN, "Let each thread work on its own copy, and lock once," } },
    { ACTIVITY_SPINNING,
      "pthread_spin*",
      { BOUND_BY_LOCK, MOST_GAIN, "Let each thread work on its own copy, and lock once," } },
    { ACTIVITY_OPENMP,
      "*@(critical|atomic|set_lock|set_nest_lock)*",
      { BOUND_BY_LOCK, MOST_GAIN, "Use a reduction, or a copy for each thread," } },
    { ACTIVITY_CLOCK, NULL, { BOUND_BY_TINY_CALLS, MOST_GAIN, "Read the clock less often" } },
    { ACTIVITY_PROCESSES,
      "@(pthread_create|*thread*)",
      { BOUND_BY_TINY_CALLS, MOST_GAIN, "Start the threads once, and keep them," } },
    { ACTIVITY_STRINGS,
      NULL,
      { BOUND_BY_INTEGER, NAN, "Look for a better algorithm or data structure" } },
    { ACTIVITY_SORTING, NULL, { BOUND_BY_INTEGER, NAN, "Sort less often" } },
    { ACTIVITY_RANDOM, NULL, { BOUND_BY_INTEGER, NAN, "Use a generator that can be inlined" } },
};

static struct treatment treat_transfers(const struct report *report, const char *call)
{
    enum direction direction =
        call && (strstr(call, "read") || strstr(call, "get")) ? READ : WRITTEN;
    if (call && strstr(call, "sync"))
        return (struct treatment){ BOUND_BY_IO, MOST_GAIN, "Sync less often" };
    if (tally_bytes_a_call(&report->total.tally, direction) < small_call_bytes)
        return (struct treatment){ BOUND_BY_IO, MOST_GAIN,
                                   "Gather the bytes in a buffer, for fewer and larger calls," };
    return (struct treatment){ BOUND_BY_IO, NAN,
                               "Read or write less, or use a faster file system" };
}

static struct treatment treatment_of(const struct report *report, enum activity activity,
                                     const char *call)
{
    if (activity == ACTIVITY_IO)
        return treat_transfers(report, call);
    for (size_t i = 0; i < COUNT_OF(treatments); i++)
        if (treatments[i].activity == activity &&
            (!treatments[i].calls || (call && !fnmatch(treatments[i].calls, call, FNM_EXTMATCH))))
            return treatments[i].treatment;
    return (struct treatment){ BOUND_UNKNOWN };
}

/* What the time went to, in words for the lead to take over, and the call if there is one. */
struct spending {
    char *words;
    const char *symbol;
    double share;
};

/* A script cannot choose its calls of the C library, but it can make fewer temporaries. */
static struct treatment for_python(struct treatment treatment, const struct tree_frame *caller)
{
    switch (treatment.bound) {
    case BOUND_BY_ALLOCATION:
    case BOUND_BY_COPYING:
    case BOUND_BY_PAGE_FAULTS:
        return (struct treatment){ caller->is_imports ? BOUND_UNKNOWN : treatment.bound, NAN,
                                   "Make fewer large temporaries: work in place, and reuse them" };
    case BOUND_BY_IO:
        return caller->is_imports
                   ? (struct treatment){ BOUND_BY_IO, NAN,
                                         "Import less, or keep the packages on a local disk" }
                   : treatment;
    case BOUND_BY_SLEEP:
    case BOUND_BY_LOCK:
        return treatment;
    default:
        return (struct treatment){ BOUND_UNKNOWN };
    }
}

/* What packaged code does is no more the user's to change than the library's own work. */
static void add_lead(struct leads *leads, struct treatment treatment, struct spending spending,
                     uint32_t caller, struct source_position at)
{
    const struct stacks *stacks = &leads->report->stacks;
    const struct tree_frame *frame = &stacks->tree.frames.at[caller];
    double share = spending.share;
    bool is_packaged = frame->is_packaged && !frame->is_python;
    treatment = frame->is_python ? for_python(treatment, frame) : treatment;
    struct lead lead = { treatment.bound,
                         { caller ? frame->label : NULL, at },
                         share,
                         .subject = spending.words,
                         .is_release = activity_symbol_releases(spending.symbol) };
    if (!treatment.bound || leads->is_claimed[caller] || share < LEAST_LISTED_SHARE) {
        free(spending.words);
        return;
    }
    lead.place = place_in_frame(stacks, caller, lead.place);
    size_t words_end = strlen(lead.subject);
    append_user_line(&lead.subject, " in ", lead.place);
    bool is_one_thing = lead.bound == BOUND_BY_ALLOCATION || lead.bound == BOUND_BY_PAGE_FAULTS;
    lead.place_begins = caller && is_one_thing ? words_end + 1 : 0;
    struct user_line user =
        is_packaged ? calling_of_frame(stacks, caller).place : (struct user_line){ 0 };
    append_user_line(&lead.subject, ", called from ", user);
    lead.place = user.function ? user : lead.place;
    if (is_packaged && treatment.bound != BOUND_BY_IO && treatment.bound != BOUND_BY_SLEEP &&
        treatment.bound != BOUND_BY_PAGE_FAULTS)
        treatment = (struct treatment){ treatment.bound, NAN,
                                        treatment.bound == BOUND_BY_ALLOCATION
                                            ? "Try a faster allocator, such as jemalloc"
                                            : "Give it less to do" };
    if (is_packaged && treatment.bound == BOUND_BY_PAGE_FAULTS && !isnan(treatment.gain))
        treatment.order = "Have malloc keep freed memory, with MALLOC_MMAP_MAX_=0 and "
                          "MALLOC_TOP_PAD_=1000000000,";
    lead.saving = saving_by(share, treatment.gain);
    lead.remedy.order = string_copy(treatment.order);
    *list_add(&leads->all) = lead;
}

static bool waits_on_cpu_for_lock(enum activity activity)
{
    return activity == ACTIVITY_LOCKS || activity == ACTIVITY_SPINNING ||
           activity == ACTIVITY_OPENMP;
}

/* With its time in system calls, but for those that map memory: they go with its faults. */
static void add_library_time(struct leads *leads, const struct library_time *time)
{
    const struct report *report = leads->report;
    char *call = time->called_as ? activity_call_name(time->called_as) : NULL;
    struct treatment treatment = treatment_of(report, time->activity, call);
    double pacing_s = time->pacing_s;
    list_each (charge, report->stacks.kernel_times)
        if (charge->call && charge->caller == time->caller && charge->activity == time->activity &&
            time->activity != ACTIVITY_ALLOCATION)
            pacing_s += charge->pacing_s;
    char *words = stacks_activity_words(time), *subject = string_format("spent %s", words);
    double bytes =
        tally_bytes_a_call(&report->total.tally, call && strstr(call, "read") ? READ : WRITTEN);
    if (time->activity == ACTIVITY_IO && bytes < small_call_bytes)
        string_append(&subject, ", %.0f byte%s a call,", bytes,
                      string_plural((size_t)lround(bytes)));
    double share = waits_on_cpu_for_lock(time->activity) ? time->elapsed_s * leads->per_elapsed_s
                                                         : pacing_s * leads->per_pacing_s;
    add_lead(leads, treatment, (struct spending){ subject, time->called_as, share }, time->caller,
             time->called_at);
    free(words);
    free(call);
}

static struct treatment treat_faults(const struct report *report)
{
    const struct process_report *process = report_busiest_process(report);
    double faults = process->row.tally.page_faults, fault_s = 0;
    list_each (charge, report->stacks.kernel_times)
        fault_s += charge->call ? 0 : charge->seconds;
    double bytes =
        fault_s > huge_fault_s * report->total.tally.page_faults ? huge_page_bytes / 4 : page_bytes;
    double times = faults * bytes / process->max_rss_bytes;
    if (times > refaulted)
        return (struct treatment){ BOUND_BY_PAGE_FAULTS, times,
                                   "Reuse memory, and do not free it and allocate it anew," };
    return (struct treatment){ BOUND_BY_PAGE_FAULTS, NAN, "Touch less memory, or use huge pages" };
}

void leads_in_libraries(struct leads *leads)
{
    const struct stacks *stacks = &leads->report->stacks;
    struct treatment for_faults = treat_faults(leads->report);
    list_each (time, stacks->library_times)
        add_library_time(leads, time);
    list_each (charge, stacks->kernel_times)
        if (!charge->kind && (!charge->call || charge->activity == ACTIVITY_ALLOCATION))
            add_lead(leads, for_faults,
                     (struct spending){
                         charge->call ? string_format("the kernel's work for %s", charge->call)
                                      : string_copy("page faults"),
                         charge->call, charge->pacing_s * leads->per_pacing_s },
                     charge->caller, charge->at);
}

/* A user who types, and a page that is in swap, have no remedy in the program. */
static struct treatment treat_sleep(const struct report *report, const struct charge *wait)
{
    bool is_exclusion = wait->call && (strstr(wait->call, "mutex") || strstr(wait->call, "rwlock"));
    switch (wait->kind) {
    case WAIT_FILE:
        return findings_have(report->findings, FINDING_SWAPPING)
                   ? (struct treatment){ 0 }
                   : treat_transfers(report, wait->call);
    case WAIT_LOCK:
        return is_exclusion ? treatment_of(report, ACTIVITY_LOCKS, wait->call)
                            : (struct treatment){ BOUND_BY_LOCK, NAN,
                                                  "Speed up the thread that it waits for" };
    case WAIT_OPENMP:
        return treatment_of(report, ACTIVITY_OPENMP, wait->through);
    case WAIT_TIMER:
        return (struct treatment){ BOUND_BY_SLEEP, INFINITY,
                                   "Sleep less, or wait for the event itself," };
    case WAIT_PIPE:
    case WAIT_SOCKET:
    case WAIT_CHILD:
        return (struct treatment){ BOUND_BY_SLEEP, MOST_GAIN,
                                   "Speed up what it waits for, or work meanwhile," };
    default:
        return (struct treatment){ 0 };
    }
}

/* If every rank spends this long in MPI, no one rank is the cause. */
static void add_mpi(struct leads *leads)
{
    const struct report *report = leads->report;
    struct mpi_summary mpi = waits_in_mpi(report);
    if (mpi.mpi_s.count < 2 || mpi.share < much_in_mpi || mpi.mpi_s.min < mpi.mpi_s.max / 2 ||
        findings_have(report->findings, FINDING_IMBALANCE) ||
        findings_have(report->findings, FINDING_MOSTLY_SPINNING) ||
        findings_have(report->findings, FINDING_RUN_QUEUE_WAIT))
        return;
    struct lead lead = { BOUND_BY_MPI, .share = waits_on_cpu(report).mpi_s * leads->per_elapsed_s,
                         NAN, string_copy("in MPI, on every rank"),
                         .remedy.order =
                             string_copy("Send fewer messages, or give each rank more work") };
    list_each (time, report->stacks.library_times)
        if (time->activity == ACTIVITY_MPI && time->caller && !lead.place.function)
            lead.place = (struct user_line){ report->stacks.tree.frames.at[time->caller].label,
                                             time->called_at };
    append_user_line(&lead.subject, ", most of all for ", lead.place);
    *list_add(&leads->all) = lead;
}

void leads_in_waits(struct leads *leads)
{
    const struct report *report = leads->report;
    add_mpi(leads);
    if (report->elapsed.part_s[PART_ASLEEP] < least_sleep_s)
        return;
    list_each (wait, report->stacks.waits) {
        const char *call = wait->through ? wait->through : wait->call;
        char *words = string_format("asleep %s", wait_kind_names[wait->kind].phrase);
        if (call)
            string_append(&words, " (%s)", call);
        add_lead(leads, treat_sleep(report, wait),
                 (struct spending){ words, call, wait->elapsed_s * leads->per_elapsed_s },
                 wait->caller, wait->at);
    }
}
