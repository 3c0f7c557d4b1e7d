/* A table that has no room for all of its rows keeps those that matter most. */
#include "render/terminal/sections.h"
#include "unit.h"

static void the_longest_phase_is_shown_after_many_equal_ones(void **state)
{
    struct report report = { 0 };
    char *text = NULL;
    size_t size;
    (void)state;
    for (int i = 0; i < 7; i++)
        *list_add(&report.phases) =
            (struct phase_report){ .kind = PHASE_COMPUTE, .row.wall_s = i < 6 ? 1 : 60 };
    FILE *out = must_exist(open_memstream(&text, &size));
    table_of_phases(&report, &(struct render_options){ 0 }, out);
    fclose(out);
    assert_contains(text, "\ncompute 4 ");
    assert_null(strstr(text, "\ncompute 5 "));
    assert_contains(text, "\ncompute 7 ");
    assert_contains(text, "\n2 more compute phases ");
    free(text);
    report_free(&report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_longest_phase_is_shown_after_many_equal_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
