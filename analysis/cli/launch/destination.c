#include "cli/launch/destination.h"

#include "cli/messages.h"
#include "shared/environment.h"
#include "util/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SMALLEST_RECORD_BYTES = 4096 };

int destination_test(const char *directory)
{
    static const char page[SMALLEST_RECORD_BYTES];
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < sizeof page)
        return EFBIG;
    char *path = string_format("%s/.test-XXXXXX", directory);
    int fd = mkostemp(path, O_CLOEXEC), error = fd < 0 ? errno : 0;
    if (fd >= 0) {
        unlink(path);
        ssize_t written = write(fd, page, sizeof page);
        error = written < 0 ? errno : written < (ssize_t)sizeof page ? ENOSPC : 0;
        close(fd);
    }
    free(path);
    return error;
}

static bool fall_back(struct destination *destination, int error)
{
    char *asked = string_copy(destination->directory[0] ? destination->directory : ".");
    bool found = !directory_prepare_under(directory_temporary(environ), destination->run,
                                          destination->directory) &&
                 !destination_test(destination->directory);
    if (!found)
        rmdir(destination->directory);
    complain("cannot write records to %s: %s%s; %s%s", asked, strerror(error),
             error == EFBIG ? " (ulimit -f)" : "", found ? "they go to " : "running without tacho",
             found ? destination->directory : "");
    free(asked);
    return found;
}

void destination_forget_other_job(const struct launch *launch)
{
    struct choices choices = choices_inherit(environ, launch);
    if (!choices.output)
        unsetenv(ENV_OUTPUT);
    if (!choices.run)
        unsetenv(ENV_RUN);
    if ((!choices.output || choices.output_is_users) && (!choices.run || choices.run_is_users))
        unsetenv(ENV_CHOSEN);
}

static void export(const struct destination *destination, const char *run)
{
    char chosen[CHOSEN_BYTES];
    choices_describe(&destination->choices, destination->directory, run, chosen);
    setenv(ENV_CHOSEN, chosen, 1);
    setenv(ENV_OUTPUT, destination->directory, 1);
    setenv(ENV_RUN, run, 1);
}

void destination_export_repeat(const struct destination *destination, unsigned number)
{
    char *run = string_format("%s" RUN_REPEAT_MARK "%u", destination->run, number);
    export(destination, run);
    free(run);
}

bool destination_choose(const struct launch *launch, struct destination *destination)
{
    struct choices choices = choices_inherit(environ, launch);
    const char *mode_text = environment_get(environ, ENV_MODE);
    const char *scratch = environment_get(environ, ENV_SCRATCH);
    unsigned mode = DEFAULT_RECORD_MODE;
    if (scratch && scratch[0] != '/' && parse_switch(scratch))
        refuse(ENV_SCRATCH " takes an absolute path or 'off', not '%s'", scratch);
    if (mode_text)
        parse_record_mode(mode_text, &mode);
    /* The ranks of a launch that is itself being profiled belong to its run. */
    if (choices.run && launch->rank >= 0) {
        run_name_adopt(choices.run, destination->run);
    } else {
        run_name(launch, destination->run);
        choices.run_is_users = false;
    }

    int error =
        directory_prepare(choices.output, launch, destination->run, mode, destination->directory);
    error = error ? error : destination_test(destination->directory);
    if (error && !fall_back(destination, error))
        return false;
    choices.output_is_users &= !error;
    error = directory_prepare_staging(destination->directory, environ, destination->staging);
    if (error && launch->rank <= 0)
        complain("cannot use node-local storage (see " ENV_SCRATCH "): %s; records are written "
                 "straight to %s",
                 strerror(error), destination->directory);
    destination->choices = choices;
    export(destination, destination->run);
    return true;
}
