#include "environment/destination.h"

#include "base/debug.h"
#include "base/memory.h"
#include "base/syscall.h"
#include "base/text.h"
#include "environment/seccomp.h"
#include "environment/settings.h"
#include "loader/libc.h"
#include "shared/choices.h"
#include "shared/environment.h"
#include "store/delivery.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char output[DIRECTORY_BYTES], staging[DIRECTORY_BYTES], run[RUN_NAME_BYTES];
static char temporary[DIRECTORY_BYTES]; /* a copy, since the program may change its environment */
static struct choices choices;
static uid_t directory_user;
static bool has_output, export_output, export_run, export_disable;

static void warn(const char *place, int error, const char *outcome, const char *where)
{
    char line[2 * DIRECTORY_BYTES];
    snprintf(line, sizeof line, "tacho: cannot write records to %.1000s: %s; %s%s\n", place,
             libc_error_text(error), outcome, where);
    write_to_stderr(line);
}

static int open_in_output(const struct record_header *header)
{
    directory_prepare_staging(output, settings.environment, staging);
    if (staging[0] && !store_open(staging, settings.record_mode, header))
        return 0;
    staging[0] = '\0';
    return store_open(output, settings.record_mode, header);
}

/* Only a run's first process speaks: its children's stderr may be the program's data. */
static bool fall_back(const struct record_header *header, int error)
{
    char place[DIRECTORY_BYTES];
    snprintf(place, sizeof place, "%s", output[0] ? output : "the current directory");
    bool opened = !directory_prepare_under(temporary, run, output) && !open_in_output(header);
    export_output = opened;
    export_disable = !opened && !choices.run;
    choices.output_is_users &= !opened;
    if (!choices.run)
        warn(place, error, opened ? "they go to " : "running without tacho", opened ? output : "");
    return opened;
}

bool destination_open(struct record_header *header)
{
    struct launch launch;
    launch_identify(settings.environment, &launch);
    snprintf(temporary, sizeof temporary, "%s", directory_temporary(settings.environment));
    directory_user = header->user;
    choices = choices_inherit(settings.environment, &launch);
    export_run = !choices.run;
    if (choices.run)
        run_name_adopt(choices.run, run);
    else
        run_name(&launch, run);
    header->rank = launch_is_daemon(header->program) ? -1 : launch.rank;
    header->launch_size = launch.size;
    snprintf(header->run, sizeof header->run, "%s", run);
    snprintf(header->job, sizeof header->job, "%s", launch.step[0] ? launch.step : launch.job);
    text_append(header->batch_job, sizeof header->batch_job, launch.job);
    text_append(header->shown_job, sizeof header->shown_job, launch.shown_job);

    int error = directory_prepare(choices.output, &launch, run, settings.record_mode, output);
    export_output = !choices.output || choices.output[0] != '/';
    if (!error)
        error = open_in_output(header);
    if (error)
        debug_log("cannot write to %s: %s", output, libc_error_text(error));
    has_output = !error || fall_back(header, error);
    if (has_output)
        debug_log("the record is %s", store_path());
    if (has_output && staging[0])
        debug_log("it is staged on this node, and goes to %s at the end", output);
    return has_output;
}

static int check_writable(const char *directory)
{
    return faccessat(AT_FDCWD, directory, W_OK | X_OK, AT_EACCESS) ? errno : 0;
}

/* A process that has become another user may be shut out of its parent's directory. The store keeps
 * a pointer to the directory's name, so the name is changed in place. */
static void follow_change_of_user(void)
{
    char *in_use = staging[0] ? staging : output, fallback[DIRECTORY_BYTES];
    uid_t user = (uid_t)sys_call(SYS_geteuid);
    if (user == directory_user || check_writable(in_use) != EACCES)
        return;
    if (!check_writable(output))
        memcpy(fallback, output, sizeof fallback);
    else if (check_writable(temporary) || directory_prepare_under(temporary, run, fallback))
        return;
    memcpy(in_use, fallback, sizeof fallback);
    directory_user = user;
    has_output = false;
}

bool destination_reopen_after_fork(const struct record_header *header)
{
    /* The parent may have used up its descriptors. No other thread can see the limit move. */
    struct rlimit limit = { 0, 0 };
    sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    struct rlimit raised = { limit.rlim_max, limit.rlim_max };
    bool was_raised = limit.rlim_cur < limit.rlim_max &&
                      !sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised, NULL);
    follow_change_of_user();
    int error = store_reopen_after_fork(header);
    if (was_raised)
        sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &limit, NULL);
    debug_log("forked; %s %s", error ? "there is no record:" : "the record is",
              error ? libc_error_text(error) : store_path());
    return !error;
}

/* setenv would allocate from the program, and a shell may define a setenv of its own. */
static void export(const char *name, const char *value)
{
    size_t count = 0, kept = 0, length = strlen(name), bytes = length + strlen(value) + 2;
    while (environ && environ[count])
        count++;
    char **copy = memory_map((count + 2) * sizeof *copy + bytes);
    if (!copy)
        return;
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], name, length) != 0 || environ[i][length] != '=')
            copy[kept++] = environ[i];
    copy[kept] = (char *)(copy + count + 2);
    snprintf(copy[kept], bytes, "%s=%s", name, value);
    environ = copy;
}

static void export_choices(void)
{
    char chosen[CHOSEN_BYTES];
    choices_describe(&choices, output, run, chosen);
    export(ENV_CHOSEN, chosen);
}

void destination_export(void)
{
    if (export_output || export_run)
        export_choices();
    if (export_output)
        export(ENV_OUTPUT, output);
    if (export_run)
        export(ENV_RUN, run);
    if (export_disable)
        export(ENV_DISABLE, "1");
    if (seccomp_news())
        export(ENV_SECCOMP_SEEN, seccomp_news());
}

void destination_deliver(void)
{
    if (has_output && staging[0])
        delivery_copy(output, settings.record_mode);
}
