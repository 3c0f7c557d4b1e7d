/* A dry run against the CPU itself, and the patterns that it finds in real loops. */
#include "cpu/cpu.h"
#include "isa/dry_run.h"
#include "isa/instruction.h"
#include "lookahead/lookahead.h"
#include "unit.h"

#include <sys/mman.h>

enum { TRIALS = 3000, LENGTH = 12, PAGE = 4096, TABLE = 1 << 22, ITEMS = 256 };

/* %rax, %rcx, %rdx, %rsi, %r8 and %r9: their numbers, and their places in a context. */
enum { USED = 6 };
static const uint8_t numbers[USED] = { 0, 1, 2, 6, 8, 9 };
static const int places[USED] = { REG_RAX, REG_RCX, REG_RDX, REG_RSI, REG_R8, REG_R9 };

static uint8_t *put_pair(uint8_t *at, unsigned opcode, unsigned first, unsigned second,
                         bool is_wide)
{
    *at++ = (uint8_t)(0x40 | is_wide << 3 | first >> 3 << 2 | second >> 3);
    if (opcode > UINT8_MAX)
        *at++ = 0x0f;
    *at++ = (uint8_t)opcode;
    *at++ = (uint8_t)(0xc0 | (first & 7) << 3 | (second & 7));
    return at;
}

/* A condition always follows its own comparison, as in compiled code. */
static uint8_t *put_random_instruction(uint8_t *at)
{
    enum { CMP = 0x39, TEST = 0x85, CMOV = 0x140, SET = 0x190, PARITY = 5 };
    static const unsigned plain[] = { 0x01, 0x29, 0x21,  0x09,  0x31,  0x89, 0x88,
                                      0x00, 0x63, 0x1af, 0x1b6, 0x1be, 0x1bf };
    static const unsigned shifts[] = { 0, 1, 4, 5, 7 };
    unsigned a = numbers[random_below(USED)], b = numbers[random_below(USED)];
    unsigned condition = random_below(16);
    bool is_wide = random_below(2);
    condition = condition / 2 == PARITY ? 0 : condition;
    switch (random_below(7)) {
    case 0:
        at = put_pair(at, 0xc1, shifts[random_below(COUNT_OF(shifts))], b, is_wide);
        *at++ = (uint8_t)random_below(64);
        return at;
    case 1: /* add, or, and, sub or xor with a constant */
        at = put_pair(at, 0x83, (unsigned[]){ 0, 1, 4, 5, 6 }[random_below(5)], b, is_wide);
        *at++ = (uint8_t)random_below(256);
        return at;
    case 2: /* not, neg or mul */
        return put_pair(at, 0xf7, 2 + random_below(3), b, is_wide);
    case 3:
        at = put_pair(at, random_below(2) ? CMP : TEST, a, numbers[random_below(USED)], is_wide);
        return random_below(2) ? put_pair(at, CMOV + condition, a, b, is_wide)
                               : put_pair(at, SET + condition, 0, b, false);
    default:
        return put_pair(at, plain[random_below(COUNT_OF(plain))], a, b, is_wide);
    }
}

/* Loads or stores each register at its place after %rdi. */
static uint8_t *put_transfers(uint8_t *at, unsigned opcode)
{
    for (unsigned i = 0; i < USED; i++) {
        at = put_pair(at, opcode, numbers[i], 7, true);
        at[-1] ^= 0x80;
        *at++ = (uint8_t)(8 * i);
    }
    return at;
}

/* Only the dry run comes to the stores, whose addresses show what it takes the registers to be. */
static void it_computes_what_the_cpu_does(void **state)
{
    uint8_t *page =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    static struct dry_run run;
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t values[USED];
        uint8_t *start = put_transfers(page, 0x8b), *end = start;
        ucontext_t context = { .uc_mcontext.gregs[REG_RIP] = (greg_t)start };
        for (int i = 0; i < USED; i++) {
            values[i] = (uint64_t)random_below(UINT32_MAX) << random_below(40) ^ -random_below(2);
            context.uc_mcontext.gregs[places[i]] = (greg_t)values[i];
        }
        for (int i = 0; i < LENGTH; i++)
            end = put_random_instruction(end);
        *put_transfers(end, 0x89) = 0xc3;
        ((void (*)(uint64_t *))(uintptr_t)page)(values);
        for (int i = 0; i < USED; i++) {
            end = put_pair(end, 0x88, 0, numbers[i], false);
            end[-1] ^= 0xc0;
        }
        *end = 0xcc;
        dry_run(&context, &run);
        assert_int_equal(run.access_count, USED);
        for (int i = 0; i < USED; i++)
            assert_int_equal(run.accesses[i].address, values[i]);
    }
    munmap(page, PAGE);
}

static int32_t table[TABLE], indices[ITEMS];
static volatile long sink;

#define LOOP __attribute__((noinline, optimize("O1"))) static void

LOOP step_through(const int32_t *data, long step)
{
    for (long i = 0; i < ITEMS; i++)
        sink = data[i * step];
}

LOOP gather(const int32_t *data, const int32_t *index)
{
    for (long i = 0; i < ITEMS; i++)
        sink = data[index[i]];
}

LOOP keep_odd(const int32_t *data, int32_t *kept)
{
    for (long i = 0; i < ITEMS; i++)
        if (data[i] & 1)
            *(volatile int32_t *)kept++ = data[i];
}

LOOP keep_larger(const double *data, int32_t *kept)
{
    for (int i = 0; i < ITEMS; i++)
        if (data[i] > data[ITEMS])
            *(volatile int32_t *)kept++ = i;
}

/* It never runs, so the CPU need not have AVX-512. The second argument is the step in pairs of
 * bytes, and the lanes' numbers are at the first. */
void gather_column(void);
__asm__(".pushsection .text\n"
        "gather_column: vmovdqu64 (%rdi), %zmm17\n"
        "   vpbroadcastq %rsi, %zmm1\n"
        "   vpbroadcastq %rdi, %zmm2\n"
        "1: vpmullq %zmm1, %zmm17, %zmm3\n"
        "   vpsllq $1, %zmm3, %zmm3\n"
        "   vpaddq %zmm2, %zmm3, %zmm3\n"
        "   kxnorw %k0, %k0, %k1\n"
        "   vgatherqpd (,%zmm3), %zmm0{%k1}\n"
        "   vpaddq 64(%rdi){1to8}, %zmm17, %zmm17\n"
        "   jmp 1b\n"
        ".popsection");

struct sighting {
    struct record_look look;
    uintptr_t address;
};

static struct sighting look_at(uintptr_t function, const void *first, uintptr_t second)
{
    static uint64_t stack[64];
    ucontext_t context = { .uc_mcontext.gregs = { [REG_RIP] = (greg_t)function,
                                                  [REG_RSP] = (greg_t)&stack[32],
                                                  [REG_RDI] = (greg_t)first,
                                                  [REG_RSI] = (greg_t)second } };
    struct sighting seen = { 0 };
    seen.look = lookahead_take(&context, &(int){ 0 }, 0, &seen.address);
    return seen;
}

static void steps_are_told_from_streams(void **state)
{
    (void)state;
    struct sighting stream = look_at((uintptr_t)step_through, table, 1);
    assert_int_equal(stream.look.pattern, PATTERN_STREAM);
    assert_int_equal(stream.look.step, 4);
    assert_int_equal(stream.look.stored_address, (uintptr_t)&sink);
    struct sighting column = look_at((uintptr_t)step_through, table, 1000);
    assert_int_equal(column.look.pattern, PATTERN_STRIDE);
    assert_int_equal(column.look.step, 4000);
    assert_int_equal(column.look.used_bytes, 4);
    assert_in_range(column.address, (uintptr_t)table, (uintptr_t)(table + TABLE));
    assert_int_equal(look_at((uintptr_t)step_through, table, 0).look.pattern, PATTERN_STILL);
}

static void the_same_code_scatters_or_not_by_its_indices(void **state)
{
    (void)state;
    for (int i = 0; i < ITEMS; i++)
        indices[i] = i;
    assert_int_equal(look_at((uintptr_t)gather, table, (uintptr_t)indices).look.pattern,
                     PATTERN_STREAM);
    for (int i = 0; i < ITEMS; i++)
        indices[i] = (int32_t)random_below(TABLE);
    struct record_look look = look_at((uintptr_t)gather, table, (uintptr_t)indices).look;
    assert_int_equal(look.pattern, PATTERN_SCATTER);
    assert_in_range(look.step, sizeof table / 20, sizeof table);
}

static void only_a_branch_with_no_cycle_surprises(void **state)
{
    (void)state;
    for (int period = 1; period <= 8; period++) {
        for (int i = 0; i < ITEMS; i++)
            indices[i] = i % period == 0;
        assert_int_equal(look_at((uintptr_t)keep_odd, indices, (uintptr_t)table).look.surprises, 0);
    }
    for (int i = 0; i < ITEMS; i++)
        indices[i] = (int32_t)random_below(2);
    assert_true(look_at((uintptr_t)keep_odd, indices, (uintptr_t)table).look.surprises > 15);
    assert_int_equal(table[0], 0);
}

static void floats_are_compared_with_their_signs(void **state)
{
    static double data[ITEMS + 1];
    (void)state;
    for (int trial = 0; trial < 3; trial++) {
        for (int i = 0; i < ITEMS; i++)
            data[i] = random_between(-2, -1);
        data[ITEMS] = (double[]){ -3, 1.5, -1.5 }[trial];
        struct record_look look = look_at((uintptr_t)keep_larger, data, (uintptr_t)table).look;
        assert_int_equal(look.surprises > 10, trial == 2);
        assert_int_equal(look.stored_address == 0, trial == 1);
    }
}

static void a_gathers_addresses_are_worked_out_in_its_lanes(void **state)
{
    static const uint64_t lanes[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8 };
    (void)state;
    struct record_look look = look_at((uintptr_t)gather_column, lanes, 2000).look;
    assert_int_equal(look.pattern, PATTERN_STRIDE);
    assert_int_equal(look.step, 4000);
    assert_int_equal(look.used_bytes, 8);
}

static void any_bytes_and_any_registers_are_safe(void **state)
{
    static uint8_t code[256];
    (void)state;
    assert_int_equal(look_at(PAGE, NULL, 0).look.pattern, PATTERN_UNSEEN);
    assert_int_equal(look_at((uintptr_t)gather, table, PAGE).look.pattern, PATTERN_STREAM);
    for (int trial = 0; trial < TRIALS; trial++) {
        for (size_t i = 0; i < sizeof code; i++)
            code[i] = (uint8_t)random_below(256);
        assert_true(look_at((uintptr_t)code, indices, random_below(UINT32_MAX)).look.pattern <
                    ACCESS_PATTERNS);
    }
}

/* The first page is in use. A load of the second comes after a branch on what a division gave. */
static void no_page_is_read_that_the_thread_might_not_read(void **state)
{
    static const uint8_t code[] = {
        0x8b, 0x07,             /* mov (%rdi), %eax */
        0xf2, 0x0f, 0x5e, 0xc1, /* divsd %xmm1, %xmm0 */
        0x66, 0x0f, 0x2f, 0xc1, /* comisd %xmm1, %xmm0 */
        0x72, 0x02,             /* jb over the next */
        0x8b, 0x06,             /* mov (%rsi), %eax */
        0xcc,
    };
    uint8_t *pages = mmap(NULL, 2UL * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unsigned char is_present[2];
    (void)state;
    look_at((uintptr_t)code, pages + PAGE - 4, (uintptr_t)pages + PAGE);
    assert_int_equal(mincore(pages, 2UL * PAGE, is_present), 0);
    assert_true(is_present[0] & 1);
    assert_false(is_present[1] & 1);
    munmap(pages, 2UL * PAGE);
}

static void large_code_gets_fewer_looks(void **state)
{
    enum { SAMPLES = 1000, NOP = 0x90 };
    static uint8_t code[DRY_RUN_SITES] = { 0x88, 0x07 }; /* mov %al, (%rdi) */
    ucontext_t context = { .uc_mcontext.gregs = { [REG_RIP] = (greg_t)code, [REG_RDI] = PAGE } };
    int credit = 0, looks = 0;
    (void)state;
    memset(code + 2, NOP, sizeof code - 2);
    for (int i = 0; i < SAMPLES; i++)
        looks += lookahead_take(&context, &credit, 0, &(uintptr_t){ 0 }).stored_address == PAGE;
    assert_in_range(looks, SAMPLES / 10, SAMPLES / 4);
}

static volatile sig_atomic_t has_met_denormal;

static void note_flag(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    has_met_denormal = cpu_context_has_met_denormal(context);
}

static void a_signal_sees_the_denormal_flag(void **state)
{
    volatile double tiny = 1e-310;
    (void)state;
    sigaction(SIGUSR1, &(struct sigaction){ .sa_sigaction = note_flag, .sa_flags = SA_SIGINFO },
              NULL);
    raise(SIGUSR1);
    assert_false(has_met_denormal);
    tiny *= 0.5;
    raise(SIGUSR1);
    assert_true(has_met_denormal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(it_computes_what_the_cpu_does),
        UNIT_TEST(steps_are_told_from_streams),
        UNIT_TEST(the_same_code_scatters_or_not_by_its_indices),
        UNIT_TEST(only_a_branch_with_no_cycle_surprises),
        UNIT_TEST(floats_are_compared_with_their_signs),
        UNIT_TEST(a_gathers_addresses_are_worked_out_in_its_lanes),
        UNIT_TEST(any_bytes_and_any_registers_are_safe),
        UNIT_TEST(no_page_is_read_that_the_thread_might_not_read),
        UNIT_TEST(large_code_gets_fewer_looks),
        UNIT_TEST(a_signal_sees_the_denormal_flag),
    };
    return instruction_load_decoder() ? 1 : cmocka_run_group_tests(tests, NULL, NULL);
}
