#include "report/loops/loop_rows.h"

#include "report/loops/studies.h"

#include <math.h>
#include <string.h>

/* A narrower loop beside a vector one is its remainder if it makes fewer trips than this. */
static const double widest_lanes = 16;

struct loop_sums {
    struct hot_loop loop;
    double more_s, more_samples, total_s;
    struct loop_part around; /* the code with its lines that is in none of its machine loops */
    instruction_list instructions;
    bool is_listed;
};

/* A function's counted work lies at the spot of its first instruction, and is no loop's. */
static void add_time(struct loop_sums *sums, const struct spot *spot)
{
    sums->more_s += spot->more_s;
    sums->more_samples += spot->more_samples;
    if (!spot->row)
        return;
    struct code_row time = *spot->row;
    code_row_drop_counts(&time);
    code_row_add(&sums->loop.row, &time);
}

static void add_work(struct code_row *row, const struct code_instruction *instruction)
{
    struct code_row counted = code_row_of_counts(instruction->work, instruction->estimated_flops);
    if (instruction->runs > 0)
        code_row_add(row, &counted);
}

static void add_to_part(struct loop_part *part, const struct code_instruction *instruction)
{
    static const unsigned bits[FLOP_WIDTHS] = { 64, 128, 256, 512 };
    part->cpu_s += instruction->spot ? spot_cpu_s(instruction->spot) : 0;
    part->flops += isnan(instruction->runs) ? NAN : work_flops(instruction->work);
    for (int width = 0; width < FLOP_WIDTHS; width++)
        if (instruction->work[width] > 0 && bits[width] > part->vector_bits)
            part->vector_bits = bits[width];
}

/* Each block with arithmetic in a remainder that was unrolled stands for a trip. */
static void add_around(struct loop_part *part, const struct code_instruction *instruction,
                       bool *block_has_trip)
{
    part->address = part->address ? part->address : instruction->address;
    add_to_part(part, instruction);
    part->entries = fmax(part->entries, instruction->runs);
    if (!*block_has_trip && work_flops(instruction->work) > 0) {
        part->trips += instruction->runs;
        *block_has_trip = true;
    }
}

static int hottest_part_first(const void *left, const void *right)
{
    const struct loop_part *a = left, *b = right;
    int order = ORDER(b->cpu_s, a->cpu_s);
    order = order ? order : ORDER(fmax(b->trips, 0), fmax(a->trips, 0));
    return order ? order : ORDER(a->address, b->address);
}

static void name_parts(struct hot_loop *loop)
{
    unsigned widest = 0;
    list_each (part, loop->parts)
        widest = part->vector_bits > widest ? part->vector_bits : widest;
    list_each (part, loop->parts) {
        bool is_short = part->trips < widest_lanes * part->entries;
        if (part->kind != LOOP_REMAINDER)
            part->kind = part->vector_bits < widest && is_short ? LOOP_REMAINDER
                         : part->vector_bits > 64               ? LOOP_VECTOR
                         : part->vector_bits                    ? LOOP_SCALAR
                                                                : LOOP_INTEGER;
        part->vector_bits = part->vector_bits > 64 ? part->vector_bits : 0;
    }
    list_sort(&loop->parts, hottest_part_first);
}

/* What only sets a loop up is a part of the cost of its trips. */
static void finish_parts(struct loop_sums *sums)
{
    struct hot_loop *loop = &sums->loop;
    double flops = 0;
    list_each (part, loop->parts)
        flops += part->flops;
    bool is_remainder = sums->around.vector_bits && !(sums->around.flops < flops / 1000);
    sums->around.kind = LOOP_REMAINDER;
    if (is_remainder)
        *list_add(&loop->parts) = sums->around;
    name_parts(loop);
    loop->parts.at->cpu_s += is_remainder ? 0 : sums->around.cpu_s;
}

static void sum_up(const struct function_code *code, const struct source_loops *found,
                   struct loop_sums *sums)
{
    struct loop_part *parts = allocate(code->loops.count, sizeof *parts);
    bool block_has_trip = false;
    for (size_t i = 0; i < code->instructions.count; i++) {
        const struct code_instruction *instruction = &code->instructions.at[i];
        int index = found->of_instructions[i];
        block_has_trip &= !instruction->starts_block;
        if (index == NO_LOOP)
            continue;
        *list_add(&sums[index].instructions) = instruction;
        if (instruction->spot)
            add_time(&sums[index], instruction->spot);
        add_work(&sums[index].loop.row, instruction);
        if (instruction->loop != NO_LOOP && found->of_loops[instruction->loop] == index)
            add_to_part(&parts[instruction->loop], instruction);
        else
            add_around(&sums[index].around, instruction, &block_has_trip);
    }
    for (size_t i = 0; i < code->loops.count; i++) {
        const struct code_loop *machine = &code->loops.at[i];
        struct hot_loop *loop = &sums[found->of_loops[i]].loop;
        parts[i].address = machine->address;
        parts[i].trips = machine->counts.trips;
        parts[i].entries = machine->counts.entries;
        *list_add(&loop->parts) = parts[i];
    }
    free(parts);
}

static void name_loop(struct report *report, struct hot_loop *loop, const struct source_loop *found,
                      const struct hot_function *function)
{
    const struct source_frame *frame = found->place ? &found->place->frames.at[found->depth] : NULL;
    loop->function_id = function->id;
    loop->module = text_pool_add(&report->code_texts, function->module);
    loop->host = text_pool_take(&report->code_texts, report_function_label(function, SIZE_MAX));
    loop->is_inlined = frame && found->depth;
    loop->function =
        loop->is_inlined ? text_pool_add(&report->code_texts, frame->display_name) : loop->host;
    if (!frame)
        return;
    loop->first = (struct source_position){ text_pool_add(&report->code_texts, frame->at.file),
                                            found->first_line };
    loop->last_line = found->last_line;
}

static void choose(const struct report *report, const struct source_loops *found,
                   struct loop_sums *sums, const struct tally *all, bool everything)
{
    for (size_t i = found->all.count; i--;) {
        struct code_row *row = &sums[i].loop.row;
        int parent = found->all.at[i].parent;
        if (sums[i].more_samples > 0)
            code_row_add_samples(row, sums[i].more_samples, sums[i].more_s,
                                 report_elapsed_share(report, report->window));
        finish_parts(&sums[i]);
        sums[i].total_s += row->tally.cpu_s;
        sums[i].loop.share = all->cpu_s > 0 ? row->tally.cpu_s / all->cpu_s : 0;
        sums[i].loop.total_share = all->cpu_s > 0 ? sums[i].total_s / all->cpu_s : 0;
        sums[i].is_listed |= code_matters(row, all) || (everything && code_has_work(row));
        if (parent == NO_LOOP)
            continue;
        sums[parent].total_s += sums[i].total_s;
        sums[parent].is_listed |= sums[i].is_listed;
    }
}

/* The user wrote the call of a standard function, and not its lines. */
static void set_line(struct report *report, struct listed_instruction *listed,
                     const struct source_place *place)
{
    const struct source_frame *frame = users_frame(place, place->frames.count - 1);
    listed->at = (struct source_position){ text_pool_add(&report->code_texts, frame->at.file),
                                           frame->at.line };
    listed->inlined = text_pool_add(&report->code_texts, frame->display_name);
}

static void add_listing(struct report *report, struct code_listing listing,
                        const struct function_code *code, const struct source_loops *found,
                        const struct loop_sums *sums)
{
    list_reserve(&listing.instructions, code->instructions.count);
    list_each (instruction, code->instructions) {
        int loop = found->of_instructions[instruction - code->instructions.at];
        struct listed_instruction *listed = list_add(&listing.instructions);
        *listed = (struct listed_instruction){
            .address = instruction->address,
            .length = (uint8_t)instruction->length,
            .loop_id = loop == NO_LOOP ? 0 : sums[loop].loop.id,
            .cpu_s = instruction->cpu_s,
            .runs = instruction->runs,
            .flops = isnan(instruction->runs) ? NAN : work_flops(instruction->work),
        };
        if (instruction->code)
            memcpy(listed->code, instruction->code, instruction->length);
        if (instruction->place && instruction->place->frames.count)
            set_line(report, listed, instruction->place);
    }
    *list_add(&report->listings) = listing;
}

void loop_rows_add(struct report *report, const struct hot_function *function,
                   const struct function_code *code, const struct tally *all, bool everything,
                   double built_unix_s)
{
    if (!code->instructions.count)
        return;
    struct source_loops found = source_loops_find(code);
    struct loop_sums *sums = allocate(found.all.count, sizeof *sums);
    sum_up(code, &found, sums);
    choose(report, &found, sums, all, everything);
    for (size_t i = 0; i < found.all.count; i++) {
        struct hot_loop *loop = &sums[i].loop;
        int parent = found.all.at[i].parent;
        loop->limits.study =
            study_of(report, code, sums[i].instructions, &found.all.at[i], &loop->row);
        free(sums[i].instructions.at);
        if (!sums[i].is_listed) {
            free(loop->parts.at);
            continue;
        }
        loop->id = (uint32_t)report->loops.count + 1;
        loop->parent_id = parent == NO_LOOP ? 0 : sums[parent].loop.id;
        loop->depth = parent == NO_LOOP ? 1 : sums[parent].loop.depth + 1;
        name_loop(report, loop, &found.all.at[i], function);
        *list_add(&report->loops) = *loop;
    }
    add_listing(report,
                (struct code_listing){ function->id, code->machine, .built_unix_s = built_unix_s },
                code, &found, sums);
    free(sums);
    source_loops_free(&found);
}

static int hottest_first(const void *left, const void *right)
{
    const struct hot_loop *a = left, *b = right;
    int order = ORDER(b->row.tally.cpu_s, a->row.tally.cpu_s);
    order = order ? order : ORDER(b->row.tally.flops, a->row.tally.flops);
    return order ? order : ORDER(a->id, b->id);
}

void loop_rows_sort(struct report *report)
{
    list_sort(&report->loops, hottest_first);
}
