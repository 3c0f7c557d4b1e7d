#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/usage.h"
#include "cli/workload/profile.h"
#include "metrics/checkup_build.h"
#include "render/checkup.h"
#include "render/terminal.h"

enum { KEY_FORMAT = 256, EXIT_SLOW_NODE = 1 };

static const struct usage usage = {
    "Usage: tacho check [OPTIONS]\n"
    "Say what can be measured here and why not, then load the allowed CPUs, singly and together,\n"
    "and show each one's clock and GFLOPS. It takes a few seconds and needs no privileges.\n"
    "\n"
    "      --format FORMAT   table (default) or json\n"
    "\n"
    "Exit status: 0 healthy, 1 a low clock or a slow core, 125 the check could not run.\n"
    "\n"
    "Examples:\n"
    "  tacho check\n"
    "  taskset -c 12-23 tacho check\n"
    "  tacho check --format json | jq .findings\n",
    ":h",
    (const struct option[]){ { "format", required_argument, NULL, KEY_FORMAT },
                             { "help", no_argument, NULL, 'h' },
                             { NULL, 0, NULL, 0 } },
};

static int conclude(struct report *profile, const struct workload_log *log, bool as_json)
{
    struct probed_node probed = { .node = node_describe(), .pmu_error = query_pmu_error() };
    struct render_options render = { .colour = terminal_wants_colour(stdout) };
    struct checkup checkup;

    probed.papi_failure = query_papi(&probed.papi);
    checkup_build(&checkup, profile, log, &probed);
    if (as_json)
        render_checkup_json(&checkup, stdout);
    else
        render_checkup_table(&checkup, &render, stdout);
    int status = checkup_is_healthy(&checkup) ? EXIT_SUCCESS : EXIT_SLOW_NODE;
    checkup_free(&checkup);
    /* Lost output must not pass for a slow node. */
    return finish_output(EXIT_SUCCESS) ? EXIT_RUN_FAILED : status;
}

int command_check(int argc, char **argv)
{
    struct report profile;
    struct workload_log log;
    bool as_json = false;

    while (usage_next_option(&usage, argc, argv) != -1)
        as_json = usage_wants_json(optarg);
    if (optind < argc)
        refuse("check takes no operand; choose CPUs with 'taskset -c LIST tacho check'");

    int status =
        workload_profile(&profile, &log) ? conclude(&profile, &log, as_json) : EXIT_RUN_FAILED;
    report_free(&profile);
    free(log.trials.at);
    return status;
}
