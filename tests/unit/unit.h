/* What every unit test shares: cmocka, seeded random numbers, and reports of synthetic records. */
#ifndef TACHO_TESTS_UNIT_H
#define TACHO_TESTS_UNIT_H

#include "report/build.h"
#include "synthetic.h"
#include "util/strings.h"

#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* It runs in an empty directory of its own, with the seed in TACHO_TEST_SEED or a fixed one. */
#define UNIT_TEST(function) cmocka_unit_test_setup_teardown(function, unit_enter, unit_leave)

/* To within a share of the wanted value. NAN is near nothing. */
#define assert_near(value, wanted, share) \
    unit_check_near(value, wanted, share, #value, __FILE__, __LINE__)

#define assert_contains(text, part) unit_check_contains(text, part, __FILE__, __LINE__)

int unit_enter(void **state);
int unit_leave(void **state);
void unit_check_near(double value, double wanted, double share, const char *expression,
                     const char *file, int line);
void unit_check_contains(const char *text, const char *part, const char *file, int line);

uint32_t random_below(uint32_t limit);
double random_between(double low, double high);

/* Of the records in the current directory. */
enum build_result try_report(struct report *report, struct build_options options);
struct report report_of_window(double start_s, double end_s);
struct report whole_report(void);

/* Saves the record in the current directory, and gives the whole report. */
struct report save_and_report(struct synthetic *record);

/* The first message with this code, or NULL. */
const char *finding_of(finding_list findings, const char *code);

/* The cell under a key, in the first line that begins with the text after its newline. No cell
 * before it may hold a comma. The caller frees it. */
char *csv_cell(const char *csv, const char *line, const char *key);

/* The caller frees it. */
char *rendered(const struct report *report, const char *format_name);

#endif
