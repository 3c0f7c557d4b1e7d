#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/usage.h"
#include "render/terminal/text.h"
#include "top/screen.h"
#include "top/view.h"
#include "top/watch.h"
#include "util/clock.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { KEY_ONCE = 256, KEY_FORMAT, KEY_INTERVAL, KEY_BY, KEY_ALL };
enum { PRINTED_LINES = 40, OFFERED_FORMATS = 1 << FORMAT_TABLE | 1 << FORMAT_JSON };

static const double usual_interval_s = 2, least_interval_s = 0.2, most_interval_s = 3600;
static const double first_interval_s = 0.5; /* a terminal should not stay empty for long */

static const struct usage usage = {
    "Usage: tacho top [OPTIONS] [PATH...]\n"
    "Watch your profiled processes on this node, or those with records under the paths.\n"
    "Press q to leave.\n"
    "\n"
    "      --once            print one screen, as into a pipe\n"
    "      --format FORMAT   table (default), or json, which prints once\n"
    "      --interval S      the seconds that each screen covers (default 2)\n"
    "      --by GROUP        a row per thread, or per rank or other process\n"
    "      --all             also idle threads and shells; with --once, every row\n"
    "\n"
    "Examples:\n"
    "  tacho top\n"
    "  tacho top --once --interval 10 tacho-1234\n"
    "  ssh node01 tacho top --format json\n",
    ":h",
    (const struct option[]){ { "once", no_argument, NULL, KEY_ONCE },
                             { "format", required_argument, NULL, KEY_FORMAT },
                             { "interval", required_argument, NULL, KEY_INTERVAL },
                             { "by", required_argument, NULL, KEY_BY },
                             { "all", no_argument, NULL, KEY_ALL },
                             { "help", no_argument, NULL, 'h' },
                             { NULL, 0, NULL, 0 } },
};

struct top_options {
    struct live_layout layout;
    double interval_s;
    enum format format;
    bool once;
};

static struct top_options read_options(int argc, char **argv)
{
    struct top_options options = {
        .layout = { PRINTED_LINES, SCREEN_COLUMNS, BY_DEFAULT,
                    .colour = terminal_wants_colour(stdout) },
        .interval_s = usual_interval_s,
    };
    for (int key; (key = usage_next_option(&usage, argc, argv)) != -1;) {
        if (key == KEY_ONCE)
            options.once = true;
        else if (key == KEY_FORMAT)
            options.format = usage_format(optarg, OFFERED_FORMATS);
        else if (key == KEY_INTERVAL)
            options.interval_s = usage_number("--interval", optarg, "s");
        else if (key == KEY_BY)
            options.layout.grouping = usage_choose("grouping", optarg, grouping_names,
                                                   sizeof *grouping_names, BY_RANK + 1);
        else
            options.layout.everything = true;
    }
    if (options.interval_s < least_interval_s || options.interval_s > most_interval_s)
        refuse("--interval must be from %g to %g seconds", least_interval_s, most_interval_s);
    options.layout.has_paths = optind < argc;
    return options;
}

static void print_once(struct watch *watch, struct top_options options)
{
    struct timespec rest = timespec_of(options.interval_s);
    if (!watch_is_empty(watch))
        nanosleep(&rest, NULL);
    struct live_view view = watch_look(watch);
    screen_measure(&options.layout.lines, &options.layout.columns);
    if (options.layout.everything)
        options.layout.lines = SIZE_MAX;
    if (options.format == FORMAT_JSON)
        render_live_json(&view, stdout);
    else
        render_live_table(&view, &options.layout, stdout);
    live_view_free(&view);
}

static void draw(const struct live_view *view, struct live_layout layout)
{
    char *text;
    size_t bytes;
    FILE *frame = must_exist(open_memstream(&text, &bytes));
    screen_measure(&layout.lines, &layout.columns);
    render_live_table(view, &layout, frame);
    fclose(frame);
    screen_draw(text);
    free(text);
}

static void keep_drawing(struct watch *watch, const struct top_options *options)
{
    struct live_view view = { 0 };
    bool has_view = false;
    double next_s = clock_seconds(CLOCK_MONOTONIC) +
                    (watch_is_empty(watch) ? 0 : fmin(first_interval_s, options->interval_s));

    screen_open();
    for (enum screen_event event; (event = screen_wait(next_s)) != SCREEN_QUIT;) {
        if (event == SCREEN_TIME_IS_UP) {
            live_view_free(&view);
            view = watch_look(watch);
            has_view = true;
            next_s = clock_seconds(CLOCK_MONOTONIC) + options->interval_s;
        }
        if (has_view)
            draw(&view, options->layout);
    }
    live_view_free(&view);
    screen_close();
}

int command_top(int argc, char **argv)
{
    struct top_options options = read_options(argc, argv);
    LIST(char *) paths = { 0 };
    int status = EXIT_SUCCESS;

    for (int i = optind; i < argc; i++) {
        char *resolved = realpath(argv[i], NULL);
        if (!resolved) {
            complain("cannot read %s: %s", argv[i], strerror(errno));
            status = EXIT_FAILURE;
        }
        *list_add(&paths) = resolved;
    }
    if (!status) {
        struct watch *watch = watch_create(paths.at, paths.count);
        if (options.once || options.format != FORMAT_TABLE || !screen_is_available())
            print_once(watch, options);
        else
            keep_drawing(watch, &options);
        watch_free(watch);
    }
    list_each (path, paths)
        free(*path);
    free(paths.at);
    return finish_output(status);
}
