#include "runtime/credit.h"

#include "runtime/meter.h"
#include "runtime/region_names.h"
#include "store/store.h"

enum { MAX_OPEN_REGIONS = 64 };

struct open_region {
    uint32_t id, threads_inside;
    const struct frame *own; /* the looking thread's call of it, or NULL */
};

struct open_regions {
    unsigned count;
    bool blas_elsewhere;
    struct open_region at[MAX_OPEN_REGIONS];
};

static __attribute__((noinline)) struct record_credit *create(struct thread *thread,
                                                              uint32_t region)
{
    size_t bytes = sizeof(struct record_credit) + meter_words() * sizeof(uint64_t);
    struct record_credit *credit = region_publish(region) ? store_claim(BLOCK_CREDIT, bytes) : NULL;
    if (!credit)
        return NULL;
    credit->region = region;
    __atomic_store_n(&credit->thread, store_offset_of(thread->record), __ATOMIC_RELEASE);
    thread->credits[region] = store_offset_of(credit);
    if (region >= thread->calls.credits_used)
        thread->calls.credits_used = region + 1;
    return credit;
}

struct record_credit *credit_of(struct thread *thread, uint32_t region)
{
    return thread->credits[region] ? store_at(thread->credits[region]) : create(thread, region);
}

bool frame_is_live(const struct frame *frame)
{
    return memory_holds(frame->slot, (uint32_t)frame->stub_address) ||
           memory_holds(frame->slot, (uint32_t)frame->return_address);
}

static void add_since(struct record_credit *credit, const uint64_t *now, const uint64_t *then)
{
    for (unsigned i = 0; i < meter_words(); i++)
        credit->reading[i] += now[i] - then[i];
}

void credit_measured_calls(struct thread *thread)
{
    const uint64_t *now = thread->record->reading;
    for (unsigned i = 0; i < thread->calls.depth; i++)
        if (thread->frames[i].measured)
            add_since(thread->frames[i].credit, now, thread->calls.edge_reading);
    __builtin_memcpy(thread->calls.edge_reading, now, meter_words() * sizeof *now);
}

static void add_open(struct open_regions *open, const struct frame *frame, bool is_own)
{
    uint32_t id = __atomic_load_n(&frame->region, __ATOMIC_RELAXED);
    for (unsigned i = 0; i < open->count; i++)
        if (open->at[i].id == id) {
            open->at[i].threads_inside++;
            return;
        }
    if (open->count == MAX_OPEN_REGIONS || (!is_own && !frame_is_live(frame)))
        return;
    open->at[open->count++] = (struct open_region){ id, 1, is_own ? frame : NULL };
    open->blas_elsewhere |= !is_own && region_is_blas(id);
}

/* Other threads' frames change as we look. That can cost one sample's credit, never more. */
static void find_open(const struct thread *self, struct open_regions *open)
{
    open->count = 0;
    open->blas_elsewhere = false;
    for (unsigned i = 0; i < self->calls.depth; i++)
        add_open(open, &self->frames[i], true);
    const struct thread *other;
    for (unsigned cursor = 0; (other = thread_state_next(&cursor));) {
        unsigned depth = other == self ? 0 : __atomic_load_n(&other->calls.depth, __ATOMIC_ACQUIRE);
        for (unsigned i = 0; i < depth; i++)
            add_open(open, &other->frames[i], false);
    }
}

static void credit_interval(struct thread *thread, const struct open_region *region)
{
    const uint64_t *now = thread->record->reading, *then = thread->sampler.reading;
    bool is_blas = region_is_blas(region->id);
    /* A thread busy with a BLAS call of its own is not helping with another's. */
    if (!region->own && is_blas && thread->calls.blas_depth)
        return;
    struct record_credit *credit = credit_of(thread, region->id);
    if (!credit)
        return;

    credit->samples++;
    if (region->own) {
        credit->inside_samples++;
        credit->sole_share += (1U << RECORD_RATIO_SHIFT) / region->threads_inside;
    } else {
        credit->helping_ns += now[READING_CPU_NS] - then[READING_CPU_NS];
        if (!is_blas)
            credit->blas_flops +=
                thread->record->short_blas_flops - thread->calls.sampled_blas_flops;
    }
    if (!region->own || !region->own->measured)
        add_since(credit, now, then);
}

bool credit_sample(struct thread *thread)
{
    struct open_regions open;
    if (!regions_exist())
        return false;
    credit_measured_calls(thread);
    find_open(thread, &open);
    for (unsigned i = 0; i < open.count; i++)
        credit_interval(thread, &open.at[i]);
    thread->calls.sampled_blas_flops = thread->record->short_blas_flops;
    return open.blas_elsewhere;
}

void credit_flops_to_others(struct thread *thread, uint64_t flops)
{
    struct open_regions open;
    find_open(thread, &open);
    for (unsigned i = 0; i < open.count; i++) {
        bool applies = !open.at[i].own && !region_is_blas(open.at[i].id);
        struct record_credit *credit = applies ? credit_of(thread, open.at[i].id) : NULL;
        if (credit)
            credit->blas_flops += flops;
    }
}
