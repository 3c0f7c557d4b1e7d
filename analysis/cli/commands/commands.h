/* The subcommands. Each gets its own name as argv[0] and returns the exit status. */
#ifndef TACHO_CLI_COMMANDS_COMMANDS_H
#define TACHO_CLI_COMMANDS_COMMANDS_H

typedef int command_fn(int argc, char **argv);

command_fn command_amend, command_run, command_report, command_top, command_check, command_compare,
    command_symbols, command_events, command_version;

#endif
