#include "check/saved.h"
#include "cli/commands/commands.h"
#include "cli/merge.h"
#include "cli/messages.h"
#include "cli/source_request.h"
#include "cli/stack_request.h"
#include "cli/usage.h"
#include "render/formats.h"
#include "render/terminal/sections.h"
#include "render/terminal/text.h"
#include "report/functions/roofline.h"
#include "report/runs.h"
#include "site/renderers.h"
#include "util/strings.h"

#include <math.h>
#include <stdio_ext.h>
#include <string.h>

enum {
    KEY_FORMAT = 256,
    KEY_FROM,
    KEY_TO,
    KEY_TOTAL_FLOPS,
    KEY_BY,
    KEY_RUN,
    KEY_ROOFS,
    KEY_TOP,
    KEY_TREE,
    KEY_CALLERS,
    KEY_SOURCE,
    KEY_INSTRUCTIONS,
    KEY_RANK,
    KEY_THREAD,
    KEY_PHASE,
    KEY_ALL
};

static render_site_fn *const site_formats[FORMATS] = {
    [FORMAT_TABLE] = render_site_table,
    [FORMAT_JSON] = render_site_json,
    [FORMAT_CSV] = render_site_csv,
    [FORMAT_PROMETHEUS] = render_site_prometheus,
};

static const struct usage usage = {
    "Usage: tacho report [OPTIONS] [PATH...]\n"
    "Merge directories or record files into one report, on stdout. Of a directory, it takes the\n"
    "latest run. With no PATH, it takes the latest run in or just below this directory.\n"
    "\n"
    "      --format FORMAT   table (default), json, csv, html, trace, prometheus, folded or pprof\n"
    "      --tree            the call tree, with total and own time\n"
    "      --callers NAME    who calls that function\n"
    "      --source [NAME]   the hottest code, or that function, line by line\n"
    "      --instructions    the same, with the instructions too\n"
    "      --from S --to S   only this window, in seconds from the start\n"
    "      --total-flops N   the operation count of the window, where you know it\n"
    "      --by GROUP        a row per thread, rank, host, core, socket or job\n"
    "      --run NAME        this run or whole job, where a directory holds several\n"
    "      --roofs FILE      a saved 'tacho check --format json', for the roofline\n"
    "      --top N           rows in each table\n"
    "      --all             fold nothing away\n"
    "\n"
    "For --tree, --callers, folded and pprof, only the stacks of one:\n"
    "      --rank N\n"
    "      --thread TID      or all threads of that name\n"
    "      --phase N         compute phase; or all that are compute, serial, parallel or idle\n"
    "\n"
    "Examples:\n"
    "  tacho report tacho-1234\n"
    "  tacho report --from 12.5 --to 80 --total-flops 4.27e13 tacho-1234\n"
    "  tacho report --source solve tacho-1234\n"
    "  tacho report --callers malloc --rank 3 tacho-1234\n"
    "  tacho report --format html --roofs roofs.json tacho-1234 > report.html\n"
    "  tacho report --by job /scratch/tacho\n",
    ":h",
    (const struct option[]){ { "format", required_argument, NULL, KEY_FORMAT },
                             { "from", required_argument, NULL, KEY_FROM },
                             { "to", required_argument, NULL, KEY_TO },
                             { "total-flops", required_argument, NULL, KEY_TOTAL_FLOPS },
                             { "by", required_argument, NULL, KEY_BY },
                             { "run", required_argument, NULL, KEY_RUN },
                             { "roofs", required_argument, NULL, KEY_ROOFS },
                             { "top", required_argument, NULL, KEY_TOP },
                             { "tree", no_argument, NULL, KEY_TREE },
                             { "callers", required_argument, NULL, KEY_CALLERS },
                             { "source", optional_argument, NULL, KEY_SOURCE },
                             { "instructions", no_argument, NULL, KEY_INSTRUCTIONS },
                             { "rank", required_argument, NULL, KEY_RANK },
                             { "thread", required_argument, NULL, KEY_THREAD },
                             { "phase", required_argument, NULL, KEY_PHASE },
                             { "all", no_argument, NULL, KEY_ALL },
                             { "help", no_argument, NULL, 'h' },
                             { NULL, 0, NULL, 0 } },
};

static bool read_roofs(const char *path, enum format format, struct roofline *roofline)
{
    char *fault = saved_roofs_read(path, roofline);
    if (fault)
        complain("--roofs: %s %s; save a check with 'tacho check --format json > FILE'", path,
                 fault);
    else if (!report_formats[format].shows_roofs)
        complain("--roofs adds nothing to %s; it does to table, json and html",
                 format_names[format]);
    free(fault);
    return roofline->host;
}

static unsigned offered_formats(void)
{
    unsigned offered = 0;
    for (enum format format = 0; format < FORMATS; format++)
        offered |= report_formats[format].render || site_formats[format] ? 1U << format : 0;
    return offered;
}

/* GROUPINGS stands for --by job. */
static enum grouping choose_grouping(const char *word)
{
    const char *names[GROUPINGS + 1] = { [GROUPINGS] = "job" };
    memcpy(names, grouping_names, sizeof grouping_names);
    return usage_choose("grouping", word, names, sizeof *names, COUNT_OF(names));
}

struct request {
    struct build_options build;
    struct render_options render;
    struct stack_request stacks;
    enum format format;
    const char *roofs_path, *source_name;
    char *const *paths;
    size_t path_count;
};

static bool shows_code(const struct request *request)
{
    return request->render.with_source || request->render.with_instructions;
}

static void check_source(const struct request *request)
{
    bool is_page = request->format == FORMAT_HTML;
    if (stack_request_is_made(&request->stacks, request->format) ||
        request->build.grouping == GROUPINGS || (request->format != FORMAT_TABLE && !is_page))
        refuse("--source and --instructions are for one job's table or --format html, and not for "
               "its stacks");
    if (is_page && request->source_name)
        refuse("a page has the hottest functions; leave out '%s'", request->source_name);
    if (!is_page && (request->roofs_path || !isnan(request->build.total_flops)))
        refuse("--roofs and --total-flops add nothing to --source; leave them out");
}

static struct request read_request(int argc, char **argv)
{
    struct request request = { build_defaults(),
                               { .colour = terminal_wants_colour(stdout) },
                               .format = FORMAT_TABLE };
    struct build_options *build = &request.build;

    for (int key; (key = usage_next_option(&usage, argc, argv)) != -1;) {
        if (key == KEY_FORMAT)
            request.format = usage_format(optarg, offered_formats());
        else if (key == KEY_FROM)
            build->window.start_s = usage_number("--from", optarg, "s");
        else if (key == KEY_TO)
            build->window.end_s = usage_number("--to", optarg, "s");
        else if (key == KEY_TOTAL_FLOPS)
            build->total_flops = usage_total_flops(optarg);
        else if (key == KEY_BY)
            build->grouping = choose_grouping(optarg);
        else if (key == KEY_RUN)
            build->only_run = optarg;
        else if (key == KEY_ROOFS)
            request.roofs_path = optarg;
        else if (key == KEY_TOP)
            request.render.top = usage_top(optarg);
        else if (key == KEY_TREE)
            request.stacks.wants_tree = true;
        else if (key == KEY_CALLERS)
            request.stacks.callers_of = optarg;
        else if (key == KEY_SOURCE)
            request.source_name = source_request_take_name(argc, argv);
        else if (key == KEY_INSTRUCTIONS)
            request.render.with_instructions = true;
        else if (key == KEY_RANK)
            request.stacks.rank = optarg;
        else if (key == KEY_THREAD)
            request.stacks.thread = optarg;
        else if (key == KEY_PHASE)
            request.stacks.phase = optarg;
        else
            request.render.everything = build->everything = true;
        request.render.with_source |= key == KEY_SOURCE;
    }
    if (shows_code(&request))
        check_source(&request);
    build->all_lines = request.source_name;
    build->everything |= request.render.top > 0 || request.source_name;
    if (build->window.end_s <= build->window.start_s)
        refuse("--to must be later than --from");
    stack_request_check(&request.stacks, request.format, build->grouping);
    if (stack_request_is_made(&request.stacks, request.format) &&
        (request.roofs_path || !isnan(build->total_flops)))
        refuse("--roofs and --total-flops add nothing to stacks; leave them out");
    request.paths = argv + optind;
    request.path_count = (size_t)(argc - optind);
    return request;
}

static int report_site(const struct request *request)
{
    const struct build_options *build = &request->build;
    render_site_fn *render = site_formats[request->format];
    struct site site;

    if (!render)
        refuse("--by job has no %s; its formats are table, json, csv and prometheus",
               format_names[request->format]);
    if (build->grouping < GROUPINGS && build->grouping != BY_HOST)
        refuse("--format prometheus shows jobs and hosts; leave out --by %s",
               grouping_names[build->grouping]);
    if (isfinite(build->window.start_s) || isfinite(build->window.end_s) ||
        !isnan(build->total_flops) || request->roofs_path)
        refuse("--from, --to, --total-flops and --roofs are for one job's report, and not for %s",
               request->format == FORMAT_PROMETHEUS ? "--format prometheus" : "--by job");
    int status = merge_site(&site, request->paths, request->path_count, build->only_run);
    if (site.jobs.count)
        render(&site, &request->render, stdout);
    site_free(&site);
    return finish_output(status);
}

static int report_merged(struct request *request)
{
    struct roofline roofline = { 0 };
    struct report report;

    if (request->roofs_path && !read_roofs(request->roofs_path, request->format, &roofline))
        return EXIT_FAILURE;
    request->build.with_timeline = report_formats[request->format].needs_timeline;
    int status = merge_records(&report, request->paths, request->path_count, request->build);
    if (!status && request->roofs_path)
        roofline_add(&report, roofline);
    else
        roofline_free(&roofline);
    if (request->render.top && request->format != FORMAT_TABLE) {
        report_keep_functions(&report, request->render.top);
        report_keep_loops(&report, request->render.top);
    }
    if (!status && shows_code(request) && request->format == FORMAT_TABLE)
        status = source_request_show(&report, request->source_name, &request->render);
    else if (!status)
        report_formats[request->format].render(&report, &request->render, stdout);
    report_free(&report);
    return finish_output(status);
}

static int report_stacks(const struct request *request)
{
    struct report report;
    int status = stack_request_build(&report, &request->stacks, request->paths, request->path_count,
                                     request->build);
    if (!status && request->stacks.callers_of)
        status = stack_request_show_callers(&report, request->stacks.callers_of, &request->render);
    else if (!status)
        (request->stacks.wants_tree ? render_call_tree : report_formats[request->format].render)(
            &report, &request->render, stdout);
    report_free(&report);
    return finish_output(status);
}

/* A job's row, or a run's name, may need any directory that is here. The caller frees it. */
static char *default_path(bool takes_latest)
{
    char *latest = takes_latest ? runs_find_latest_here() : string_format(".");
    if (!latest)
        refuse("there is no run here; give a directory or a record file, or make one with 'tacho "
               "run'");
    if (takes_latest)
        complain("the latest run is in %s", latest);
    return latest;
}

int command_report(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    bool is_merged = report_formats[request.format].render && request.build.grouping != GROUPINGS;
    char *path = request.path_count ? NULL : default_path(is_merged && !request.build.only_run);
    if (path) {
        request.paths = &path;
        request.path_count = 1;
    }
    __fsetlocking(stdout, FSETLOCKING_BYCALLER); /* Jansson writes a token at a time */
    int status = stack_request_is_made(&request.stacks, request.format) ? report_stacks(&request)
                 : is_merged                                            ? report_merged(&request)
                                                                        : report_site(&request);
    free(path);
    return status;
}
