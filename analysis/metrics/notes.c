#include "metrics/notes.h"

#include "abi/environment.h"
#include "util/strings.h"

#include <elf.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#define WITHOUT_COUNTERS "GHz comes from the clock probe; unhalted % and IPC are n/a"

enum { MAX_WANTED = 4 * MAX_SYMBOL_PATTERNS, MAX_FINDINGS = 1000, USUAL_PARANOID_LEVEL = 2 };

char *explain_no_pmu(int error, const char *paranoid_level)
{
    if (error != EACCES && error != EPERM && error != ENOSYS)
        return error == EMFILE || error == ENFILE
                   ? string_format("no descriptor was free; raise ulimit -n")
                   : string_format("the kernel offers no PMU, as in most VMs; turn on the "
                                   "hypervisor's virtual PMU, or use bare metal");
    if (strtol(paranoid_level, NULL, 10) > USUAL_PARANOID_LEVEL)
        return string_format("perf_event_paranoid is %.8s; allow them with 'sysctl "
                             "kernel.perf_event_paranoid=2'",
                             paranoid_level);
    return string_format("perf_event_open is forbidden, as in most containers; allow it in the "
                         "seccomp profile, or add CAP_PERFMON");
}

char *explain_no_papi(const char *reason)
{
    if (strstr(reason, "ulimit"))
        return string_format("%s", reason);
    if (strstr(reason, "paranoid"))
        return string_format("PAPI refuses at this perf_event_paranoid level, even for root; set "
                             "it to 2");
    if (strstr(reason, "libpfm4") || strstr(reason, "default PMU"))
        return string_format("libpfm does not know this CPU (%s); point " ENV_PAPI_LIBRARY
                             " at a newer libpapi.so",
                             reason);
    return string_format("PAPI cannot be used (%s); install it, or point " ENV_PAPI_LIBRARY
                         " at a working libpapi.so",
                         reason);
}

static void add_explained(struct report *report, const char *code, const char *lead, char *cause,
                          const char *consequence)
{
    findings_add(&report->findings, FINDING_NOTE, code, "%s: %s. %s.", lead, cause, consequence);
    free(cause);
}

static void explain_counters(const struct note *note, const struct recording *recording,
                             struct report *report)
{
    switch (note->code) {
    case NOTE_NO_PMU:
        add_explained(report, "no-pmu", "No hardware counters",
                      explain_no_pmu(note->number, note->reason), WITHOUT_COUNTERS);
        break;
    case NOTE_NO_PAPI:
        add_explained(report, "no-papi", "No events were counted", explain_no_papi(note->reason),
                      WITHOUT_COUNTERS);
        break;
    case NOTE_EVENT_FAILED:
        findings_add(&report->findings, FINDING_WARNING, "event-missing",
                     "%s was not counted: %s. 'tacho events' lists what counts here; count "
                     "fewer events at once if counters are short.",
                     note->subject, note->reason);
        break;
    case NOTE_FLOPS_MISSING:
        findings_add(&report->findings, FINDING_WARNING,
                     note->number ? "flops-lower-bound" : "event-missing",
                     "There were too few counters for all FLOP events%s. Not counted: %s. Free "
                     "a counter (nmi_watchdog=0, SMT off), or use --flops blas or code.",
                     note->number ? ", so the FLOPs are a lower bound" : "", note->subject);
        break;
    case NOTE_NO_FLOP_EVENT:
        findings_add(&report->findings, FINDING_NOTE, "no-flop-event",
                     "This CPU (%s) has no FLOP event. FLOPs can come from %s.",
                     recording->header->pmu,
                     recording->header->machine == EM_X86_64 ? "BLAS calls or from --flops code"
                                                             : "'tacho report --total-flops N'");
        break;
    case NOTE_FLOPS_INEXACT:
        findings_add(&report->findings, FINDING_WARNING, "flops-upper-bound",
                     "The FLOPs may read high: %s. Use --flops blas or code for an exact "
                     "count.",
                     note->reason);
        break;
    case NOTE_BAD_SETTING:
        findings_add(&report->findings, FINDING_WARNING, "bad-setting",
                     "%s was ignored, wholly or in part: it takes %s.", note->subject,
                     note->reason);
        break;
    case NOTE_NO_CODE_COUNT:
        findings_add(&report->findings, FINDING_WARNING, "no-code-count",
                     "--flops code cannot run: %s.", note->reason);
        break;
    default:
        break;
    }
}

static size_t index_of_pattern(struct notes *notes, const char *pattern)
{
    for (size_t i = 0; i < notes->symbols.count; i++)
        if (!strcmp(notes->symbols.at[i].pattern, pattern))
            return i;
    if (notes->symbols.count == MAX_WANTED)
        return SIZE_MAX;
    list_add(&notes->symbols)->pattern = string_format("%s", pattern);
    return notes->symbols.count - 1;
}

static void note_symbol(struct wanted_symbol *symbol, const struct note *note)
{
    symbol->hooked |= note->code == NOTE_SYMBOL_HOOKED;
    symbol->refused |= note->code == NOTE_SYMBOL_REFUSED;
    if (note->code == NOTE_SYMBOL_SIMILAR && !symbol->similar)
        symbol->similar = string_format("%s", note->reason);
    if (note->code == NOTE_SYMBOL_ALIAS && !symbol->alias_of)
        symbol->alias_of = string_format("%s", note->reason);
}

void notes_add(struct notes *notes, const struct recording *recording, struct report *report)
{
    size_t indices[MAX_SYMBOL_PATTERNS];
    memset(indices, 0xff, sizeof indices);

    list_each (note, recording->notes) {
        bool has_pattern = note->code >= NOTE_SYMBOL_WANTED && note->code <= NOTE_SYMBOL_SIMILAR &&
                           note->number >= 0 && note->number < MAX_SYMBOL_PATTERNS;
        if (has_pattern && note->code == NOTE_SYMBOL_WANTED)
            indices[note->number] = index_of_pattern(notes, note->subject);
        else if (has_pattern && indices[note->number] < notes->symbols.count)
            note_symbol(&notes->symbols.at[indices[note->number]], note);
        if (report->findings.count >= MAX_FINDINGS)
            continue;
        if (note->code == NOTE_SYMBOL_REFUSED)
            findings_add(&report->findings, FINDING_WARNING, "symbol-refused",
                         "%s was refused because %s. %s", note->subject, note->reason,
                         has_pattern ? "Hook its caller instead." : "Its FLOPs are not counted.");
        if (note->code == NOTE_NO_HOOKS)
            findings_add(&report->findings, FINDING_WARNING, "symbol-refused",
                         "All hooks were refused because %s.", note->reason);
        notes->cannot_hook |= note->code == NOTE_NO_HOOKS;
        explain_counters(note, recording, report);
    }
}

static bool has_region(const struct report *report, const char *pattern)
{
    list_each (region, report->regions)
        if (!strcmp(pattern, region->name) || !fnmatch(pattern, region->name, 0))
            return true;
    return false;
}

static void explain_symbol(const struct wanted_symbol *symbol, struct report *report,
                           bool is_windowed)
{
    if (has_region(report, symbol->pattern))
        return;
    if (symbol->alias_of && !symbol->hooked)
        findings_add(&report->findings, FINDING_NOTE, "symbol-alias",
                     "%s is the same code as %s, and is shown under that name.", symbol->pattern,
                     symbol->alias_of);
    else if (symbol->hooked && !is_windowed)
        findings_add(&report->findings, FINDING_WARNING, "symbol-never-called",
                     "%s was hooked but never called. The compiler may have inlined it.",
                     symbol->pattern);
    else if (!symbol->hooked && !symbol->refused && symbol->similar)
        findings_add(&report->findings, FINDING_WARNING, "symbol-not-found",
                     "%s was not found in the program or its libraries. Did you mean %s?",
                     symbol->pattern, symbol->similar);
    else if (!symbol->hooked && !symbol->refused)
        findings_add(&report->findings, FINDING_WARNING, "symbol-not-found",
                     "%s was not found in the program or its libraries: it may be stripped, "
                     "inlined or mangled. 'tacho symbols BINARY' lists what is there.",
                     symbol->pattern);
}

void notes_finish(struct notes *notes, struct report *report, bool is_windowed)
{
    list_each (symbol, notes->symbols) {
        if (!notes->cannot_hook)
            explain_symbol(symbol, report, is_windowed);
        free(symbol->pattern);
        free(symbol->similar);
        free(symbol->alias_of);
    }
    free(notes->symbols.at);
}
