#include "cli/commands/commands.h"
#include "cli/merge.h"
#include "cli/messages.h"
#include "cli/usage.h"
#include "render/comparison.h"
#include "render/terminal.h"

enum { KEY_FORMAT = 256, KEY_TOTAL_FLOPS, KEY_RUN_A, KEY_RUN_B, KEY_ALL };

static const struct usage usage = {
    "Usage: tacho compare [OPTIONS] A B\n"
    "Show two runs side by side, by phase, region and thread. Each change in MFLOPS is split into\n"
    "clock, FLOPs per cycle and time on CPU. A and B are directories or record files.\n"
    "\n"
    "      --format FORMAT   table (default) or json\n"
    "      --total-flops N   the operation count of each run, where you know it\n"
    "      --run-a NAME      only this run of A, where its directory holds several\n"
    "      --run-b NAME      the same for B\n"
    "      --all             fold nothing away\n"
    "\n"
    "Examples:\n"
    "  tacho compare good-node slow-node\n"
    "  tacho compare --format json before after | jq .headline.ratio\n",
    ":h",
    (const struct option[]){ { "format", required_argument, NULL, KEY_FORMAT },
                             { "total-flops", required_argument, NULL, KEY_TOTAL_FLOPS },
                             { "run-a", required_argument, NULL, KEY_RUN_A },
                             { "run-b", required_argument, NULL, KEY_RUN_B },
                             { "all", no_argument, NULL, KEY_ALL },
                             { "help", no_argument, NULL, 'h' },
                             { NULL, 0, NULL, 0 } },
};

int command_compare(int argc, char **argv)
{
    struct build_options build = build_defaults();
    struct render_options render = { .colour = terminal_wants_colour(stdout) };
    const char *only_runs[SIDES] = { NULL, NULL };
    struct report runs[SIDES] = { 0 };
    bool as_json = false;
    int status = 0;

    for (int key; (key = usage_next_option(&usage, argc, argv)) != -1;) {
        if (key == KEY_FORMAT)
            as_json = usage_wants_json(optarg);
        else if (key == KEY_TOTAL_FLOPS)
            build.total_flops = usage_total_flops(optarg);
        else if (key == KEY_ALL)
            render.everything = true;
        else
            only_runs[key == KEY_RUN_A ? SIDE_A : SIDE_B] = optarg;
    }
    if (argc - optind != SIDES)
        refuse("compare needs two directories or record files; see 'tacho compare --help'");

    char **paths = argv + optind;
    for (enum side side = 0; side < SIDES && !status; side++) {
        build.only_run = only_runs[side];
        status = merge_records(&runs[side], &paths[side], 1, build);
    }
    if (!status) {
        struct comparison comparison;
        comparison_make(&comparison, &runs[SIDE_A], &runs[SIDE_B]);
        if (as_json)
            render_comparison_json(&comparison, paths, stdout);
        else
            render_comparison_table(&comparison, paths, &render, stdout);
        comparison_free(&comparison);
    }
    report_free(&runs[SIDE_A]);
    report_free(&runs[SIDE_B]);
    return finish_output(status);
}
