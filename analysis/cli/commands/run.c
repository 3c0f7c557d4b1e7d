#include "abi/environment.h"
#include "abi/query.h"
#include "cli/commands/commands.h"
#include "cli/launch/closing_report.h"
#include "cli/launch/destination.h"
#include "cli/launch/injection.h"
#include "cli/launch/names_check.h"
#include "cli/launch/settings_check.h"
#include "cli/launch/supervisor.h"
#include "cli/launch/target.h"
#include "cli/messages.h"
#include "cli/usage.h"
#include "util/strings.h"

#include <stdlib.h>
#include <unistd.h>

enum { KEY_FLOPS = 256, KEY_MODE };

static const struct usage usage = {
    "Usage: tacho run [OPTIONS] [--] COMMAND...\n"
    "Profile COMMAND, report on stderr, and end as COMMAND ended.\n"
    "\n"
    "  -o, --output DIR     records go here (default: a new tacho-* directory, one per batch job)\n"
    "  -e, --events LIST    extra PAPI presets or libpfm names; see 'tacho events'\n"
    "  -s, --symbols LIST   functions to hook, named as in the source, or globs; see 'tacho "
    "symbols'\n"
    "  -i, --interval MS    CPU time between samples (default 16); 0 turns sampling off\n"
    "      --flops SOURCE   auto (default): counters, else BLAS calls plus counted code\n"
    "                       light: counters, else BLAS calls; never copies the program's code\n"
    "                       counters, blas or code: that source alone; off: none\n"
    "      --mode MODE      permissions of the records (default 600)\n"
    "  -q, --quiet          no report: exec COMMAND. Implied for a rank of an MPI or Slurm launch\n"
    "\n"
    "Examples:\n"
    "  tacho run -- ./solver input.dat\n"
    "  tacho run -- ./runme_xeon64\n"
    "  mpirun -np 4 tacho run -o records -s 'MPI_*' -- ./xhpl\n",
    "+:o:e:s:i:qh",
    (const struct option[]){ { "output", required_argument, NULL, 'o' },
                             { "events", required_argument, NULL, 'e' },
                             { "symbols", required_argument, NULL, 's' },
                             { "interval", required_argument, NULL, 'i' },
                             { "flops", required_argument, NULL, KEY_FLOPS },
                             { "mode", required_argument, NULL, KEY_MODE },
                             { "quiet", no_argument, NULL, 'q' },
                             { "help", no_argument, NULL, 'h' },
                             { NULL, 0, NULL, 0 } },
};

static void extend_list(char **list, const char *variable, const char *items)
{
    string_append(list, "%s%s", *list ? "," : "", items);
    setenv(variable, *list, 1);
}

/* Options become the library's variables. Returns whether to be quiet. */
static bool read_options(int argc, char **argv)
{
    char *events = NULL, *symbols = NULL;
    bool quiet = false;
    for (int key; (key = usage_next_option(&usage, argc, argv)) != -1;) {
        if (key == 'e')
            extend_list(&events, ENV_EVENTS, optarg);
        else if (key == 's')
            extend_list(&symbols, ENV_SYMBOLS, optarg);
        else if (key == 'q')
            quiet = true;
        else
            setenv(key == 'o'         ? ENV_OUTPUT
                   : key == 'i'       ? ENV_INTERVAL
                   : key == KEY_FLOPS ? ENV_FLOPS
                                      : ENV_MODE,
                   optarg, 1);
    }
    free(events);
    free(symbols);
    return quiet;
}

/* Says why the command cannot be profiled, if so. One that cannot start is left to exec. */
static enum target_reach check_target(const char *name)
{
    struct target target = target_examine(name);
    if (target.obstacle)
        complain("%s will run, but cannot be profiled: %s", name, target.obstacle);
    return target.reach;
}

/* Runs the command as it is, if a seccomp filter leaves no way to profile it. Returns whether to
 * be quiet. */
static bool respect_filter(char **command, bool quiet)
{
    struct filter_facts filter = query_filter(!quiet);
    if (filter.against_recording) {
        complain("%s will run, but cannot be profiled: a seccomp filter forbids %s; allow it there",
                 command[0], filter.against_recording);
        supervisor_exec(command);
    }
    if (!quiet && filter.against_supervising)
        complain("a seccomp filter forbids %s, so no report follows; use 'tacho report' afterwards",
                 filter.against_supervising);
    return quiet || filter.against_supervising;
}

int command_run(int argc, char **argv)
{
    struct destination destination;
    struct launch launch;
    launch_identify(environ, &launch);
    destination_forget_other_job(&launch);
    bool quiet = read_options(argc, argv);
    char **command = argv + optind;

    if (!*command)
        refuse("run needs a command; see 'tacho run --help'");
    if (parse_switch(environment_get(environ, ENV_DISABLE)))
        supervisor_exec(command);
    quiet = respect_filter(command, quiet || launch.rank >= 0);
    settings_check();
    enum target_reach reach = check_target(command[0]);
    if (reach == PROFILE_NOTHING)
        supervisor_exec(command);
    if (reach == PROFILE_ALL && launch.rank <= 0)
        names_check(environment_get(environ, ENV_SYMBOLS), command);
    if (!injection_add_library())
        return EXIT_RUN_FAILED;
    const char *asked = environment_get(environ, ENV_OUTPUT);
    bool was_there = asked && !access(asked, F_OK);
    bool has_destination = destination_choose(&launch, &destination);
    if (!has_destination)
        setenv(ENV_DISABLE, "1", 1);
    if (quiet || !has_destination)
        supervisor_exec(command);

    int status = 0;
    pid_t child = supervisor_run(command, &status);
    bool is_recorded = reach == PROFILE_ALL && !environment_get(environ, ENV_EXCLUDE);
    /* Only an empty directory can be removed. */
    if (reach == PROFILE_ALL || was_there || rmdir(destination.directory))
        closing_report(&destination, is_recorded ? child : 0);
    supervisor_exit_as(status);
}
