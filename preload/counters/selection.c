#include "counters/selection.h"

#include "abi/environment.h"
#include "base/text.h"
#include "counters/families.h"
#include "counters/papi_library.h"
#include "counters/pmu.h"
#include "store/store.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { FASTEST_CLOCK = 10, FASTEST_INSTRUCTIONS = 200, FASTEST_FLOPS = 1000 };

struct selection selection = { .user_only_cycles = -1 };
static struct record_event *chosen[RECORD_MAX_EVENTS];
static int trial_set = PAPI_NULL;

static uint32_t fastest_rate(enum event_role role, unsigned weight)
{
    if (role == ROLE_FLOPS)
        return FASTEST_FLOPS / weight;
    if (role == ROLE_INSTRUCTIONS)
        return FASTEST_INSTRUCTIONS;
    return role == ROLE_EXTRA ? 0 : FASTEST_CLOCK;
}

/* The event is recorded as name and opened as spelling. Returns PAPI's status. */
static int choose(const char *name, const char *spelling, struct record_event facts)
{
    unsigned index = selection.count;
    if (index == RECORD_MAX_EVENTS)
        return PAPI_ECOUNT;
    int status = papi_add_proven(trial_set, spelling, &selection.codes[index]);
    if (status != PAPI_OK)
        return status;
    struct record_event *event = store_claim_inherited(BLOCK_EVENT, sizeof *event);
    if (!event) {
        papi.PAPI_remove_event(trial_set, selection.codes[index]);
        return PAPI_ENOMEM;
    }
    facts.block = event->block;
    text_append(facts.name, sizeof facts.name, name);
    *event = facts;
    chosen[index] = event;
    selection.fastest[index] = fastest_rate(facts.role, facts.weight);
    selection.count++;
    return PAPI_OK;
}

/* Tries the family's name, the kernel's generic one and the preset. Returns the event or NULL. */
static const struct record_event *choose_role(enum event_role role, bool with_kernel,
                                              const char *const names[MAX_SPELLINGS])
{
    for (int i = 0; i < MAX_SPELLINGS; i++) {
        char spelling[MAX_EVENT_LENGTH];
        if (!names[i])
            continue;
        snprintf(spelling, sizeof spelling, "%s:u=1:k=1", names[i]);
        if ((with_kernel && !choose(names[i], spelling,
                                    (struct record_event){ .role = role, .counts_kernel = 1 })) ||
            !choose(names[i], names[i], (struct record_event){ .role = role }))
            return chosen[selection.count - 1];
    }
    return NULL;
}

static void choose_flops(const struct family *family)
{
    char missing[256] = "";
    bool exists = false;

    for (const struct flop_event *event = family->flops; event && event->weight; event++) {
        struct record_event facts = { .role = ROLE_FLOPS, .weight = event->weight };
        int status = PAPI_ENOEVNT;
        for (int i = 0; i < MAX_SPELLINGS && event->spellings[i] && status == PAPI_ENOEVNT; i++)
            status = choose(event->spellings[i], event->spellings[i], facts);
        exists |= status != PAPI_ENOEVNT && status != PAPI_ENOSUPP;
        selection.has_flops |= status == PAPI_OK;
        if (status != PAPI_OK) {
            text_append(missing, sizeof missing, missing[0] ? ", " : "");
            text_append(missing, sizeof missing, event->arithmetic);
        }
    }
    if (!exists)
        store_note(NOTE_NO_FLOP_EVENT, 0, NULL, NULL);
    else if (missing[0])
        store_note(NOTE_FLOPS_MISSING, selection.has_flops, missing, NULL);
    if (selection.has_flops && family->flops_caveat)
        store_note(NOTE_FLOPS_INEXACT, 0, NULL, family->flops_caveat);
}

static void choose_hardware(const struct family *family, bool want_flops)
{
    bool with_kernel = !pmu_open_error(true);
    const struct record_event *cycles =
        choose_role(ROLE_CYCLES, with_kernel,
                    (const char *[]){ family->cycles, "perf::CYCLES", "PAPI_TOT_CYC" });
    if (!cycles)
        store_note(NOTE_EVENT_FAILED, 0, "cycles", papi_explain(PAPI_ECNFLCT));
    /* A family that names cycles but no reference event is known to have none. */
    bool has_reference =
        cycles && (family->ref_cycles || !family->cycles) &&
        choose_role(ROLE_REF_CYCLES, cycles->counts_kernel,
                    (const char *[]){ family->ref_cycles, "perf::REF-CYCLES", "PAPI_REF_CYC" });
    if (cycles && !cycles->counts_kernel && !has_reference)
        selection.user_only_cycles = 0;
    if (want_flops)
        choose_flops(family);
    if (cycles && !choose_role(ROLE_INSTRUCTIONS, cycles->counts_kernel,
                               (const char *[]){ family->instructions, "perf::INSTRUCTIONS",
                                                 "PAPI_TOT_INS" }))
        store_note(NOTE_EVENT_FAILED, 0, "instructions (for IPC)", papi_explain(PAPI_ECNFLCT));
}

static void choose_extra(char *name)
{
    char spelling[MAX_EVENT_LENGTH + 16];
    normalise_event_name(name);
    for (unsigned i = 0; i < selection.count; i++)
        if (!strcmp(chosen[i]->name, name)) {
            chosen[i]->asked_for = 1;
            return;
        }
    pmu_qualify_event(name, spelling, sizeof spelling);
    int status = choose(name, spelling, (struct record_event){ .asked_for = 1 });
    if (status != PAPI_OK)
        store_note(NOTE_EVENT_FAILED, 0, name, papi_explain(status));
}

static void note_missing_pmu(int error)
{
    char paranoid[16] = "";
    if (error == EACCES || error == EPERM)
        text_read_file("/proc/sys/kernel/perf_event_paranoid", paranoid, sizeof paranoid);
    paranoid[strcspn(paranoid, "\n")] = '\0';
    store_note(NOTE_NO_PMU, error, NULL, paranoid);
}

void selection_make(const char *papi_file, bool want_flops, const char *extras)
{
    struct record_header *header = store_header();
    const char *item;
    int pmu_error = pmu_open_error(false);

    if (pmu_error)
        note_missing_pmu(pmu_error);
    if (pmu_error && !extras)
        return;
    const char *failure = papi_start(papi_file);
    if (failure) {
        store_note(NOTE_NO_PAPI, 0, NULL, failure);
        return;
    }
    text_append(header->pmu, sizeof header->pmu, papi_core_pmu());
    if (!toolbox_lock())
        return;
    papi.PAPI_create_eventset(&trial_set);
    if (!pmu_error)
        choose_hardware(family_of(header->pmu), want_flops);
    for (size_t length; (length = list_next(&extras, &item));) {
        char name[MAX_EVENT_LENGTH + 1];
        snprintf(name, sizeof name, "%.*s", (int)length, item);
        choose_extra(name);
    }
    papi_discard(&trial_set);
    toolbox_unlock();
    header->event_count = selection.count;
}
