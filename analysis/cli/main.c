#include "cli/commands/commands.h"
#include "cli/launch/look_alike.h"
#include "cli/launch/signal_helper.h"
#include "cli/messages.h"
#include "cli/usage.h"
#include "cli/workload/program.h"
#include "util/list.h"
#include "util/strings.h"

#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name;
    command_fn *run;
    const char *purpose;
} commands[] = {
    { "run", command_run, "profile a command, and report when it ends" },
    { "report", command_report, "turn records into a table, JSON, CSV, HTML or a trace" },
    { "top", command_top, "watch the profiled processes that are running on this node" },
    { "check", command_check, "say what can be measured here, and whether this node is slow" },
    { "compare", command_compare, "show why two runs differ, or find a rack's slow nodes" },
    { "symbols", command_symbols, "list the functions that can be hooked" },
    { "events", command_events, "list the events that count here" },
};

static void print_help(FILE *out)
{
    fputs("Usage: tacho COMMAND [OPTIONS] ...\n"
          "Each thread's real clock and FLOP rate, for unmodified programs.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].purpose);
    fputs("\nExamples:\n"
          "  tacho run -- ./solver input.dat\n"
          "  tacho check\n"
          "  tacho run --help\n"
          "  tacho --version\n",
          out);
}

int main(int argc, char **argv)
{
    if (argc > 1 && !strcmp(argv[1], LOOK_ALIKE_COMMAND))
        return signal_helper_main(argc, argv);
    strings_initialise();
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_help(stdout);
        return finish_output(EXIT_SUCCESS);
    }
    if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
        return command_version(argc - 1, argv + 1);
    if (!strcmp(argv[1], WORKLOAD_COMMAND))
        return workload_main(argc - 1, argv + 1);
    if (!strcmp(argv[1], "amend-records"))
        return command_amend(argc - 1, argv + 1);
    size_t index =
        usage_choose("command", argv[1], &commands->name, sizeof *commands, COUNT_OF(commands));
    return commands[index].run(argc - 1, argv + 1);
}
