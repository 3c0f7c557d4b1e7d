/* The signs of hazards must be found wherever they lie, and their look-alikes must not. */
#include "isa/hazards.h"
#include "unit.h"

#include <sys/mman.h>

enum { BYTES = 3 * SMALL_PAGE, PLACES = 200, NOP = 0x90 };

#define SIGN(hazard, bytes)              \
    {                                    \
        hazard, bytes, sizeof(bytes) - 1 \
    }

static const struct {
    unsigned hazard;
    const char *bytes;
    size_t length;
} signs[] = {
    SIGN(HAZARD_THREAD_POINTER, "\xf3\x48\x0f\xae\xd7"),                   /* wrfsbase %rdi */
    SIGN(HAZARD_THREAD_POINTER, "\xf3\x0f\xae\xd0"),                       /* wrfsbase %eax */
    SIGN(0, "\xf3\x48\x0f\xae\xc0"),                                       /* rdfsbase */
    SIGN(0, "\x0f\xae\x54\x24\xfc"),                                       /* ldmxcsr */
    SIGN(HAZARD_THREAD_POINTER, "\xb8\x9e\0\0\0\xbf\x02\x10\0\0\x0f\x05"), /* ARCH_SET_FS */
    SIGN(0, "\xb8\x9e\0\0\0\xbf\x23\x10\0\0\x0f\x05"),             /* asking for leave to use AMX */
    SIGN(HAZARD_PROTECTION, "\xb8\x0a\0\0\0\x48\x89\xdf\x0f\x05"), /* mprotect */
    SIGN(HAZARD_PROTECTION, "\xb8\x49\x01\0\0\x0f\x05"),           /* pkey_mprotect */
    SIGN(0, "\xb8\x0a\0\0\0\xc3\x0f\x05"),                         /* return 10 */
    SIGN(0, "\xb8\x0a\0\0\0\xb9\x0f\x05\0\0"), /* a number with the bytes of a system call */
    SIGN(HAZARD_RESTART, "\x0f\xb9\x3d\x53\x30\x05\x53"),
};

static uint8_t *map_nops(void)
{
    uint8_t *code = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(code, MAP_FAILED);
    return memset(code, NOP, BYTES);
}

static unsigned hazards_of(const uint8_t *code)
{
    return hazards_in((struct span){ (uintptr_t)code, (uintptr_t)code + BYTES });
}

static void each_sign_is_judged_alike_at_any_place(void **state)
{
    uint8_t *code = map_nops();
    (void)state;
    for (size_t sign = 0; sign < COUNT_OF(signs); sign++)
        for (int i = 0; i < PLACES; i++) {
            uint8_t *at = code + 2 + random_below(BYTES - 32);
            memcpy(at, signs[sign].bytes, signs[sign].length);
            assert_int_equal(hazards_of(code), signs[sign].hazard);
            memset(at, NOP, signs[sign].length);
        }
}

static void the_search_steps_over_an_unreadable_page(void **state)
{
    uint8_t *code = map_nops();
    (void)state;
    memcpy(code + BYTES - 100, signs[0].bytes, signs[0].length);
    assert_int_equal(mprotect(code + SMALL_PAGE, SMALL_PAGE, PROT_NONE), 0);
    assert_int_equal(hazards_of(code), signs[0].hazard);
}

static void a_descriptor_gives_its_sequence_away(void **state)
{
    static _Alignas(32) uint64_t descriptor[4];
    static uint8_t lea[7] = { 0x48, 0x8d, 0x05 };
    struct span code = { (uintptr_t)lea, (uintptr_t)lea + sizeof lea };
    struct instruction instruction;
    (void)state;
    memcpy(lea + 3, &(int32_t){ (int32_t)((uintptr_t)descriptor - code.end) }, sizeof(int32_t));
    assert_true(instruction_decode(code.start, code.end, &instruction));
    assert_false(hazard_names_sequence(&instruction, code));
    memcpy(descriptor, (uint64_t[]){ 0, code.start, 5, code.end }, sizeof descriptor);
    assert_true(hazard_names_sequence(&instruction, code));
    descriptor[2] = code.end; /* as in a table of functions */
    assert_false(hazard_names_sequence(&instruction, code));
}

static int load_decoder(void **state)
{
    (void)state;
    return instruction_load_decoder() ? -1 : 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(each_sign_is_judged_alike_at_any_place),
        UNIT_TEST(the_search_steps_over_an_unreadable_page),
        UNIT_TEST(a_descriptor_gives_its_sequence_away),
    };
    return cmocka_run_group_tests(tests, load_decoder, NULL);
}
