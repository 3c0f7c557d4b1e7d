/* Reads a real CPython, which it loads as a library, and memory that only pretends to be one.
 * PYTHON names another than the system's. */
#include "python/cpython.h"
#include "python/line_table.h"
#include "python/places.h"
#include "python/weave.h"
#include "read/inputs.h"
#include "store/store.h"
#include "unit.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>

static int (*run_text)(const char *text);

static void load_python(void)
{
    static const char command[] =
        "\"${PYTHON:-/usr/bin/python3}\" -c 'from sysconfig import get_config_var as v; "
        "print(v(\"base\"), v(\"LIBDIR\") + \"/libpython\" + v(\"LDVERSION\") + \".so.1.0\")'";
    char home[PATH_MAX], path[PATH_MAX];
    if (run_text)
        return;
    FILE *answer = popen(command, "r"); /* NOLINT(cert-env33-c): the shell expands the variable */
    assert_int_equal(fscanf(answer, "%4095s %4095s", home, path), 2);
    pclose(answer);
    setenv("PYTHONHOME", home, true);
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL), (*initialise)(int);
    assert_non_null(library);
    *(void **)&initialise = dlsym(library, "Py_InitializeEx");
    *(void **)&run_text = dlsym(library, "PyRun_SimpleString");
    initialise(false);
    cpython_notice(library);
    assert_non_null(cpython.layout);
}

static void open_record(void)
{
    assert_int_equal(
        store_open(".", 0600, &(struct record_header){ .host = "node", .start_unix_ns = 1 }), 0);
    python_places_after_fork();
}

static int decode(uintptr_t table, size_t bytes, int64_t offset)
{
    struct python_reader reader;
    python_reader_begin(&reader, ACCESS_TRUSTED);
    return line_table_find(&reader, cpython.minor, (struct span){ table, table + bytes }, offset);
}

static void every_line_of_a_large_module_is_the_one_that_python_gives(void **state)
{
    (void)state;
    load_python();
    char *text = string_format(
        "import argparse, ctypes, dis, sys\n"
        "decode = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t, "
        "ctypes.c_int64)(%#lx)\n"
        "far = 'def far():\\n x = (1,' + '\\n' * 5000 + 'y' + ', y' * 300 + ')\\n'\n"
        "codes, checked = [compile(far + open(argparse.__file__).read(), 'a', 'exec')], 0\n"
        "for code in codes:\n"
        "    codes += [inner for inner in code.co_consts if hasattr(inner, 'co_code')]\n"
        "    table = code.co_lnotab if sys.version_info < (3, 10) else code.co_linetable\n"
        "    starts = list(dis.findlinestarts(code)) + [(len(code.co_code), None)]\n"
        "    for (start, line), (end, _) in zip(starts, starts[1:]):\n"
        "        for at in (start, end - 2) if line is not None else ():\n"
        "            assert code.co_firstlineno + decode(table, len(table), at) == line, code\n"
        "            checked += 1\n"
        "assert checked > 2000\n",
        (unsigned long)(uintptr_t)decode);
    assert_int_equal(run_text(text), 0);
    free(text);
}

enum { MOST_WALKS = 20000 };

static struct python_thread thread;
static struct {
    uint64_t innermost, outermost;
} walks[MOST_WALKS];
static volatile sig_atomic_t walk_count;

/* NOLINTBEGIN(bugprone-signal-handler): the weave is under test, and the timer a system call */

/* Under one native frame, which is all that a cut walk would have. */
static unsigned weave_into(struct stack_frame frames[PYTHON_FRAMES + 1])
{
    struct weave weave = { frames, .count = 1, .is_cut = true };
    frames[0] = (struct stack_frame){ 1, .sp = 1, .kind = FRAME_CODE };
    return python_weave(&weave, &thread, true) ? weave.count : 0;
}

static void on_alarm(int number)
{
    struct stack_frame frames[PYTHON_FRAMES + 1];
    (void)number;
    if (walk_count == MOST_WALKS)
        return;
    thread.is_main = walk_count % 2;
    for (unsigned i = weave_into(frames); i--;)
        if (frames[i].kind == FRAME_PYTHON) {
            walks[walk_count].innermost = frames[i].address;
            if (!walks[walk_count].outermost)
                walks[walk_count].outermost = frames[i].address;
        }
    walk_count++;
    setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 10 + walk_count % 17 }, NULL);
}

/* NOLINTEND(bugprone-signal-handler) */

static const char *name_at(const struct recording *recording, uint64_t place)
{
    const struct python_function *function =
        recording_python_function(recording, &(struct stack_node){ place, .kind = FRAME_PYTHON });
    return function ? function->name : "none";
}

/* The recursion crosses the end of a chunk of frames, which is mapped and unmapped each time. */
static void frames_that_are_being_made_and_freed_are_survived(void **state)
{
    struct recording recording;
    (void)state;
    load_python();
    open_record();
    char *text = string_format("import ctypes\n"
                               "walks = ctypes.c_int.from_address(%#lx)\n"
                               "class Brief:\n"
                               "    def __init__(self): self.part = (x for x in 'ab')\n"
                               "    def __del__(self): list(self.part)\n"
                               "def descend(depth, *others):\n"
                               "    kept = Brief()\n"
                               "    return descend(depth - 1) if depth else 1 / 0\n"
                               "def churn():\n"
                               "    try: sorted([170, 3], key=descend)\n"
                               "    except ZeroDivisionError: eval('(lambda: Brief())()')\n"
                               "while walks.value < %d: churn()\n",
                               (unsigned long)(uintptr_t)&walk_count, MOST_WALKS);
    signal(SIGALRM, on_alarm);
    raise(SIGALRM);
    assert_int_equal(run_text(text), 0);
    setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
    assert_true(store_close(true));
    assert_null(input_read(&(struct input){ .path = (char *)store_path() }, &recording));

    size_t whole = 0, in_destructor = 0;
    for (size_t i = 0; i < MOST_WALKS; i++) {
        whole += !strcmp(name_at(&recording, walks[i].outermost), "<module>");
        in_destructor += !strcmp(name_at(&recording, walks[i].innermost), "__del__");
    }
    assert_in_range(whole, MOST_WALKS / 10 * 9, MOST_WALKS);
    assert_in_range(in_destructor, 1, MOST_WALKS / 2);
    list_each (function, recording.python_functions)
        assert_true(!function->name || !strcmp(function->file, "<string>") ||
                    strstr(function->file, "python3") || strstr(function->file, "<frozen "));
    recording_free(&recording);
    free(text);
}

enum { ARENA_BYTES = 1 << 17, ARENA_WORDS = ARENA_BYTES / sizeof(uintptr_t), CODE_TYPE = 4242 };

static uintptr_t *arena;

static void *pretended_state(pthread_key_t key)
{
    return key == 3 ? arena : NULL;
}

/* Most words point into the arena, or into the unreadable half that follows it. */
static void fill_arena(void)
{
    for (size_t i = 0; i < ARENA_WORDS; i++) {
        uintptr_t choices[] = { CODE_TYPE, random_below(32), (uintptr_t)random_below(~0U) << 29,
                                (uintptr_t)arena + random_below(2 * ARENA_BYTES) };
        unsigned choice = random_below(2 * COUNT_OF(choices));
        arena[i] = choice < COUNT_OF(choices) ? choices[choice]
                                              : (uintptr_t)&arena[random_below(ARENA_WORDS)];
    }
}

static void random_memory_gives_bounded_stacks_and_a_readable_record(void **state)
{
    const struct cpython real = cpython;
    struct stack_frame frames[PYTHON_FRAMES + 1];
    struct recording recording;
    size_t woven = 0;
    (void)state;
    arena = mmap(NULL, 2UL * ARENA_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(arena, ARENA_BYTES, PROT_READ | PROT_WRITE), 0);
    open_record();
    cpython.code_type = CODE_TYPE;
    cpython.get_specific = pretended_state;
    for (const struct python_layout *layout = python_layouts; layout->minor; layout++) {
        cpython.layout = layout;
        fill_arena();
        arena[layout->thread.id / sizeof *arena] = (uintptr_t)pthread_self();
        for (size_t i = 0; i < ARENA_WORDS; i++) {
            arena[layout->thread.innermost / sizeof *arena] = (uintptr_t)&arena[i];
            thread.is_main = i % 8;
            unsigned count = weave_into(frames);
            assert_in_range(count, 0, COUNT_OF(frames));
            woven += count > 0;
        }
    }
    assert_true(woven > 0);
    assert_true(store_close(true));
    assert_null(input_read(&(struct input){ .path = (char *)store_path() }, &recording));
    recording_free(&recording);
    munmap(arena, 2UL * ARENA_BYTES);
    cpython = real;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_line_of_a_large_module_is_the_one_that_python_gives),
        UNIT_TEST(frames_that_are_being_made_and_freed_are_survived),
        UNIT_TEST(random_memory_gives_bounded_stacks_and_a_readable_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
