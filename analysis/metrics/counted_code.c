#include "metrics/counted_code.h"

static int by_start(const void *a, const void *b)
{
    return ORDER(((const struct counted_range *)a)->start,
                 ((const struct counted_range *)b)->start);
}

void counted_code_index(struct counted_code *code, const struct recording *recording)
{
    *code = (struct counted_code){ 0 };
    list_each (note, recording->notes)
        code->is_impossible |= note->code == NOTE_NO_CODE_COUNT;
    list_each (entry, recording->counted_code) {
        const struct record_counted_code *block = *entry;
        if (block->stubs_end > block->stubs_start)
            *list_add(&code->ranges) =
                (struct counted_range){ block->stubs_start, block->stubs_end, 0, true };
        for (uint32_t i = 0; i < block->count; i++)
            *list_add(&code->ranges) =
                (struct counted_range){ block->ranges[i].start,
                                        block->ranges[i].start + block->ranges[i].size,
                                        block->since_ns, false };
    }
    list_sort(&code->ranges, by_start);
}

void counted_code_assess(const struct counted_code *code, const struct record_sample *sample,
                         struct tally *tally)
{
    size_t low = 0, high = code->ranges.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (code->ranges.at[middle].start <= sample->pc)
            low = middle + 1;
        else
            high = middle;
    }
    const struct counted_range *range = low ? &code->ranges.at[low - 1] : NULL;
    if (!range || sample->pc >= range->end || sample->time.ns < range->since_ns)
        return;
    tally->counted_s = tally_arithmetic_s(tally);
    tally->counting_s = range->is_stubs ? tally->cpu_s : 0;
}

void counted_code_free(struct counted_code *code)
{
    free(code->ranges.at);
}
