#include "check/saved.h"
#include "cli/commands/commands.h"
#include "cli/merge.h"
#include "cli/messages.h"
#include "cli/usage.h"
#include "compare/answer.h"
#include "compare/renderers.h"
#include "model/measures.h"
#include "rack/rack.h"
#include "read/inputs.h"
#include "render/terminal/text.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum {
    KEY_FORMAT = 256,
    KEY_TOTAL_FLOPS,
    KEY_RUN_A,
    KEY_RUN_B,
    KEY_FAIL_OVER,
    KEY_MEASURE,
    KEY_TOP,
    KEY_ALL
};
enum { EXIT_SLOW = 1, OFFERED_FORMATS = 1 << FORMAT_TABLE | 1 << FORMAT_JSON | 1 << FORMAT_HTML };

static const struct usage usage = {
    "Usage: tacho compare [OPTIONS] A B\n"
    "       tacho compare [OPTIONS] CHECK...\n"
    "Say whether run B is slower than run A, beyond their noise, and rank the functions, waits\n"
    "and regions that changed. A and B are directories or record files.\n"
    "Given two or more saved checks, or a directory of them, name the nodes that are behind like\n"
    "ones in clock, GFLOPS or memory bandwidth. The exit status is then 1 if a node is slow.\n"
    "\n"
    "      --format FORMAT   table (default), json or html\n"
    "      --fail-over PCT   status 1 if B takes that much longer than A, beyond their noise\n"
    "      --measure WHAT    wall (default), cpu or instructions\n"
    "      --total-flops N   the operation count of each run, where you know it\n"
    "      --run-a NAME      only this run of A, where its directory holds several\n"
    "      --run-b NAME      the same for B\n"
    "      --top N           rows in each table\n"
    "      --all             fold nothing away\n"
    "\n"
    "Examples:\n"
    "  tacho compare good-node slow-node\n"
    "  tacho compare --fail-over 10% before after\n"
    "  tacho compare checks/*.json\n"
    "  tacho compare --format html good-node slow-node > comparison.html\n"
    "  tacho compare --format json before after | jq .change\n",
    ":h",
    (const struct option[]){ { "format", required_argument, NULL, KEY_FORMAT },
                             { "total-flops", required_argument, NULL, KEY_TOTAL_FLOPS },
                             { "run-a", required_argument, NULL, KEY_RUN_A },
                             { "run-b", required_argument, NULL, KEY_RUN_B },
                             { "fail-over", required_argument, NULL, KEY_FAIL_OVER },
                             { "measure", required_argument, NULL, KEY_MEASURE },
                             { "top", required_argument, NULL, KEY_TOP },
                             { "all", no_argument, NULL, KEY_ALL },
                             { "help", no_argument, NULL, 'h' },
                             { NULL, 0, NULL, 0 } },
};

struct request {
    char **paths;
    int path_count;
    struct build_options build;
    struct render_options render;
    const char *only_runs[SIDES];
    enum format format;
    enum measure measure;
    double limit; /* of the gate, as a share; NAN without one */
    bool has_run_option;
};

/* A bare 0.1 may be meant as a fraction. */
static double read_limit(const char *text)
{
    double percent = usage_number("--fail-over", text, "%");
    if (percent > 0 && percent < 1 && !strchr(text, '%'))
        refuse("--fail-over takes a percentage; write %g%% or %g%%", 100 * percent, percent);
    return percent / 100;
}

static struct request read_request(int argc, char **argv)
{
    struct request request = { .build = build_defaults(),
                               .limit = NAN,
                               .render.colour = terminal_wants_colour(stdout) };
    for (int key; (key = usage_next_option(&usage, argc, argv)) != -1;) {
        if (key == KEY_FORMAT)
            request.format = usage_format(optarg, OFFERED_FORMATS);
        else if (key == KEY_TOTAL_FLOPS)
            request.build.total_flops = usage_total_flops(optarg);
        else if (key == KEY_FAIL_OVER)
            request.limit = read_limit(optarg);
        else if (key == KEY_MEASURE)
            request.measure =
                usage_choose("measure", optarg, measure_names, sizeof *measure_names, MEASURES);
        else if (key == KEY_TOP)
            request.render.top = usage_top(optarg);
        else if (key == KEY_ALL)
            request.render.everything = true;
        else
            request.only_runs[key == KEY_RUN_A ? SIDE_A : SIDE_B] = optarg;
        request.has_run_option |= key != KEY_FORMAT && key != KEY_TOP && key != KEY_ALL;
    }
    request.paths = argv + optind;
    request.path_count = argc - optind;
    return request;
}

static int pass_gate(const struct comparison *comparison, double limit)
{
    bool fails;
    char *remark = answer_at_gate(comparison, limit, &fails);
    fflush(stdout);
    if (remark)
        complain("%s", remark);
    free(remark);
    return fails ? EXIT_SLOW : EXIT_SUCCESS;
}

static int compare_reports(const struct request *request, const struct report *a,
                           const struct report *b)
{
    struct comparison comparison;
    char *obstacle = comparison_obstacle((const struct report *[]){ a, b }, request->measure);
    if (obstacle) {
        complain("cannot compare by %s: %s", measure_names[request->measure], obstacle);
        free(obstacle);
        return EXIT_USAGE;
    }
    comparison_make(&comparison, a, b, request->measure);
    if (request->format == FORMAT_JSON)
        render_comparison_json(&comparison, request->paths, stdout);
    else if (request->format == FORMAT_HTML)
        render_comparison_html(&comparison, request->paths, &request->render, stdout);
    else
        render_comparison_table(&comparison, request->paths, &request->render, stdout);
    int status = isnan(request->limit) ? EXIT_SUCCESS : pass_gate(&comparison, request->limit);
    comparison_free(&comparison);
    return status;
}

static int compare_runs(const struct request *request)
{
    struct build_options build = request->build;
    struct report runs[SIDES] = { 0 };
    int status = 0;

    build.everything = build.is_compared = true;
    build.with_timeline = request->format == FORMAT_HTML;
    for (enum side side = 0; side < SIDES && !status; side++) {
        build.only_run = request->only_runs[side];
        status = merge_records(&runs[side], &request->paths[side], 1, build);
    }
    if (!status)
        status = compare_reports(request, &runs[SIDE_A], &runs[SIDE_B]);
    report_free(&runs[SIDE_A]);
    report_free(&runs[SIDE_B]);
    return status;
}

static int compare_checks(const struct request *request, struct rack *rack)
{
    if (rack->nodes.count < 2) {
        list_each (file, rack->left_out)
            complain("%s %s", file->path, file->reason);
        complain("compare needs two runs, or two or more saved checks; see 'tacho compare --help'");
        return EXIT_USAGE;
    }
    if (request->has_run_option) {
        complain("--fail-over, --measure, --total-flops, --run-a and --run-b are for runs, and "
                 "these are saved checks");
        return EXIT_USAGE;
    }
    rack_judge(rack);
    rack_add_findings(rack, request->format == FORMAT_JSON || request->render.everything);
    if (request->format == FORMAT_JSON)
        render_rack_json(rack, &request->render, stdout);
    else if (request->format == FORMAT_HTML)
        render_rack_html(rack, &request->render, stdout);
    else
        render_rack_table(rack, &request->render, stdout);
    return rack_slow_nodes(rack) ? EXIT_SLOW : EXIT_SUCCESS;
}

/* A directory with records is a run, even if a check was saved in it. */
static bool is_run(const char *path)
{
    struct inputs inputs = { 0 };
    struct process_facts facts;
    bool has_records = !inputs_add(&inputs, path) && inputs.files.count &&
                       (inputs.directories.count ||
                        (inputs.files.at->bytes && input_read_origin(inputs.files.at, &facts)));
    inputs_free(&inputs);
    return has_records;
}

/* JSON is of use only as a check among checks. A pipe is left unread. */
static void refuse_json(const char *path, bool is_beside_run)
{
    struct stat status;
    json_t *saved = NULL;
    if (!stat(path, &status) && S_ISREG(status.st_mode))
        free(saved_check_load(path, &saved));
    bool is_json = saved, is_report = json_object_get(saved, "total");
    json_decref(saved);
    if (is_report)
        refuse("%s is a JSON report, and compare needs the records; keep the directory that 'tacho "
               "run -o DIR' makes, and give that",
               path);
    if (is_json && is_beside_run)
        refuse("%s is JSON, and the other is a run; give two record directories, or saved checks "
               "alone",
               path);
}

int command_compare(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    struct rack rack = { 0 };
    bool is_pair = request.path_count == SIDES;
    int runs = 0;

    for (int i = 0; i < request.path_count; i++)
        runs += is_run(request.paths[i]);
    if (!is_pair || !runs)
        for (int i = 0; i < request.path_count; i++)
            rack_add_path(&rack, request.paths[i]);
    for (int i = 0; i < request.path_count && rack.nodes.count < 2; i++)
        refuse_json(request.paths[i], runs);
    if (runs && !is_pair && rack.nodes.count < 2)
        refuse("compare takes two runs, A and B, and was given %d; %s", request.path_count,
               request.path_count == 1 ? "give the baseline first"
                                       : "compare two at a time, or put repeats into one directory "
                                         "with 'tacho run --repeat N'");
    int status =
        is_pair && !rack.nodes.count ? compare_runs(&request) : compare_checks(&request, &rack);
    rack_free(&rack);
    return finish_output(status);
}
