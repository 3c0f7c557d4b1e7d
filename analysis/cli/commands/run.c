#include "cli/commands/commands.h"
#include "cli/launch/closing_report.h"
#include "cli/launch/destination.h"
#include "cli/launch/injection.h"
#include "cli/launch/names_check.h"
#include "cli/launch/repeats.h"
#include "cli/launch/settings_check.h"
#include "cli/launch/supervisor.h"
#include "cli/launch/target.h"
#include "cli/messages.h"
#include "cli/usage.h"
#include "shared/environment.h"
#include "shared/query.h"
#include "util/strings.h"

#include <stdlib.h>
#include <unistd.h>

enum { KEY_FLOPS = 256, KEY_MODE, KEY_REPEAT, MOST_REPEATS = 1000 };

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
    "      --repeat N       N runs into one directory, for a median and a spread\n"
    "  -q, --quiet          no report: exec COMMAND. Implied for a rank of an MPI or Slurm launch\n"
    "\n"
    "Examples:\n"
    "  tacho run -- ./solver input.dat\n"
    "  tacho run -- ./runme_xeon64\n"
    "  tacho run --repeat 5 -o before -- ./solver\n"
    "  mpirun -np 4 tacho run -o records -s 'MPI_*' -- ./xhpl\n",
    "+:o:e:s:i:qh",
    (const struct option[]){ { "output", required_argument, NULL, 'o' },
                             { "events", required_argument, NULL, 'e' },
                             { "symbols", required_argument, NULL, 's' },
                             { "interval", required_argument, NULL, 'i' },
                             { "flops", required_argument, NULL, KEY_FLOPS },
                             { "mode", required_argument, NULL, KEY_MODE },
                             { "repeat", required_argument, NULL, KEY_REPEAT },
                             { "quiet", no_argument, NULL, 'q' },
                             { "help", no_argument, NULL, 'h' },
                             { NULL, 0, NULL, 0 } },
};

static void extend_list(char **list, const char *variable, const char *items)
{
    string_append(list, "%s%s", *list ? "," : "", items);
    setenv(variable, *list, 1);
}

struct request {
    bool is_quiet;
    unsigned runs;
};

/* The other options become the library's variables. */
static struct request read_options(int argc, char **argv)
{
    char *events = NULL, *symbols = NULL;
    struct request request = { .runs = 1 };
    for (int key; (key = usage_next_option(&usage, argc, argv)) != -1;) {
        if (key == 'e')
            extend_list(&events, ENV_EVENTS, optarg);
        else if (key == 's')
            extend_list(&symbols, ENV_SYMBOLS, optarg);
        else if (key == 'q')
            request.is_quiet = true;
        else if (key == KEY_REPEAT)
            request.runs = usage_count("--repeat", optarg, MOST_REPEATS);
        else
            setenv(key == 'o'         ? ENV_OUTPUT
                   : key == 'i'       ? ENV_INTERVAL
                   : key == KEY_FLOPS ? ENV_FLOPS
                                      : ENV_MODE,
                   optarg, 1);
    }
    free(events);
    free(symbols);
    return request;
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
 * exec it, and not stay as its parent. */
static bool respect_filter(char **command, bool execs)
{
    struct filter_facts filter = query_filter(!execs);
    if (filter.against_recording) {
        complain("%s will run, but cannot be profiled: a seccomp filter forbids %s; allow it there",
                 command[0], filter.against_recording);
        supervisor_exec(command);
    }
    if (!execs && filter.against_supervising)
        complain("a seccomp filter forbids %s, so no report follows; use 'tacho report' afterwards",
                 filter.against_supervising);
    return execs || filter.against_supervising;
}

int command_run(int argc, char **argv)
{
    struct destination destination;
    struct launch launch;
    launch_identify(environ, &launch);
    destination_forget_other_job(&launch);
    struct request request = read_options(argc, argv);
    char **command = argv + optind;

    if (!*command)
        refuse("run needs a command; see 'tacho run --help'");
    if (request.runs > 1 && launch.rank >= 0)
        refuse("a rank cannot repeat itself; put 'tacho run --repeat %u --' before the launcher",
               request.runs);
    if (parse_switch(environment_get(environ, ENV_DISABLE)))
        supervisor_exec(command);
    bool execs =
        respect_filter(command, (request.is_quiet && request.runs == 1) || launch.rank >= 0);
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
    if (execs || !has_destination)
        supervisor_exec(command);

    struct supervised last = request.runs > 1 ? repeats_run(command, request.runs, &destination)
                                              : supervisor_run(command, false);
    bool is_recorded = reach == PROFILE_ALL && !environment_get(environ, ENV_EXCLUDE);
    /* Only an empty directory can be removed. */
    if (reach == PROFILE_ALL || was_there || rmdir(destination.directory))
        closing_report(&destination, is_recorded ? last.pid : 0, &last.amendment, request.is_quiet);
    supervisor_exit_as(last.wait_status);
}
