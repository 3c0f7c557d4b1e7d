#include "synthetic.h"

#include "shared/checksum.h"
#include "shared/hash.h"
#include "util/strings.h"

#include <elf.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { CYCLES = READING_EVENTS, REF_CYCLES, FLOPS, MOST_BYTES = 8 << 20 };

static const uint64_t boot_to_start_ns = 5000000000, epoch_unix_ns = 1700000000000000000;

static uint64_t whole(double value)
{
    return (uint64_t)(value + 0.5);
}

static size_t aligned(size_t bytes)
{
    return (bytes + RECORD_ALIGNMENT - 1) / RECORD_ALIGNMENT * RECORD_ALIGNMENT;
}

static void *claim(struct synthetic *record, enum block_type type, size_t bytes)
{
    struct record_block *block = (void *)((char *)record->header + record->header->used);
    record->header->used += aligned(bytes);
    if (record->header->used > MOST_BYTES)
        errx(EXIT_FAILURE, "the synthetic record is too large");
    memset(block, 0, aligned(bytes));
    *block = record_block_start(type, (uint32_t)aligned(bytes));
    return block;
}

static struct record_time time_at(const struct synthetic *record, uint64_t ns)
{
    return (struct record_time){ whole((double)ns * record->process.nominal_ghz), ns };
}

static size_t reading_bytes(const struct synthetic *record)
{
    return record_reading_bytes(record->header->event_count);
}

static uint32_t thread_offset(const struct synthetic *record)
{
    return (uint32_t)((char *)record->thread - (char *)record->header);
}

static void add_event(struct synthetic *record, enum event_role role, const char *name)
{
    struct record_event *event = claim(record, BLOCK_EVENT, sizeof *event);
    event->role = role;
    event->weight = 1;
    event->counts_kernel = !record->process.counts_user_only;
    snprintf(event->name, sizeof event->name, "%s", name);
    record->header->event_count++;
}

struct synthetic synthetic_begin(struct synthetic_process process)
{
    process.nominal_ghz = process.nominal_ghz > 0 ? process.nominal_ghz : 2.5;
    process.interval_s = process.interval_s > 0 ? process.interval_s : 0.01;
    struct record_header *header = must_exist(malloc(MOST_BYTES));
    struct synthetic record = { .process = process, .header = header };

    memset(header, 0, aligned(sizeof *header));
    record_describe_format(header);
    header->pid = process.pid ? process.pid : 100;
    header->parent_pid = 1;
    header->rank = process.is_rank ? process.rank : -1;
    header->machine = process.machine ? process.machine : EM_X86_64;
    header->cpu = process.cpu;
    header->interval_us = (uint32_t)whole(process.interval_s * 1e6);
    header->flops_asked = header->flops_mode = process.flops ? process.flops : FLOPS_BLAS;
    header->adds_code = process.adds_code;
    header->code_kinds = process.code_kinds;
    header->counter_kinds = process.counter_kinds;
    header->opened = header->start = header->end = time_at(&record, boot_to_start_ns);
    header->start_unix_ns = epoch_unix_ns + whole(process.start_s * 1e9);
    header->throttled_ns = whole(process.throttled_s * 1e9);
    snprintf(header->host, sizeof header->host, "%s", process.host ? process.host : "node");
    snprintf(header->pmu, sizeof header->pmu, "%s", process.pmu ? process.pmu : "");
    snprintf(header->program, sizeof header->program, "%s",
             process.program ? process.program : "solver");
    header->command_bytes =
        (size_t)snprintf(header->command, sizeof header->command, "%s", header->program) + 1;
    if (process.flops == FLOPS_COUNTERS) {
        add_event(&record, ROLE_CYCLES, "CYCLES");
        add_event(&record, ROLE_REF_CYCLES, "REF_CYCLES");
        add_event(&record, ROLE_FLOPS, "FLOPS");
    }
    return record;
}

void synthetic_describe_node(struct synthetic *record, const char *kernel_release)
{
    struct record_header *header = record->header;
    stpcpy(header->cpu.brand, "Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz");
    snprintf(header->kernel_release, sizeof header->kernel_release, "%s", kernel_release);
    header->cpus = (struct cpu_allowance){ .mask = { UINT64_MAX }, .allowed = 64, .online = 80 };
}

void synthetic_thread(struct synthetic *record, const char *name, uint32_t cpu, double start_s)
{
    struct record_thread *thread =
        claim(record, BLOCK_THREAD, sizeof *thread + reading_bytes(record));
    thread->tid = record->header->pid + record->threads++;
    thread->flags = THREAD_EXACT_WAIT | THREAD_EXACT_MIGRATIONS | THREAD_HAS_TOPOLOGY |
                    (record->process.was_killed ? 0 : THREAD_ENDED) |
                    (record->header->event_count ? THREAD_COUNTING : 0);
    snprintf(thread->name, sizeof thread->name, "%s", name);
    thread->start = thread->last = time_at(record, boot_to_start_ns + whole(start_s * 1e9));
    thread->cpu = thread->core = cpu;
    record->thread = thread;
    record->calling_samples = record->helping_samples = 0;
}

void synthetic_sleep(struct synthetic *record, double seconds)
{
    record->thread->last = time_at(record, record->thread->last.ns + whole(seconds * 1e9));
    if (record->thread->last.ns > record->header->end.ns)
        record->header->end = record->thread->last;
}

static uint64_t start_of_code(enum code_kind code)
{
    return 0x400000 + 0x10000 * code;
}

static void put_code(uint8_t *code, struct synthetic_work work)
{
    static const char *const instructions[CODE_KINDS] = {
        [CODE_OTHER] = "\x48\x01\xd8\xc3",          /* add %rbx, %rax; ret */
        [CODE_VECTOR] = "\xc4\xe2\xf5\xb8\xc2\xc3", /* vfmadd231pd %ymm2, %ymm1, %ymm0; ret */
        [CODE_SCALAR] = "\xf2\x0f\x58\xc1\xc3",     /* addsd %xmm1, %xmm0; ret */
        [CODE_SPIN] = "\xf3\x90\xc3",               /* pause; ret */
    };
    static const char single[] = "\xc4\xe2\x75\xb8\xc2\xc3"; /* vfmadd231ps */
    memset(code, 0x50, SAMPLE_CODE_BEFORE);                  /* push %rax */
    stpcpy((char *)code + SAMPLE_CODE_BEFORE, work.is_single ? single : instructions[work.code]);
    if (work.is_512_bits) /* vfmadd231pd %zmm2, %zmm1, %zmm0; ret */
        stpcpy((char *)code + SAMPLE_CODE_BEFORE, "\x62\xf2\xf5\x48\xb8\xc2\xc3");
    if (work.code_bytes)
        stpcpy((char *)code, work.code_bytes);
}

static void advance(struct synthetic *record, struct synthetic_work work, double seconds)
{
    struct record_thread *thread = record->thread;
    double cpu_ns = seconds * (1 - work.waiting - work.stolen) * 1e9;
    double counted_ns =
        cpu_ns * (1 - work.stopped) * (record->process.counts_user_only ? 1 - work.system : 1);

    synthetic_sleep(record, seconds);
    thread->reading[READING_SYSTEM_NS] = thread->system_ns += whole(cpu_ns * work.system);
    thread->reading[READING_CPU_NS] += whole(cpu_ns);
    record->header->cpu_ns += whole(cpu_ns);
    thread->wait_ns += whole(seconds * work.waiting * 1e9);
    thread->reading[READING_STOLEN_NS] = thread->stolen_ns += whole(seconds * work.stolen * 1e9);
    if (work.switches_per_s <= 0)
        thread->reading[READING_QUEUED_NS] += whole(seconds * work.waiting * 1e9);
    if (record->header->event_count) {
        thread->reading[CYCLES] += whole(counted_ns * work.ghz);
        thread->reading[REF_CYCLES] += whole(counted_ns * record->process.nominal_ghz);
        thread->reading[FLOPS] += whole(cpu_ns * work.gflops);
    } else {
        thread->reading[READING_PROBED_NS] += whole(cpu_ns);
        thread->reading[READING_PROBE_WORK] +=
            whole(cpu_ns * work.ghz / record->process.nominal_ghz);
        thread->short_blas_flops += whole(cpu_ns * work.gflops);
    }
    thread->reading[READING_CODE_FLOPS] += whole(cpu_ns * work.code_gflops);
    thread->reading[READING_SHARED_FLOPS] += whole(cpu_ns * work.shared_gflops);
    thread->reading[READING_COPYING_NS] += whole(cpu_ns * work.copying);
    if (work.is_unsampled)
        return;
    thread->samples++;
    record->calling_samples += work.in_blas_call;
    record->helping_samples += work.helps_blas_call;
}

static void *add_series(struct synthetic *record, enum block_type type, size_t count,
                        size_t item_bytes)
{
    struct record_series *series = claim(record, type, sizeof *series + count * item_bytes);
    series->thread = thread_offset(record);
    record_describe_items(series, item_bytes);
    series->count = (uint32_t)count;
    return series->items;
}

static uint32_t node_under(struct synthetic *record, uint32_t parent, uint64_t address)
{
    enum { BLOCK_NODES = 20 };
    uint32_t number = pair_map_get(&record->node_numbers, parent, address);
    size_t count = record->nodes.count;
    if (number)
        return number;
    struct record_stack_node *node = count ? record->nodes.at[count - 1] + 1 : NULL;
    if (count % BLOCK_NODES == 0) {
        struct record_stack_nodes *block =
            claim(record, BLOCK_STACK_NODES, sizeof *block + BLOCK_NODES * sizeof *node);
        block->first = (uint32_t)count + 1;
        block->item_size = sizeof *node;
        node = (void *)block->items;
    }
    *node = (struct record_stack_node){ address, parent, .kind = FRAME_CODE };
    *list_add(&record->nodes) = node;
    pair_map_put(&record->node_numbers, parent, address, (uint32_t)count + 1);
    return (uint32_t)count + 1;
}

static void add_module(struct synthetic *record, const char *path, uint64_t start, uint64_t end)
{
    struct record_module *module = claim(record, BLOCK_MODULE, sizeof *module + strlen(path) + 1);
    module->start = module->load_bias = start;
    module->end = end;
    stpcpy(module->path, path);
}

/* The callers lie in one module, each at a place that its name gives. */
static uint64_t caller_named(struct synthetic *record, const char *name, size_t length)
{
    const uint64_t module = UINT64_C(1) << 40;
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash_add(hash, (uint8_t)name[i]);
    uint64_t start = module + hash % module / 16 * 16;
    if (!record->functions.count)
        add_module(record, "/no/such/solver", module, 2 * module);
    if (!pair_map_get(&record->functions, start, 0)) {
        struct record_symbol *function = claim(record, BLOCK_SYMBOL, sizeof *function + length + 1);
        function->start = start;
        function->end = start + 16;
        memcpy(function->name, name, length);
        pair_map_put(&record->functions, start, 0, 1);
    }
    return start;
}

static uint32_t node_of_callers(struct synthetic *record, const char *names)
{
    uint32_t node = 0;
    for (size_t length; names && (length = strcspn(names, ";")); names += length + !!names[length])
        node = node_under(record, node, caller_named(record, names, length));
    return node;
}

void synthetic_wait(struct synthetic *record, enum wait_call call, const char *callers,
                    double seconds)
{
    uint32_t stack = node_of_callers(record, callers);
    struct record_wait *wait = (void *)add_series(record, BLOCK_WAITS, 1, sizeof *wait);
    uint64_t start_ns = record->thread->last.ns;
    synthetic_sleep(record, seconds);
    *wait = (struct record_wait){
        start_ns, record->thread->last.ns, record->thread->last.ns - start_ns,
        stack,    (uint16_t)call,          .kind = wait_call_facts(call).kind
    };
    record->header->times_waits = true;
}

void synthetic_work(struct synthetic *record, struct synthetic_work work)
{
    struct record_thread *thread = record->thread;
    double cpu_s = work.seconds * (1 - work.waiting - work.stolen);
    size_t count = whole(fmax(cpu_s / record->process.interval_s, 1));
    size_t item_bytes = sizeof(struct record_sample) + reading_bytes(record);

    thread->migrations += (uint32_t)whole(work.migrations_per_s * cpu_s);
    thread->voluntary_switches += whole(work.switches_per_s * cpu_s);
    if (work.is_unsampled) {
        advance(record, work, work.seconds);
        return;
    }
    uint32_t caller = node_of_callers(record, work.callers);
    char *items = add_series(record, BLOCK_SAMPLES, count, item_bytes);
    for (size_t i = 0; i < count; i++) {
        struct record_sample *sample = (void *)(items + i * item_bytes);
        advance(record, work, work.seconds / (double)count);
        sample->time = thread->last;
        sample->pc = start_of_code(work.code) + 16 * (i % 64);
        sample->short_blas_flops = thread->short_blas_flops;
        sample->cpu = thread->cpu;
        sample->flags = work.sample_flags;
        sample->samples = thread->samples;
        sample->calling_samples = record->calling_samples;
        sample->helping_samples = record->helping_samples;
        if (caller) {
            sample->stack = node_under(record, caller, sample->pc);
            record->nodes.at[sample->stack - 1]->samples++;
            record->nodes.at[sample->stack - 1]->cpu_ns += whole(cpu_s / (double)count * 1e9);
        }
        put_code(sample->code, work);
        memcpy(sample->reading, thread->reading, reading_bytes(record));
    }
}

void synthetic_call(struct synthetic *record, const char *name, double blas_flops,
                    struct synthetic_work work)
{
    const struct record_thread *thread = record->thread;
    struct record_region *region = claim(record, BLOCK_REGION, sizeof *region + strlen(name) + 1);
    struct record_credit *credit =
        claim(record, BLOCK_CREDIT, sizeof *credit + reading_bytes(record));
    struct record_call *call = add_series(record, BLOCK_CALLS, 1, sizeof *call);
    uint32_t samples_before = thread->samples;

    record->last_call = call;
    record->last_credit = credit;
    stpcpy(region->name, name);
    credit->thread = thread_offset(record);
    region->id = credit->region = call->region = record->regions++;
    region->is_blas = call->outermost_blas = work.in_blas_call = blas_flops > 0;
    credit->blas_flops = call->blas_flops = whole(blas_flops);
    credit->first_entry = call->start_ticks = thread->last.ticks;
    memcpy(credit->reading, thread->reading, reading_bytes(record));
    synthetic_work(record, work);
    for (size_t i = 0; i < reading_bytes(record) / sizeof(uint64_t); i++)
        credit->reading[i] = thread->reading[i] - credit->reading[i];
    credit->last_exit = call->end_ticks = thread->last.ticks;
    credit->ticks = call->end_ticks - call->start_ticks;
    credit->calls = credit->measured_calls = 1;
    credit->samples = credit->inside_samples = thread->samples - samples_before;
    credit->sole_share = (uint64_t)credit->samples << RECORD_RATIO_SHIFT;
    if (work.never_returns) {
        credit->open_since = credit->first_entry;
        credit->last_exit = credit->ticks = credit->blas_flops = call->blas_flops = 0;
        call->end_ticks = call->start_ticks;
    }
}

void synthetic_unfinished_call(struct synthetic *record, double blas_flops,
                               struct synthetic_work work)
{
    struct record_credit *credit = record->last_credit;
    uint64_t cpu_ns = record->thread->reading[READING_CPU_NS];
    credit->calls++;
    credit->open_since = record->thread->last.ticks;
    credit->open_flops = whole(blas_flops);
    credit->has_off_cpu = work.in_blas_call = true;
    synthetic_work(record, work);
    credit->reading[READING_CPU_NS] += record->thread->reading[READING_CPU_NS] - cpu_ns;
}

void synthetic_library(struct synthetic *record, const char *path, enum code_kind code)
{
    add_module(record, path, start_of_code(code), start_of_code(code + 1));
    struct record_symbol *function = claim(record, BLOCK_SYMBOL, sizeof *function + 1);
    function->start = start_of_code(code);
    function->end = start_of_code(code + 1);
}

void synthetic_count_from_now(struct synthetic *record, enum code_kind code, double flops)
{
    struct record_function *function = claim(record, BLOCK_FUNCTION, sizeof *function);
    function->start = start_of_code(code);
    function->end = start_of_code(code + 1);
    function->since_ns = record->thread->last.ns;
    function->work[WORK_SCALAR_FLOPS] = (int64_t)flops;
}

void synthetic_note(struct synthetic *record, enum note_code code, int number, const char *subject,
                    const char *reason)
{
    struct record_note *note =
        claim(record, BLOCK_NOTE, sizeof *note + strlen(subject) + strlen(reason) + 2);
    note->code = code;
    note->number = number;
    stpcpy(stpcpy(note->text, subject) + 1, reason);
}

size_t synthetic_end(struct synthetic *record)
{
    struct record_header *header = record->header;
    size_t size = header->used;
    free(record->nodes.at);
    record->nodes.at = NULL;
    pair_map_free(&record->node_numbers);
    pair_map_free(&record->functions);
    if (!record->process.was_killed) {
        header->state = RECORD_EXITED;
        header->used |= RECORD_CLOSED;
        header->checksum = record_checksum(header, size);
    }
    return size;
}

void synthetic_save(struct synthetic *record, const char *directory)
{
    char *path = string_format("%s/%s.%u" RECORD_SUFFIX, directory, record->header->host,
                               record->header->pid);
    write_file(path, record->header, synthetic_end(record));
    free(path);
    free(record->header);
}

void write_file(const char *path, const void *bytes, size_t size)
{
    remove(path); /* ext4 flushes a file that is truncated and written again */
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file))
        err(EXIT_FAILURE, "cannot write %s", path);
}
