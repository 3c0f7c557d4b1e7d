#include "abi/environment.h"
#include "cli/commands.h"
#include "cli/event_check.h"
#include "cli/injection.h"
#include "cli/loading.h"
#include "cli/supervisor.h"
#include "cli/target.h"
#include "cli/usage.h"
#include "render/formats.h"
#include "render/terminal.h"
#include "util/strings.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEY_FLOPS = 256, KEY_MODE };

static const struct usage usage = {
    "Usage: tacho run [OPTIONS] [--] COMMAND...\n"
    "Profile COMMAND, report on stderr, and end as COMMAND ended.\n"
    "\n"
    "  -o, --output DIR     records go here (default: a new tacho-* directory, one per batch job)\n"
    "  -e, --events LIST    extra PAPI presets or libpfm names; see 'tacho events'\n"
    "  -s, --symbols LIST   functions to hook; globs allowed; see 'tacho symbols'\n"
    "  -i, --interval MS    CPU time between samples (default 10); 0 turns sampling off\n"
    "      --flops SOURCE   auto (counters, else blas), counters, blas, code or off\n"
    "      --mode MODE      permissions of the records (default 600)\n"
    "  -q, --quiet          no report: exec COMMAND. Implied for a rank of an MPI or Slurm launch\n"
    "\n"
    "Examples:\n"
    "  tacho run -- ./solver input.dat\n"
    "  tacho run --flops code -- ./runme_xeon64\n"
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

static void check_settings(void)
{
    const char *interval = environment_get(environ, ENV_INTERVAL),
               *flops = environment_get(environ, ENV_FLOPS);
    const char *mode = environment_get(environ, ENV_MODE),
               *symbols = environment_get(environ, ENV_SYMBOLS), *item;
    uint32_t interval_us = DEFAULT_INTERVAL_US;
    unsigned permissions, count = 0;

    if (interval && !parse_interval(interval, &interval_us))
        refuse("--interval takes " INTERVAL_GRAMMAR ", not '%s'", interval);
    if (flops &&
        usage_choose("FLOP source", flops, flops_mode_names, sizeof *flops_mode_names,
                     FLOPS_MODES) == FLOPS_CODE &&
        !interval_us)
        refuse("--flops code finds the code by sampling, so --interval cannot be 0");
    if (mode && !parse_record_mode(mode, &permissions))
        refuse("--mode takes " MODE_GRAMMAR ", not '%s'", mode);
    for (size_t length; (length = list_next(&symbols, &item));)
        if (++count > MAX_SYMBOL_PATTERNS || length > MAX_SYMBOL_LENGTH)
            refuse("--symbols takes at most %d names or globs of up to %d characters",
                   MAX_SYMBOL_PATTERNS, MAX_SYMBOL_LENGTH);
    event_check(environment_get(environ, ENV_EVENTS));
}

/* On one line however long, as words for a shell, so that they can be pasted. */
static void print_paths(char *const *paths, size_t count)
{
    fputs("Records:", stderr);
    for (size_t i = 0; i < count; i++) {
        char *word = string_shell_word(paths[i]), *printable = string_printable(word, "");
        fprintf(stderr, " %s", printable);
        free(printable);
        free(word);
    }
    fputc('\n', stderr);
}

static bool has_process(const struct report *report, pid_t pid)
{
    list_each (process, report->processes)
        if (process->pid == (uint32_t)pid)
            return true;
    return false;
}

/* `expected` is a process that must have left a record, or 0. */
static void report_on(struct destination *destination, pid_t expected)
{
    struct build_options options = build_defaults();
    struct render_options render = { .colour = terminal_wants_colour(stderr) };
    char *paths[] = { destination->directory, destination->staging };
    struct report report = { 0 };

    /* An empty staging directory goes; one that stays holds what a killed process left. */
    bool is_staged =
        destination->staging[0] && rmdir(destination->staging) && !access(paths[1], F_OK);
    int error = injection_test_directory(destination->directory);
    size_t first = error == ENOENT, count = (is_staged ? 2 : 1) - first;
    options.only_run = destination->run;
    if (count && !load_report(&report, paths + first, count, options)) {
        fputc('\n', stderr);
        render_table(&report, &render, stderr);
        print_paths(paths + first, count);
    }
    if (error && error != ENOENT)
        complain("records may be missing: %s can no longer be written: %s", paths[0],
                 strerror(error));
    else if (error)
        complain("records are missing: %s was removed during the run", paths[0]);
    else if (expected && !has_process(&report, expected))
        complain("records are missing: the command's own was removed from %s, or it ended before "
                 "one could be made",
                 paths[0]);
    report_free(&report);
}

/* In a process of its own, so that running out of memory cannot change how we end. */
static void report_apart(struct destination *destination, pid_t expected)
{
    pid_t reporter = fork();
    if (reporter > 0)
        waitpid(reporter, NULL, 0);
    else
        report_on(destination, expected);
    if (!reporter)
        exit(EXIT_SUCCESS);
}

/* Says why the command cannot be profiled, if so. One that cannot start is left to exec. */
static enum target_prospect examine(const char *name)
{
    struct target target = target_examine(name);
    if (target.obstacle)
        complain("%s will run, but cannot be profiled: %s", name, target.obstacle);
    return target.prospect;
}

int command_run(int argc, char **argv)
{
    struct destination destination;
    struct launch launch;
    bool quiet = read_options(argc, argv);
    char **command = argv + optind;

    if (!*command)
        refuse("run needs a command; see 'tacho run --help'");
    if (parse_switch(environment_get(environ, ENV_DISABLE)))
        supervisor_exec(command);
    check_settings();
    enum target_prospect prospect = examine(command[0]);
    if (prospect == PROFILE_NOTHING)
        supervisor_exec(command);
    if (!injection_add_library())
        return EXIT_RUN_FAILED;
    launch_identify(environ, &launch);
    const char *asked = environment_get(environ, ENV_OUTPUT);
    bool was_there = asked && !access(asked, F_OK);
    bool has_destination = injection_choose_destination(&launch, &destination);
    if (!has_destination)
        setenv(ENV_DISABLE, "1", 1);
    if (quiet || launch.rank >= 0 || !has_destination)
        supervisor_exec(command);

    int status = 0;
    pid_t child = supervisor_run(command, &status);
    bool is_recorded = prospect == PROFILE_ALL && !environment_get(environ, ENV_EXCLUDE);
    /* Only an empty directory can be removed. */
    if (prospect == PROFILE_ALL || was_there || rmdir(destination.directory))
        report_apart(&destination, is_recorded ? child : 0);
    supervisor_end_like(status);
}
