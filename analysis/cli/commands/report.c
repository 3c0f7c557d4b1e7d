#include "cli/commands/commands.h"
#include "cli/merge.h"
#include "cli/messages.h"
#include "cli/usage.h"
#include "render/formats.h"
#include "render/terminal.h"

#include <stdint.h>
#include <stdio_ext.h>

enum { KEY_FORMAT = 256, KEY_FROM, KEY_TO, KEY_TOTAL_FLOPS, KEY_BY, KEY_RUN, KEY_ALL };

static const struct usage usage = {
    "Usage: tacho report [OPTIONS] PATH...\n"
    "Merge directories or record files into one report, on stdout.\n"
    "\n"
    "      --format FORMAT   table (default), json, csv, html or trace\n"
    "      --from S --to S   only this window, in seconds from the start\n"
    "      --total-flops N   the operation count of the window, where you know it\n"
    "      --by GROUP        a row per thread, rank, host, core or socket\n"
    "      --run NAME        only this run, where a directory holds several\n"
    "      --all             fold nothing away\n"
    "\n"
    "Examples:\n"
    "  tacho report tacho-1234\n"
    "  tacho report --from 12.5 --to 80 --total-flops 4.27e13 tacho-1234\n"
    "  tacho report --format html tacho-1234 > report.html\n",
    ":h",
    (const struct option[]){ { "format", required_argument, NULL, KEY_FORMAT },
                             { "from", required_argument, NULL, KEY_FROM },
                             { "to", required_argument, NULL, KEY_TO },
                             { "total-flops", required_argument, NULL, KEY_TOTAL_FLOPS },
                             { "by", required_argument, NULL, KEY_BY },
                             { "run", required_argument, NULL, KEY_RUN },
                             { "all", no_argument, NULL, KEY_ALL },
                             { "help", no_argument, NULL, 'h' },
                             { NULL, 0, NULL, 0 } },
};

int command_report(int argc, char **argv)
{
    struct build_options build = build_defaults();
    struct render_options render = { .colour = terminal_wants_colour(stdout) };
    const struct format *format = formats;
    struct report report;

    for (int key; (key = usage_next_option(&usage, argc, argv)) != -1;) {
        if (key == KEY_FORMAT)
            format =
                &formats[usage_choose("format", optarg, &formats->name, sizeof *formats, SIZE_MAX)];
        else if (key == KEY_FROM)
            build.window.start_s = usage_number("--from", optarg, "s");
        else if (key == KEY_TO)
            build.window.end_s = usage_number("--to", optarg, "s");
        else if (key == KEY_TOTAL_FLOPS)
            build.total_flops = usage_total_flops(optarg);
        else if (key == KEY_BY)
            build.grouping =
                usage_choose("grouping", optarg, grouping_names, sizeof *grouping_names, GROUPINGS);
        else if (key == KEY_RUN)
            build.only_run = optarg;
        else
            render.everything = true;
    }
    if (optind == argc)
        refuse("report needs a directory or a record file; see 'tacho report --help'");
    if (build.window.end_s <= build.window.start_s)
        refuse("--to must be later than --from");

    build.with_timeline = format->needs_timeline;
    int status = merge_records(&report, argv + optind, (size_t)(argc - optind), build);
    __fsetlocking(stdout, FSETLOCKING_BYCALLER); /* Jansson writes a token at a time */
    if (!status)
        format->render(&report, &render, stdout);
    report_free(&report);
    return finish_output(status);
}
