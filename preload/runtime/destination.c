#include "runtime/destination.h"

#include "abi/directory.h"
#include "abi/environment.h"
#include "base/memory.h"
#include "base/signals.h"
#include "runtime/settings.h"
#include "store/delivery.h"
#include "store/store.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char output[DIRECTORY_BYTES], staging[DIRECTORY_BYTES], run[RUN_NAME_BYTES];
static bool has_output, export_output, export_run, export_disable;

/* Signals are blocked here. One that our own write raised must not reach the program. */
static void warn(const char *place, int error, const char *outcome, const char *where)
{
    char line[2 * DIRECTORY_BYTES];
    int length = snprintf(line, sizeof line, "tacho: cannot write records to %.1000s: %s; %s%s\n",
                          place, strerrordesc_np(error), outcome, where);
    long result = sys_call(SYS_write, STDERR_FILENO, line, length);
    uint64_t raised = SIGNAL_BIT(result == -EPIPE ? SIGPIPE : SIGXFSZ);
    if (result == -EPIPE || result == -EFBIG)
        sys_call(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){ 0 }, KERNEL_SIGSET_BYTES);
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
    bool opened =
        !directory_prepare_under(directory_temporary(settings.environment), run, output) &&
        !store_open(output, settings.record_mode, header);
    export_output = opened;
    export_disable = !opened && !settings.run;
    if (!settings.run)
        warn(place, error, opened ? "they go to " : "running without tacho", opened ? output : "");
    return opened;
}

bool destination_open(struct record_header *header)
{
    struct launch launch;
    launch_identify(settings.environment, &launch);
    export_run = !settings.run;
    if (settings.run)
        run_name_adopt(settings.run, run);
    else
        run_name(&launch, run);
    header->rank = launch_is_daemon(header->program) ? -1 : launch.rank;
    snprintf(header->run, sizeof header->run, "%s", run);
    snprintf(header->job, sizeof header->job, "%s", launch.step[0] ? launch.step : launch.job);

    int error = directory_prepare(settings.output, &launch, run, settings.record_mode, output);
    export_output = !settings.output || settings.output[0] != '/';
    if (!error)
        error = open_in_output(header);
    has_output = !error;
    return has_output || fall_back(header, error);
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

void destination_export(void)
{
    if (export_output)
        export(ENV_OUTPUT, output);
    if (export_run)
        export(ENV_RUN, run);
    if (export_disable)
        export(ENV_DISABLE, "1");
}

void destination_deliver(void)
{
    if (has_output && staging[0])
        delivery_copy(output, settings.record_mode);
}
