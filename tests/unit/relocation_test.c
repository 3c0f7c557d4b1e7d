/* Plans a detour for every function of real libraries, and disassembles each thunk beside the
 * original. The disassembler prints absolute targets, so equal text means equal behaviour. */
#include "arch/detour.h"
#include "library_entries.h"
#include "unit.h"

#include <Zydis/Zydis.h>

/* A thunk names this address, and none is run here. */
const char detour_entry[1];

static const double least_movable_share = 0.95;

static ZydisDisassembledInstruction disassemble(uintptr_t *at)
{
    ZydisDisassembledInstruction instruction;
    assert_true(ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, *at, (void *)*at,
                                                   ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction)));
    *at += instruction.info.length;
    return instruction;
}

static uintptr_t target_of(const ZydisDisassembledInstruction *instruction)
{
    ZyanU64 target = 0;
    assert_true(ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&instruction->info, instruction->operands,
                                                      instruction->runtime_address, &target)));
    return target;
}

/* A call becomes a push of its return address, a jump, and that address. */
static void compare_call(const ZydisDisassembledInstruction *call, uintptr_t *moved)
{
    ZydisDisassembledInstruction push = disassemble(moved), jump = disassemble(moved);
    uintptr_t return_address = call->runtime_address + call->info.length;
    assert_int_equal(push.info.mnemonic, ZYDIS_MNEMONIC_PUSH);
    assert_int_equal(target_of(&push), *moved);
    assert_memory_equal((void *)*moved, &return_address, sizeof return_address);
    assert_int_equal(jump.info.mnemonic, ZYDIS_MNEMONIC_JMP);
    assert_string_equal(strrchr(jump.text, ' '), strrchr(call->text, ' '));
    *moved += sizeof return_address;
}

static void compare_thunk(const struct detour *detour, uint8_t *thunk)
{
    uintptr_t at = detour->entry, end = at + detour->moved_bytes;
    uintptr_t moved = detour_write_thunk(detour, thunk, NULL);
    assert_true(moved);
    while (at < end) {
        ZydisDisassembledInstruction original = disassemble(&at);
        if (original.info.mnemonic == ZYDIS_MNEMONIC_CALL) {
            assert_int_equal(at, end);
            compare_call(&original, &moved);
            continue;
        }
        ZydisDisassembledInstruction copy = disassemble(&moved);
        assert_int_equal(copy.info.mnemonic, original.info.mnemonic);
        if (original.info.raw.imm[0].is_relative)
            assert_int_equal(target_of(&copy), target_of(&original));
        else
            assert_string_equal(copy.text, original.text);
    }
    ZydisDisassembledInstruction back = disassemble(&moved);
    assert_int_equal(at, end);
    assert_int_equal(back.info.mnemonic, ZYDIS_MNEMONIC_JMP);
    assert_int_equal(target_of(&back), end);
    assert_true(moved <= (uintptr_t)thunk + DETOUR_THUNK_BYTES);
}

/* A flag for each byte of the text that a branch anywhere in the library leads to. The planner
 * can afford to look only near the entry. */
static bool *find_all_landings(const struct library *library)
{
    bool *landings = allocate(library->text.end - library->text.start, sizeof *landings);
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, true);
    list_each (function, library->functions)
        for (uintptr_t at = function->start; ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
                 &decoder, NULL, (void *)at, function->end - at, &decoded));) {
            at += decoded.length;
            uintptr_t target = at + decoded.raw.imm[0].value.u;
            if (decoded.raw.imm[0].is_relative && span_has(library->text, target))
                landings[target - library->text.start] = true;
        }
    return landings;
}

static bool overwrites_a_landing(const struct detour *detour, const bool *landings, uintptr_t text)
{
    enum { JUMP = 5, HOP = 2 };
    size_t written = detour->springboard ? HOP : JUMP;
    return memchr(landings + (detour->entry + 1 - text), true, written - 1) ||
           (detour->springboard && memchr(landings + (detour->springboard - text), true, JUMP));
}

static void move_every_entry(const char *soname)
{
    struct library library;
    size_t movable = 0, unsafe = 0;
    assert_null(detour_prepare());
    assert_true(library_load(&library, soname));
    uint8_t *thunk = must_exist(detour_allocate_near(library.whole, SMALL_PAGE));
    bool *landings = find_all_landings(&library);

    list_each (function, library.functions) {
        struct detour detour;
        if (detour_plan(library.text, function->start, function->end - function->start, &detour))
            continue;
        movable++;
        compare_thunk(&detour, thunk);
        if (overwrites_a_landing(&detour, landings, library.text.start)) {
            unsafe++;
            print_error("a branch lands in the jump for %s+%#zx\n", soname,
                        function->start - library.whole.start);
        }
    }
    double share = (double)movable / (double)library.functions.count;
    print_message("%s: %zu of %zu function entries can be moved (%.2f%%)\n", soname, movable,
                  library.functions.count, 100 * share);
    free(landings);
    free(library.functions.at);
    assert_int_equal(unsafe, 0);
    assert_true(movable > 500 && share >= least_movable_share);
}

static void every_entry_of_libc(void **state)
{
    (void)state;
    move_every_entry("libc.so.6");
}

static void every_entry_of_libm(void **state)
{
    (void)state;
    move_every_entry("libm.so.6");
}

static void every_entry_of_openblas(void **state)
{
    (void)state;
    setenv("OPENBLAS_NUM_THREADS", "1", true);
    move_every_entry("libopenblas.so.0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_entry_of_libc),
        UNIT_TEST(every_entry_of_libm),
        UNIT_TEST(every_entry_of_openblas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
