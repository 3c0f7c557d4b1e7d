/* The table of findings and docs/findings.md must list the same codes at the same levels. */
#include "findings/codes.h"
#include "unit.h"

enum { MAX_ROWS = 256 };

static const char *const level_names[] = { "verdict", "warning", "note" };

static struct documented {
    char code[64], levels[64];
} rows[MAX_ROWS];
static size_t row_count;

/* The tables under a heading that begins with "Verdicts" have no column of levels. */
static int read_manual(void **state)
{
    char line[2048], heading[64] = "";
    FILE *manual = fopen(SOURCE_DIRECTORY "/docs/findings.md", "r");
    (void)state;
    if (!manual)
        return -1;
    while (fgets(line, sizeof line, manual) && row_count < MAX_ROWS) {
        struct documented *row = &rows[row_count];
        if (sscanf(line, "## %63s", heading) == 1 || !heading[0] ||
            sscanf(line, "| `%63[a-z-]` | %63[^|]", row->code, row->levels) != 2)
            continue;
        if (!strcmp(heading, "Verdicts"))
            snprintf(row->levels, sizeof row->levels, "verdict");
        row_count++;
    }
    return fclose(manual);
}

static bool describes(const struct documented *row, const struct finding *kind)
{
    return !strcmp(row->code, kind->code) && strstr(row->levels, level_names[kind->level]);
}

static void every_kind_is_documented(void **state)
{
    (void)state;
    for (size_t kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        bool found = false;
        for (size_t row = 0; row < row_count; row++)
            found |= describes(&rows[row], &finding_kinds[kind]);
        if (!found)
            fail_msg("%s is not documented at its level", finding_kinds[kind].code);
    }
}

static void every_documented_level_exists(void **state)
{
    (void)state;
    for (const struct documented *row = rows; row < rows + row_count; row++) {
        size_t levels = 0, kinds = 0;
        for (size_t level = 0; level < COUNT_OF(level_names); level++)
            levels += strstr(row->levels, level_names[level]) != NULL;
        for (size_t kind = 0; kind < FINDING_KIND_COUNT; kind++)
            kinds += describes(row, &finding_kinds[kind]);
        if (!levels || kinds != levels)
            fail_msg("%s is documented as: %s", row->code, row->levels);
    }
}

static void a_cause_replaces_its_symptom_in_either_order(void **state)
{
    static const enum finding_kind kinds[] = { FINDING_IMBALANCE, FINDING_MOSTLY_SPINNING };
    (void)state;
    for (size_t first = 0; first < 2; first++) {
        finding_list findings = { 0 };
        findings_add(&findings, kinds[first], "first");
        findings_add(&findings, FINDING_STEAL, "other");
        assert_int_equal(findings.count, 2);
        findings_add(&findings, kinds[!first], "second");
        assert_int_equal(findings.count, 2);
        assert_true(findings_have(findings, FINDING_IMBALANCE));
        assert_true(findings_have(findings, FINDING_STEAL));
        findings_free(&findings);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_kind_is_documented),
        UNIT_TEST(every_documented_level_exists),
        UNIT_TEST(a_cause_replaces_its_symptom_in_either_order),
    };
    return cmocka_run_group_tests(tests, read_manual, NULL);
}
