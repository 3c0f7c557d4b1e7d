/* Plans a detour for every function of real libraries, and disassembles each thunk beside the
 * original. The disassembler prints absolute targets, so equal text means equal behaviour.
 * No branch, jump table, pointer or landing pad anywhere in the file may lead into a patch. */
#include "isa/detour.h"
#include "isa/near_memory.h"
#include "library_entries.h"
#include "unit.h"

#include <Zydis/Zydis.h>
#include <glob.h>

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
    struct origin origins[2 * DETOUR_THUNK_ORIGINS];
    struct moved_code code = { .code.start = (uintptr_t)thunk, .origins = origins };
    uintptr_t moved = detour_write_thunk(detour, thunk, NULL, &code);
    assert_true(moved);
    assert_in_range(code.origin_count, 1, DETOUR_THUNK_ORIGINS);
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

static bool overwrites_a_landing(const struct detour *detour, const struct bitmap *landings)
{
    enum { JUMP = 5, HOP = 2 };
    uintptr_t entry = detour->entry, board = detour->springboard;
    return bitmap_has_any(landings, entry + 1, entry + (board ? HOP : JUMP)) ||
           (board && bitmap_has_any(landings, board, board + JUMP));
}

/* The planner gets only the near view that BLAS routines have by default. With the whole view it
 * knows more ways in, never fewer. */
static void move_every_entry(struct library *library, const char *path)
{
    struct detour_survey survey;
    size_t functions = 0, movable = 0, unsafe = 0;
    assert_null(instruction_load_decoder());
    assert_true(library_open(library, path));
    assert_true(detour_survey_begin(&survey, &library->image, false));
    uint8_t *thunk = must_exist(near_memory_map(module_extent(&library->image), SMALL_PAGE));

    list_each (function, library->functions) {
        struct detour detour;
        if (!bitmap_has(&library->callable, function->start))
            continue;
        functions++;
        if (detour_plan(&survey, function->start, function->end - function->start, &detour))
            continue;
        movable++;
        compare_thunk(&detour, thunk);
        if (overwrites_a_landing(&detour, &library->landings)) {
            unsafe++;
            print_error("something leads into the jump for %s+%#zx\n", path,
                        function->start - library->image.bias);
        }
    }
    double share = (double)movable / (double)functions;
    const size_t *by = library->landings_by;
    print_message("%s: %zu of %zu entries can be moved (%.2f%%), past %zu branches, %zu table "
                  "entries, %zu pointers and %zu landing pads\n",
                  path, movable, functions, 100 * share, by[BY_BRANCH], by[BY_TABLE],
                  by[BY_POINTER], by[BY_EXCEPTION]);
    detour_survey_end(&survey);
    library_close(library);
    assert_int_equal(unsafe, 0);
    assert_true(movable > 500 && share >= least_movable_share);
}

/* Checks the first file that matches. It must have ways of the given kind, or finding none in a
 * patch would prove nothing. */
static void check_file(const char *pattern, enum way expected)
{
    struct library library;
    glob_t found;
    if (glob(pattern, GLOB_BRACE, NULL, &found))
        fail_msg("there is no %s; run scripts/install-packages test", pattern);
    move_every_entry(&library, found.gl_pathv[0]);
    globfree(&found);
    assert_true(library.landings_by[expected] > 100);
}

#define LIBRARY_DIRECTORY "{/usr/lib/x86_64-linux-gnu,/usr/lib64}/"
#define EVERY_ENTRY_OF(name, pattern, expected)     \
    static void every_entry_of_##name(void **state) \
    {                                               \
        (void)state;                                \
        check_file(pattern, expected);              \
    }

EVERY_ENTRY_OF(libc, LIBRARY_DIRECTORY "libc.so.6", BY_TABLE)
EVERY_ENTRY_OF(libm, LIBRARY_DIRECTORY "libm.so.6", BY_BRANCH)
EVERY_ENTRY_OF(openblas, LIBRARY_DIRECTORY "libopenblas.so.0", BY_BRANCH)
EVERY_ENTRY_OF(libstdcxx, LIBRARY_DIRECTORY "libstdc++.so.6", BY_EXCEPTION)
EVERY_ENTRY_OF(python, "/usr/bin/python3", BY_TABLE)
EVERY_ENTRY_OF(llvm, LIBRARY_DIRECTORY "libLLVM*.so*", BY_TABLE)

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_entry_of_libc),     UNIT_TEST(every_entry_of_libm),
        UNIT_TEST(every_entry_of_openblas), UNIT_TEST(every_entry_of_libstdcxx),
        UNIT_TEST(every_entry_of_python),   UNIT_TEST(every_entry_of_llvm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
