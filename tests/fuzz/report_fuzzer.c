/* libFuzzer target. The input is one record file, or several end to end; they go through the
 * reader, the report and every renderer. */
#include "read/parser.h"
#include "render/formats.h"
#include "render/terminal/sections.h"
#include "report/build.h"
#include "shared/checksum.h"
#include "shared/symbol_query.h"
#include "symbols/object_file.h"
#include "util/strings.h"

#include <err.h>
#include <jansson.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_FILES = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
enum file_state __wrap_object_file_open(struct object_file *file, const struct code_origin *origin);
const char *__wrap_query_symbols(const char *path, struct symbol_query *query);

/* A mutated module path must not make the fuzzer open this machine's files. */
enum file_state __wrap_object_file_open(struct object_file *file, const struct code_origin *origin)
{
    (void)file, (void)origin;
    return FILE_MISSING;
}

const char *__wrap_query_symbols(const char *path, struct symbol_query *query)
{
    (void)path, (void)query;
    return "it is not to be opened";
}

static void require(bool holds, const char *format, const char *promise)
{
    if (holds)
        return;
    warnx("--format %s: %s", format, promise);
    abort();
}

/* Takes the first record, with its checksum put right: no mutation would get past it otherwise. */
static size_t write_record(int file, const uint8_t *data, size_t size)
{
    struct record_header *header = memcpy(allocate(size + sizeof *header, 1), data, size);
    size_t used = header->used & ~RECORD_CLOSED;
    size = used >= SHORTEST_HEADER_BYTES && used < size ? used : size;
    if (header->checksum)
        header->checksum = record_checksum(header, size);
    if (write(file, header, size) != (ssize_t)size)
        err(EXIT_FAILURE, "cannot write a record");
    free(header);
    return size;
}

static void render(const struct report *report, enum format format, bool everything)
{
    char *text;
    size_t size;
    FILE *out = must_exist(open_memstream(&text, &size));
    const struct render_options options = { .everything = everything };
    report_formats[format].render(report, &options, out);
    if (format == FORMAT_TABLE && report->stacks.tree.nodes.count > 1)
        render_call_tree(report, &options, out);
    require(!fclose(out) && (size || format == FORMAT_FOLDED), format_names[format],
            "there must be output");
    require(report_formats[format].is_binary || strlen(text) == size, format_names[format],
            "output must be text");
    if (format == FORMAT_JSON || format == FORMAT_TRACE) {
        json_t *parsed = json_loads(text, 0, NULL);
        require(parsed, format_names[format], "output must parse");
        json_decref(parsed);
    } else if (format == FORMAT_TABLE || format == FORMAT_CSV || format == FORMAT_FOLDED) {
        char *printable = string_printable(text, "\n");
        require(!strcmp(printable, text), format_names[format], "output must be printable UTF-8");
        free(printable);
    }
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct build_options options = build_defaults();
    struct inputs inputs = { 0 };
    struct report report;
    int files[MAX_FILES];
    size_t choices = 0, count = 0;

    strings_initialise();
    for (size_t i = 0; i < size; i++)
        choices += data[i];
    for (size_t at = 0; at < size && count < MAX_FILES; count++) {
        files[count] = memfd_create("record", 0);
        at += write_record(files[count], data + at, size - at);
        *list_add(&inputs.files) =
            (struct input){ .path = string_format("/proc/self/fd/%d", files[count]),
                            .was_named = true };
    }
    options.with_timeline = true;
    options.stacks.grouping = options.grouping = choices % GROUPINGS;
    if (choices % 3 == 0)
        options.window = (struct window){ 0.01, 0.5 };
    if (report_build(&report, &inputs, &options) == BUILT)
        for (enum format format = 0; format < FORMATS; format++)
            if (report_formats[format].render)
                render(&report, format, choices % 2);
    report_free(&report);
    inputs_free(&inputs);
    while (count--)
        close(files[count]);
    return 0;
}
