/* pprof's profile.proto, in gzip. Each site of the tree that has time or FLOPs is a sample, and
 * each line of a function a location, so that pprof needs none of the files that ran. */
#include "render/formats.h"
#include "render/summary.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

/* The numbers of the fields, by message. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING_TABLE };
enum { TIME_NANOS = 9, DURATION_NANOS, COMMENT = 13, DEFAULT_SAMPLE_TYPE };
enum { TYPE = 1, UNIT };
enum { LOCATION_IDS = 1, VALUES };
enum {
    ID = 1,
    MAPPING_FILENAME = 5,
    HAS_FUNCTIONS = 7,
    HAS_FILENAMES,
    HAS_LINE_NUMBERS,
    HAS_INLINE_FRAMES
};
enum { MAPPING_ID = 2, LINE = 4 };
enum { FUNCTION_ID = 1, LINE_NUMBER };
enum { NAME = 2, FILENAME = 4, START_LINE };

enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };

typedef LIST(uint8_t) message;

static void put_varint(message *to, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *list_add(to) = (uint8_t)(number | 0x80);
    *list_add(to) = (uint8_t)number;
}

static void put_number(message *to, unsigned field, uint64_t number)
{
    put_varint(to, field << 3 | WIRE_VARINT);
    put_varint(to, number);
}

static void put_bytes(message *to, unsigned field, const void *bytes, size_t count)
{
    put_varint(to, field << 3 | WIRE_BYTES);
    put_varint(to, count);
    for (size_t i = 0; i < count; i++)
        *list_add(to) = ((const uint8_t *)bytes)[i];
}

/* Frees the part. */
static void put_message(message *to, unsigned field, message part)
{
    put_bytes(to, field, part.at, part.count);
    free(part.at);
}

/* Fields may come in any order, so each string, mapping and so on is written when it is first used.
 * Their numbers count from 1. */
struct profile {
    const struct stacks *stacks;
    message unwritten;
    struct text_pool texts;
    struct pair_map strings, mappings, functions, locations;
};

static uint32_t string_of(struct profile *profile, const char *text)
{
    uint32_t number = 0;
    const char *printable =
        text ? text_pool_take(&profile->texts, string_printable(text, "")) : NULL;
    if (printable && pair_map_number(&profile->strings, (uintptr_t)printable, 0, &number))
        put_bytes(&profile->unwritten, STRING_TABLE, printable, strlen(printable));
    return number;
}

static uint32_t mapping_of(struct profile *profile, const char *module)
{
    message mapping = { 0 };
    uint32_t number = 0, name = string_of(profile, module);
    if (!name || !pair_map_number(&profile->mappings, name, 0, &number))
        return number;
    put_number(&mapping, ID, number);
    put_number(&mapping, MAPPING_FILENAME, name);
    for (unsigned field = HAS_FUNCTIONS; field <= HAS_INLINE_FRAMES; field++)
        put_number(&mapping, field, true);
    put_message(&profile->unwritten, MAPPING, mapping);
    return number;
}

/* With no system name, pprof takes the name as it is. */
static uint32_t function_of(struct profile *profile, const struct tree_frame *frame,
                            const char *file)
{
    message function = { 0 };
    uint32_t number;
    if (!pair_map_number(&profile->functions, (uintptr_t)frame, (uintptr_t)file, &number))
        return number;
    put_number(&function, ID, number);
    put_number(&function, NAME, string_of(profile, frame->label));
    put_number(&function, FILENAME, string_of(profile, file));
    put_number(&function, START_LINE,
               file == frame->defined.file ? (uint32_t)frame->defined.line : 0);
    put_message(&profile->unwritten, FUNCTION, function);
    return number;
}

static uint32_t location_of(struct profile *profile, const struct call_site *site)
{
    const struct tree_frame *frame = call_tree_frame(&profile->stacks->tree, site->node);
    uint32_t number,
        function = function_of(profile, frame, site->at.file ? site->at.file : frame->defined.file);
    message location = { 0 }, line = { 0 };
    if (!pair_map_number(&profile->locations, function, (uint32_t)site->at.line, &number))
        return number;
    put_number(&line, FUNCTION_ID, function);
    put_number(&line, LINE_NUMBER, (uint32_t)site->at.line);
    put_number(&location, ID, number);
    put_number(&location, MAPPING_ID, mapping_of(profile, frame->module));
    put_message(&location, LINE, line);
    put_message(&profile->unwritten, LOCATION, location);
    return number;
}

static void put_sample_type(struct profile *profile, const char *type, const char *unit)
{
    message value_type = { 0 };
    put_number(&value_type, TYPE, string_of(profile, type));
    put_number(&value_type, UNIT, string_of(profile, unit));
    put_message(&profile->unwritten, SAMPLE_TYPE, value_type);
}

static bool has_flops(const struct stacks *stacks)
{
    return stacks->tree.nodes.at->total.flops > 0;
}

/* The time comes last, since that is the value that a viewer shows unless it is told otherwise. */
static void put_heading(struct profile *profile, const struct report *report)
{
    char *run = summary_of_run(report);
    put_bytes(&profile->unwritten, STRING_TABLE, "", 0);
    put_sample_type(profile, "samples", "count");
    if (has_flops(profile->stacks))
        put_sample_type(profile, "flops", "count");
    put_sample_type(profile, "cpu", "nanoseconds");
    put_number(&profile->unwritten, DEFAULT_SAMPLE_TYPE, string_of(profile, "cpu"));
    put_number(&profile->unwritten, TIME_NANOS,
               (uint64_t)((report->processes.at->start_unix_s + report->window.start_s) * 1e9));
    put_number(&profile->unwritten, DURATION_NANOS, (uint64_t)llround(report->total.wall_s * 1e9));
    put_number(&profile->unwritten, COMMENT, string_of(profile, run));
    if (stack_flops_bound(&profile->stacks->tree.nodes.at->total) == BOUND_ESTIMATE)
        put_number(
            &profile->unwritten, COMMENT,
            string_of(profile,
                      "FLOPs outside BLAS calls are apportioned among their callers by time."));
    mapping_of(profile, report_busiest_process(report)->program); /* the first is the program's */
    free(run);
}

static void put_sample(struct profile *profile, const struct call_site *site, double flops)
{
    message sample = { 0 }, locations = { 0 }, values = { 0 };
    put_varint(&values, (uint64_t)llround(site->samples));
    if (has_flops(profile->stacks))
        put_varint(&values, (uint64_t)llround(flops));
    put_varint(&values, (uint64_t)llround(site->cpu_s * 1e9));
    for (const struct call_site *root = profile->stacks->sites.at; site != root;
         site = &root[site->parent])
        put_varint(&locations, location_of(profile, site));
    put_message(&sample, LOCATION_IDS, locations);
    put_message(&sample, VALUES, values);
    put_message(&profile->unwritten, SAMPLE, sample);
}

/* A node's own FLOPs go to its lines by their time, or with no time to its first. */
static double flops_of(const struct tree_node *node, const struct call_site *site, bool is_first)
{
    return node->own.flops * (node->own.cpu_s > 0 ? site->cpu_s / node->own.cpu_s : is_first);
}

static void write_compressed(z_stream *stream, message *bytes, int flush, FILE *out)
{
    uint8_t packed[BUFSIZ];
    stream->next_in = bytes->at;
    stream->avail_in = (uInt)bytes->count;
    do {
        stream->next_out = packed;
        stream->avail_out = sizeof packed;
        deflate(stream, flush);
        fwrite(packed, 1, sizeof packed - stream->avail_out, out);
    } while (!stream->avail_out);
    bytes->count = 0;
}

void render_pprof(const struct report *report, const struct render_options *options, FILE *out)
{
    enum { IN_GZIP = 16, USUAL_MEMORY_LEVEL = 8 };
    const struct stacks *stacks = &report->stacks;
    struct profile profile = { .stacks = stacks };
    bool *is_seen = allocate(stacks->tree.nodes.count, sizeof *is_seen);
    z_stream stream = { 0 };
    (void)options;

    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + IN_GZIP,
                     USUAL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY))
        must_exist(NULL);
    put_heading(&profile, report);
    list_each (site, stacks->sites) {
        double flops = flops_of(&stacks->tree.nodes.at[site->node], site, !is_seen[site->node]);
        is_seen[site->node] = true;
        if (site->cpu_s > 0 || flops > 0)
            put_sample(&profile, site, flops);
        write_compressed(&stream, &profile.unwritten, Z_NO_FLUSH, out);
    }
    write_compressed(&stream, &profile.unwritten, Z_FINISH, out);
    deflateEnd(&stream);
    free(is_seen);
    free(profile.unwritten.at);
    text_pool_free(&profile.texts);
    pair_map_free(&profile.strings);
    pair_map_free(&profile.mappings);
    pair_map_free(&profile.functions);
    pair_map_free(&profile.locations);
}
