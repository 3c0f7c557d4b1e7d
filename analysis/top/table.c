/* One screen: a heading, the verdicts, a row for each thread or process, and what the rows need
 * explained. Where room is short, explanations give way first, then verdicts and rows share it. */
#include "render/terminal/grid.h"
#include "render/terminal/text.h"
#include "symbols/display_name.h"
#include "top/view.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { FEWEST_COLUMNS = 4, FIGURE_COLUMNS = 35, GAP = 2 };
enum { LEAST_NAME = 7, SHARE_COLUMNS = 5, LEAST_FUNCTION = SHARE_COLUMNS + 8 };
enum { TABLE_FRAME_LINES = 2, FEW_ROWS = 8 };

struct entry {
    char *name;
    uint32_t id;
    const struct live_state *state;
    const struct row *row;
    size_t order;
};

typedef LIST(struct entry) entry_list;

/* Text that is gathered, so that its lines can be counted before any is shown. */
struct part {
    char *text;
    size_t bytes;
    FILE *stream;
};

static void part_open(struct part *part)
{
    part->stream = must_exist(open_memstream(&part->text, &part->bytes));
}

static size_t part_close(struct part *part)
{
    size_t lines = 0;
    fclose(part->stream);
    for (const char *at = part->text; *at; at++)
        lines += *at == '\n';
    return lines;
}

/* A figure that lost its last digits would read as another. */
static size_t whole_words_within(const char *line, size_t columns)
{
    size_t bytes = string_bytes_within(line, columns);
    while (bytes && line[bytes] && line[bytes] != ' ')
        bytes--;
    return bytes;
}

/* Prints its first lines, cut to a width unless that is 0, and frees it. Returns how many. */
static size_t part_print(struct part *part, size_t most, size_t columns, FILE *out)
{
    size_t lines = 0;
    for (char *rest = part->text; lines < most && rest && *rest; lines++) {
        const char *line = strsep(&rest, "\n");
        fprintf(out, "%.*s\n", (int)(columns ? whole_words_within(line, columns) : strlen(line)),
                line);
    }
    free(part->text);
    return lines;
}

static size_t less(size_t value, size_t taken)
{
    return value > taken ? value - taken : 0;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* It frees the words. */
static void say(FILE *out, const struct live_layout *layout, enum tone tone, char *words)
{
    terminal_wrap(out, layout->columns, layout->colour, tone, words);
    free(words);
}

static void add_entry(entry_list *entries, struct entry entry)
{
    entry.order = entries->count;
    *list_add(entries) = entry;
}

static void add_process(entry_list *entries, const struct live_run *run, size_t index,
                        bool by_thread, bool everything)
{
    const struct process_report *process = &run->report.processes.at[index];
    size_t before = entries->count, end = process->first_thread + process->thread_count;
    bool is_stuck = run->processes.at[index].state.activity == LIVE_IDLE;
    for (size_t i = process->first_thread; by_thread && i < end; i++) {
        const struct thread_report *thread = &run->report.threads.at[i];
        const struct live_state *state = &run->threads.at[i];
        if (everything || state->activity > LIVE_IDLE || (is_stuck && state->blockage.call))
            add_entry(entries, (struct entry){ report_thread_label(&run->report, i), thread->tid,
                                               .state = state, &thread->row });
    }
    if (entries->count > before)
        return;
    char *name = process->rank < 0 ? string_copy(process->program)
                                   : string_format("rank %d %s", process->rank, process->program);
    add_entry(entries, (struct entry){ name, process->pid, .state = &run->processes.at[index].state,
                                       &process->row });
}

/* A shell or launcher that only waits is left out, unless its run has nothing else. */
static entry_list list_entries(const struct live_view *view, bool by_thread, bool everything)
{
    entry_list entries = { 0 };
    list_each (run, view->runs) {
        bool has_program = false;
        list_each (process, run->processes)
            has_program |= !process->is_wrapper;
        for (size_t i = 0; i < run->processes.count; i++)
            if (everything || !has_program || !run->processes.at[i].is_wrapper ||
                run->processes.at[i].state.activity == LIVE_RUNNING)
                add_process(&entries, run, i, by_thread, everything);
    }
    return entries;
}

static void free_entries(entry_list entries)
{
    list_each (entry, entries)
        free(entry->name);
    free(entries.at);
}

static int slowest_running_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    double x = fmin(tally_delivered_ghz(&a->row->tally), INFINITY);
    double y = fmin(tally_delivered_ghz(&b->row->tally), INFINITY);
    if (a->state->activity != b->state->activity)
        return ORDER(b->state->activity, a->state->activity);
    return x != y ? ORDER(x, y) : ORDER(a->order, b->order);
}

static size_t columns_of(const char *name)
{
    char *shown = string_printable(name, "");
    size_t columns = string_columns(shown, strlen(shown));
    free(shown);
    return columns;
}

static void add_function(struct grid *grid, const struct live_state *state, size_t columns)
{
    if (state->blockage.call) {
        char *words = blockage_words(&state->blockage), *fitted = string_fitted(words, columns);
        grid_text(grid, "%s", fitted);
        free(fitted);
        free(words);
        return;
    }
    if (!state->function) {
        grid_text(grid, "-");
        return;
    }
    char *name = display_name_fitted(state->function, columns - SHARE_COLUMNS);
    grid_text(grid, "%3.0f%% %s", 100 * state->function_share, name);
    free(name);
}

static void add_cells(struct grid *grid, const struct entry *entry, struct rate_scale scale)
{
    const struct tally *tally = &entry->row->tally;
    if (entry->state->activity == LIVE_IDLE) {
        grid_text(grid, "idle");
        grid_text(grid, "-");
        grid_text(grid, "-");
        return;
    }
    if (entry->state->activity == LIVE_ENDED)
        grid_text(grid, "ended");
    else
        grid_figure(grid, tally->samples > 0 ? 100 * ratio(tally->cpu_s, entry->row->wall_s) : NAN,
                    0);
    grid_figure(grid, tally_delivered_ghz(tally), 3);
    grid_rate(grid, scale, row_mflops(entry->row), tally_flops_bound(tally));
}

/* The figures keep their room; the names share the rest, and the functions and then the ids are
 * dropped where it is too little. */
static void print_rows(entry_list entries, bool by_thread, size_t columns, FILE *out)
{
    size_t room = less(least(columns, SCREEN_COLUMNS), FIGURE_COLUMNS), name_columns = LEAST_NAME;
    bool has_functions = room >= LEAST_NAME + GAP + LEAST_FUNCTION;
    bool has_ids = room >= LEAST_NAME;
    double fastest = NAN;

    list_each (entry, entries) {
        size_t wanted = least(columns_of(entry->name),
                              has_functions ? least(room / 2, room - GAP - LEAST_FUNCTION) : room);
        name_columns = wanted > name_columns ? wanted : name_columns;
        fastest = fmax(fastest, row_mflops(entry->row));
    }
    struct rate_scale scale = rate_scale_for(fastest);
    struct grid *grid = grid_create((const char *[]){ by_thread ? "THREAD" : "PROGRAM",
                                                      has_functions ? "FUNCTION" : NULL, NULL },
                                    2);
    const char *headings[] = { by_thread ? "TID" : "PID", "CPU%", "GHz", scale.unit };
    for (size_t i = !has_ids; i < COUNT_OF(headings); i++)
        grid_column(grid, headings[i]);
    list_each (entry, entries) {
        char *name = string_fitted(entry->name, name_columns);
        grid_row(grid, "%s", name);
        free(name);
        if (has_functions)
            add_function(grid, entry->state, room - name_columns - GAP);
        if (has_ids)
            grid_text(grid, "%u", entry->id);
        add_cells(grid, entry, scale);
    }
    grid_print(grid, out);
}

static void print_table(const struct live_view *view, const struct live_layout *layout,
                        size_t lines, FILE *out)
{
    size_t room = less(lines, TABLE_FRAME_LINES);
    bool by_thread = layout->grouping != BY_RANK;
    entry_list entries = list_entries(view, by_thread, layout->everything);

    if (layout->grouping == BY_DEFAULT && entries.count > room) {
        entry_list processes = list_entries(view, false, layout->everything);
        by_thread = processes.count == 1;
        free_entries(by_thread ? processes : entries);
        entries = by_thread ? entries : processes;
    }
    entry_list shown = entries;
    if (entries.count > room) {
        list_sort(&entries, slowest_running_first);
        shown.count = room > 1 ? room - 1 : room;
    }
    fputc('\n', out);
    print_rows(shown, by_thread, layout->columns, out);
    if (shown.count < entries.count)
        fprintf(out, "The slowest %zu of %zu are shown. See --once --all.\n", shown.count,
                entries.count);
    free_entries(entries);
}

static struct tally tally_of_all(const struct live_view *view, double *mflops)
{
    struct tally all = { 0 };
    list_each (run, view->runs)
        tally_add(&all, &run->report.total.tally, 1);
    *mflops = ratio(tally_flops(&all), view->length_s) / 1e6;
    return all;
}

static void print_heading(const struct live_view *view, const struct live_layout *layout, FILE *out)
{
    size_t processes = 0, threads[LIVE_RUNNING + 1] = { 0 };
    double mflops;
    struct tally all = tally_of_all(view, &mflops);
    list_each (run, view->runs) {
        processes += run->processes.count;
        list_each (thread, run->threads)
            threads[thread->activity]++;
    }
    char *words =
        string_format("Last %.1f s: %zu process%s, %zu thread%s running, %zu idle", view->length_s,
                      processes, processes == 1 ? "" : "es", threads[LIVE_RUNNING],
                      threads[LIVE_RUNNING] == 1 ? "" : "s", threads[LIVE_IDLE]);
    if (!isnan(tally_delivered_ghz(&all)))
        string_append(&words, "; %.3f GHz (%s)", tally_delivered_ghz(&all),
                      tally_ghz_source_name(&all));
    if (!isnan(mflops)) {
        char *rate = rate_words(mflops, tally_flops_bound(&all));
        string_append(&words, "; %s (%s)", rate, tally_flops_source_name(&all));
        free(rate);
    }
    say(out, layout, TONE_STRONG, words);
}

static void print_verdicts(const struct live_view *view, const struct live_layout *layout,
                           FILE *out)
{
    list_each (run, view->runs) {
        const struct process_report *process = report_busiest_process(&run->report);
        list_each (finding, run->report.findings)
            say(out, layout, TONE_ALARM,
                view->runs.count > 1
                    ? string_format("%s: %s (pid %u): %s", finding->code, process->program,
                                    process->pid, finding->message)
                    : string_format("%s: %s", finding->code, finding->message));
        if (run->causes.count)
            say(out, layout, TONE_STRONG,
                view->runs.count > 1 ? string_format("So far in %s (pid %u), %s", process->program,
                                                     process->pid, run->causes.at->message)
                                     : string_format("So far, %s", run->causes.at->message));
    }
    list_each (finding, view->findings)
        say(out, layout, TONE_WARNING, string_format("%s: %s", finding->code, finding->message));
}

static void add_code(char **codes, const char *code)
{
    if (!*codes || !strstr(*codes, code))
        string_append(codes, "%s%s", *codes ? ", " : "", code);
}

static void add_codes(char **codes, finding_list findings)
{
    list_each (finding, findings)
        add_code(codes, finding->code);
}

/* Where the sentences do not fit, the codes stand for them. */
static void abridge_verdicts(const struct live_view *view, const struct live_layout *layout,
                             struct part *verdicts)
{
    char *codes = NULL;
    list_each (run, view->runs)
        add_codes(&codes, run->report.findings);
    add_codes(&codes, view->findings);
    list_each (run, view->runs)
        if (run->causes.count)
            add_code(&codes, run->causes.at->word);
    free(verdicts->text);
    part_open(verdicts);
    say(verdicts->stream, layout, TONE_ALARM, string_format("%s. See --once --all.", codes));
    part_close(verdicts);
    free(codes);
}

enum explanation { OPEN_CALL, ESTIMATED, NOT_COUNTED, OVERCOUNTED, NOT_SAMPLED, EXPLANATIONS };

static enum explanation explanation_for(const struct live_state *state, const struct tally *tally)
{
    if (state->activity != LIVE_RUNNING)
        return state->activity == LIVE_UNKNOWN ? NOT_SAMPLED : EXPLANATIONS;
    if (tally_flops_bound(tally) == BOUND_ESTIMATE)
        return ESTIMATED;
    if (!isnan(tally_flops(tally)) && tally_flops_bound(tally) != BOUND_LOWER)
        return tally_flops_bound(tally) == BOUND_UPPER ? OVERCOUNTED : EXPLANATIONS;
    return tally->coverage.gap_s[GAP_UNFINISHED_CALL] > 0 ? OPEN_CALL : NOT_COUNTED;
}

static void print_explanations(const struct live_view *view, const struct live_layout *layout,
                               FILE *out)
{
    static const char *const sentences[EXPLANATIONS] = {
        [OPEN_CALL] = "A BLAS routine's first long call is counted when it returns, so until then "
                      "a rate is n/a or at least (>=).",
        [ESTIMATED] = "~ means about: a BLAS call that has not returned is given the rate of the "
                      "earlier ones.",
        [NOT_COUNTED] = "Where a rate is n/a or at least (>=), no arithmetic or not all of it was "
                        "counted. 'tacho report' on the records says why.",
        [OVERCOUNTED] = "<= means at most: that row's count can be too high.",
        [NOT_SAMPLED] = "A thread whose CPU% is n/a is sampled too seldom, or not at all. Use a "
                        "longer --interval here, or a shorter one in 'tacho run'.",
    };
    unsigned needed = 0;
    list_each (run, view->runs)
        for (size_t i = 0; i < run->threads.count; i++)
            needed |=
                1U << explanation_for(&run->threads.at[i], &run->report.threads.at[i].row.tally);
    for (int i = 0; i < EXPLANATIONS; i++)
        if (needed >> i & 1)
            say(out, layout, TONE_PLAIN, string_copy(sentences[i]));
}

static void print_nothing_runs(const struct live_view *view, const struct live_layout *layout,
                               FILE *out)
{
    struct part words;
    part_open(&words);
    say(words.stream, layout, TONE_PLAIN,
        string_format("No profiled process %s is running on this node. Start one with 'tacho run "
                      "-- COMMAND', or see a finished run with 'tacho report PATH'.",
                      layout->has_paths ? "with records under those paths" : "of yours"));
    print_verdicts(view, layout, words.stream);
    part_close(&words);
    part_print(&words, layout->lines, 0, out);
}

void render_live_table(const struct live_view *view, const struct live_layout *layout, FILE *out)
{
    struct part heading, verdicts, table, notes;
    size_t left = layout->lines;

    if (layout->columns < FEWEST_COLUMNS)
        return;
    if (!view->runs.count) {
        print_nothing_runs(view, layout, out);
        return;
    }
    part_open(&heading);
    part_open(&verdicts);
    part_open(&table);
    part_open(&notes);
    print_heading(view, layout, heading.stream);
    print_verdicts(view, layout, verdicts.stream);
    print_explanations(view, layout, notes.stream);
    part_close(&heading);
    size_t verdict_lines = part_close(&verdicts), note_lines = part_close(&notes);

    left -= part_print(&heading, least(left, left / 4 + 1), 0, out);
    size_t verdict_room = less(left, TABLE_FRAME_LINES) / 2;
    if (verdict_lines > verdict_room)
        abridge_verdicts(view, layout, &verdicts);
    left -= part_print(&verdicts, verdict_room, 0, out);
    size_t table_lines =
        left - (left >= TABLE_FRAME_LINES + FEW_ROWS + note_lines ? note_lines : 0);
    print_table(view, layout, table_lines, table.stream);
    part_close(&table);
    left -= part_print(&table, table_lines, layout->columns, out);
    part_print(&notes, left >= note_lines ? note_lines : 0, 0, out);
}
