#include "shared/environment.h"
#include "unit.h"

#include <ctype.h>

enum { ROUNDS = 5000, UNTOUCHED = 77 };

static void random_text(char *text, size_t room, const char *alphabet)
{
    size_t length = random_below((uint32_t)room);
    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[random_below((uint32_t)strlen(alphabet))];
    text[length] = '\0';
}

static void every_interval_in_range_reads_back(void **state)
{
    static const char *const units[] = { "", "ms", " MS ", "\n" };
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t wanted = (uint32_t)(1000 * pow(60000, random_between(0, 1))), got = 0;
        char text[64];
        snprintf(text, sizeof text, "%*s%u.%03u%s", (int)random_below(3), "", wanted / 1000,
                 wanted % 1000, units[random_below(COUNT_OF(units))]);
        assert_true(parse_interval(text, &got));
        assert_int_equal(got, wanted);
    }
}

static void bad_intervals_are_refused(void **state)
{
    static const char *const bad[] = {
        "",    " ",    "-1",  "0.5", "0.0001",    "60001",      "60000.001",
        "1e3", "0x10", "10s", "1,5", "ten",       "4294967297", "18446744073709551617",
        "1 0", "1..0", "nan", "inf", "10 ms more"
    };
    uint32_t got = UNTOUCHED;
    (void)state;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        if (parse_interval(bad[i], &got) || got != UNTOUCHED)
            fail_msg("\"%s\" was taken as an interval", bad[i]);
    assert_true(parse_interval("0", &got));
    assert_int_equal(got, 0);
}

static void an_accepted_interval_is_what_strtod_reads(void **state)
{
    int accepted = 0;
    (void)state;
    for (int round = 0; round < 10 * ROUNDS; round++) {
        char text[12];
        uint32_t got = UNTOUCHED;
        random_text(text, sizeof text, "00123456789. ms-\xff");
        if (!parse_interval(text, &got)) {
            assert_int_equal(got, UNTOUCHED);
            continue;
        }
        accepted++;
        assert_true(fabs(got - 1000 * strtod(text, NULL)) < 1);
        assert_true(!got || (got >= 1000 && got <= 60000000));
    }
    assert_true(accepted > ROUNDS / 2);
}

static void a_list_splits_as_strtok_splits_it(void **state)
{
    const char *cursor = NULL, *item;
    (void)state;
    assert_int_equal(list_next(&cursor, &item), 0);
    for (int round = 0; round < ROUNDS; round++) {
        char text[32], copy[sizeof text] = "", *rest;
        random_text(text, sizeof text, "ab*:_\xc3,, \t\n");
        snprintf(copy, sizeof copy, "%s", text);
        cursor = text;
        for (char *word = strtok_r(copy, ", \t\n", &rest); word;
             word = strtok_r(NULL, ", \t\n", &rest)) {
            assert_int_equal(list_next(&cursor, &item), strlen(word));
            assert_ptr_equal(item, text + (word - copy));
        }
        assert_int_equal(list_next(&cursor, &item), 0);
    }
}

static void words_ignore_case_and_spaces(void **state)
{
    enum flops_mode mode = FLOPS_MODES;
    (void)state;
    assert_false(parse_flops_mode("count", &mode) || parse_flops_mode("codes", &mode) ||
                 parse_flops_mode("", &mode));
    assert_int_equal(mode, FLOPS_MODES);
    for (int round = 0; round < ROUNDS; round++) {
        enum flops_mode wanted = random_below(FLOPS_MODES);
        char text[32];
        snprintf(text, sizeof text, " %s\t", flops_mode_names[wanted]);
        for (char *letter = text; *letter; letter++)
            *letter = (char)(random_below(2) ? toupper(*letter) : *letter);
        assert_true(parse_flops_mode(text, &mode));
        assert_int_equal(mode, wanted);
    }
    assert_true(parse_switch("1") && parse_switch("yes") && parse_switch("On"));
    assert_false(parse_switch(NULL) || parse_switch(" ") || parse_switch("0") ||
                 parse_switch("No") || parse_switch("FALSE") || parse_switch(" off "));
}

static void a_record_mode_keeps_the_owner_in_and_nothing_executable(void **state)
{
    (void)state;
    for (unsigned asked = 0; asked <= 07777; asked++) {
        char text[8];
        unsigned mode = UNTOUCHED;
        bool is_valid = asked >= 0600 && asked <= 0777;
        snprintf(text, sizeof text, "%04o", asked);
        assert_int_equal(parse_record_mode(text, &mode), is_valid);
        assert_int_equal(mode, is_valid ? asked & ~0111U : UNTOUCHED);
    }
}

static void a_variable_is_found_by_its_whole_name(void **state)
{
    char longer[] = "AB=1", exact[] = "A=x=y", empty[] = "E=", bare[] = "B";
    char *environment[] = { longer, bare, exact, empty, NULL };
    (void)state;
    assert_string_equal(environment_get(environment, "A"), "x=y");
    assert_null(environment_get(environment, "E"));
    assert_null(environment_get(environment, "B"));
    assert_null(environment_get(NULL, "A"));
}

static void normalising_an_event_changes_only_case_and_only_once(void **state)
{
    char known[] = "PERF::task-clock:U:C=1";
    (void)state;
    normalise_event_name(known);
    assert_string_equal(known, "perf::TASK-CLOCK:u:c=1");
    for (int round = 0; round < ROUNDS; round++) {
        char text[24] = "", once[sizeof text], twice[sizeof text];
        random_text(text, sizeof text, "aRr1fxX_=:::");
        normalise_event_name(memcpy(once, text, sizeof text));
        normalise_event_name(memcpy(twice, once, sizeof text));
        assert_int_equal(strcasecmp(once, text), 0);
        assert_string_equal(twice, once);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_interval_in_range_reads_back),
        UNIT_TEST(bad_intervals_are_refused),
        UNIT_TEST(an_accepted_interval_is_what_strtod_reads),
        UNIT_TEST(a_list_splits_as_strtok_splits_it),
        UNIT_TEST(words_ignore_case_and_spaces),
        UNIT_TEST(a_record_mode_keeps_the_owner_in_and_nothing_executable),
        UNIT_TEST(a_variable_is_found_by_its_whole_name),
        UNIT_TEST(normalising_an_event_changes_only_case_and_only_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
