#include "environment/settings.h"

#include "base/debug.h"
#include "base/startup.h"
#include "base/text.h"
#include "environment/seccomp.h"
#include "shared/environment.h"
#include "store/store.h"

#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

struct settings settings = { .interval_us = DEFAULT_INTERVAL_US,
                             .record_mode = DEFAULT_RECORD_MODE };
static bool bad_interval, bad_flops, bad_mode;

static const char *last_part(const char *path)
{
    return path ? text_last_part(path) : "";
}

const char *settings_program_name(void)
{
    return last_part(startup_arguments()[0]);
}

/* A script is excluded by its own name as well as by its interpreter's. */
static bool is_excluded(const char *list)
{
    const char *item, *file = last_part((const char *)getauxval(AT_EXECFN));
    for (size_t length; (length = list_next(&list, &item));) {
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)length, item);
        if (!strcmp(last_part(name), settings_program_name()) || !strcmp(last_part(name), file))
            return true;
    }
    return false;
}

static const char *get(const char *name)
{
    return environment_get(settings.environment, name);
}

static bool is_safe_to_record(void)
{
    /* Valgrind adds this library for its client, and takes it out again for other programs. */
    const char *preloaded = get("LD_PRELOAD");
    settings.is_under_valgrind = preloaded && text_after(preloaded, "vgpreload_core");
#if !defined(__x86_64__)
    if (settings.is_under_valgrind) {
        debug_log("Valgrind would report our switches of stack, so nothing is recorded");
        return false;
    }
#endif
    /* Valgrind would report on a child as well. */
    seccomp_examine(settings.environment, settings.is_under_valgrind ? TRY_NEVER : TRY_IF_UNTOLD);
    const char *call = seccomp_call_against_recording();
    if (call)
        debug_log("a seccomp filter forbids %s, so nothing is recorded", call);
    return !call;
}

bool settings_read(void)
{
    settings.environment = environ ? environ : startup_environment();
    /* A privileged program must not write files or load libraries at its caller's choice. */
    if (getauxval(AT_SECURE))
        return false;
    debug_is_on = parse_switch(get(ENV_DEBUG));
    bool is_disabled = parse_switch(get(ENV_DISABLE));
    if (is_disabled || is_excluded(get(ENV_EXCLUDE))) {
        debug_log("%s is not profiled, because of %s", settings_program_name(),
                  is_disabled ? ENV_DISABLE : ENV_EXCLUDE);
        return false;
    }
    if (!is_safe_to_record())
        return false;

    const char *interval = get(ENV_INTERVAL), *flops = get(ENV_FLOPS), *mode = get(ENV_MODE);
    bad_interval = interval && !parse_interval(interval, &settings.interval_us);
    settings.interval_was_given = interval && !bad_interval;
    bad_flops = flops && !parse_flops_mode(flops, &settings.flops);
    if (!interval && settings.flops == FLOPS_CODE)
        settings.interval_us = CODE_INTERVAL_US;
    bad_mode = mode && !parse_record_mode(mode, &settings.record_mode);
    settings.events = get(ENV_EVENTS);
    settings.symbols = get(ENV_SYMBOLS);
    settings.papi_library = get(ENV_PAPI_LIBRARY);
    debug_log("profiling %s: interval %d us, flops %s, events '%s', symbols '%s'",
              settings_program_name(), (int)settings.interval_us, flops_mode_names[settings.flops],
              settings.events ? settings.events : "", settings.symbols ? settings.symbols : "");
    return true;
}

void settings_note_bad_values(void)
{
    if (bad_interval)
        store_note(NOTE_BAD_SETTING, 0, ENV_INTERVAL, INTERVAL_GRAMMAR);
    if (bad_flops)
        store_note(NOTE_BAD_SETTING, 0, ENV_FLOPS, FLOPS_GRAMMAR);
    if (bad_mode)
        store_note(NOTE_BAD_SETTING, 0, ENV_MODE, MODE_GRAMMAR);
}
