/* The bundle's Zydis is found through a run path. Ours is /nowhere:.:$ORIGIN/../install. */
#include "loader/private_library.h"
#include "unit.h"

#include <unistd.h>

static const char *const names[] = { "doubled", NULL };

static void a_library_is_found_from_the_origin(void **state)
{
    (void)state;
    int (*doubled)(int) = NULL;
    assert_true(private_library_load("libdoubler.so", "/nowhere", names, &doubled));
    assert_int_equal(doubled(21), 42);
}

static void the_current_directory_is_never_searched(void **state)
{
    (void)state;
    int (*doubled)(int) = NULL;
    char *own = realpath("/proc/self/exe", NULL), *here = realpath(".", NULL);
    char *library = string_format("%.*s/libdoubler.so", (int)(strrchr(own, '/') - own), own);

    assert_int_equal(symlink(library, "libnearby.so"), 0);
    assert_false(private_library_load("libnearby.so", "/nowhere", names, &doubled));
    assert_true(private_library_load("libnearby.so", here, names, &doubled));
    free(library);
    free(here);
    free(own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_library_is_found_from_the_origin),
        UNIT_TEST(the_current_directory_is_never_searched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
