#include "cli/injection.h"

#include "abi/environment.h"
#include "cli/usage.h"
#include "util/list.h"
#include "util/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define LIBRARY "libtacho.so"

enum { SMALLEST_RECORD_BYTES = 4096 };

static char *find_library(void)
{
    static const char *const places[] = { LIBDIR_FROM_BINDIR, "preload", "." };
    char *own = realpath("/proc/self/exe", NULL), *found = NULL;
    for (size_t i = 0; own && !found && i < COUNT_OF(places); i++) {
        char *path =
            string_format("%.*s/%s/" LIBRARY, (int)(strrchr(own, '/') - own), own, places[i]);
        found = realpath(path, NULL);
        free(path);
    }
    free(own);
    return found;
}

/* With a NULL or empty list, the item alone. */
static void add_to_variable(const char *name, const char *item)
{
    const char *list = getenv(name);
    char *longer = string_format("%s%s%s", list ? list : "", list && *list ? ":" : "", item);
    setenv(name, longer, 1);
    free(longer);
}

bool injection_add_library(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && strstr(preloaded, LIBRARY))
        return true;
    char *library = find_library();
    if (!library) {
        complain("cannot find " LIBRARY " in " LIBDIR_FROM_BINDIR
                 " beside this command; install both");
        return false;
    }
    /* LD_PRELOAD is split at spaces, and LD_LIBRARY_PATH is not. */
    bool has_space = strchr(library, ' ');
    add_to_variable("LD_PRELOAD", has_space ? LIBRARY : library);
    *strrchr(library, '/') = '\0';
    if (has_space)
        add_to_variable("LD_LIBRARY_PATH", library);
    free(library);
    return true;
}

int injection_test_directory(const char *directory)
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
    char *asked = string_format("%s", destination->directory[0] ? destination->directory : ".");
    bool found = !directory_prepare_under(directory_temporary(environ), destination->run,
                                          destination->directory) &&
                 !injection_test_directory(destination->directory);
    if (!found)
        rmdir(destination->directory);
    complain("cannot write records to %s: %s%s; %s%s", asked, strerror(error),
             error == EFBIG ? " (ulimit -f)" : "", found ? "they go to " : "running without tacho",
             found ? destination->directory : "");
    free(asked);
    return found;
}

bool injection_choose_destination(const struct launch *launch, struct destination *destination)
{
    const char *inherited = environment_get(environ, ENV_RUN),
               *mode_text = environment_get(environ, ENV_MODE);
    const char *scratch = environment_get(environ, ENV_SCRATCH);
    unsigned mode = DEFAULT_RECORD_MODE;
    if (scratch && scratch[0] != '/' && parse_switch(scratch))
        refuse(ENV_SCRATCH " takes an absolute path or 'off', not '%s'", scratch);
    if (mode_text)
        parse_record_mode(mode_text, &mode);
    /* The ranks of a launch that is itself being profiled belong to its run. */
    if (inherited && launch->rank >= 0)
        run_name_adopt(inherited, destination->run);
    else
        run_name(launch, destination->run);

    int error = directory_prepare(environment_get(environ, ENV_OUTPUT), launch, destination->run,
                                  mode, destination->directory);
    error = error ? error : injection_test_directory(destination->directory);
    if (error && !fall_back(destination, error))
        return false;
    error = directory_prepare_staging(destination->directory, environ, destination->staging);
    if (error && launch->rank <= 0)
        complain("cannot use node-local storage (see " ENV_SCRATCH "): %s; records are written "
                 "straight to %s",
                 strerror(error), destination->directory);
    setenv(ENV_OUTPUT, destination->directory, 1);
    setenv(ENV_RUN, destination->run, 1);
    return true;
}
