#include "pmu/papi_guard.h"

#include "base/own_memory.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <papi.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

enum { LEAST_SET_BYTES = 64 * 1024, MOST_SET_BYTES = 512 * 1024, MAX_OPEN = 8 };

#define LIBC_FUNCTIONS(X) \
    X(_setjmp)            \
    X(_longjmp)           \
    X(__errno_location)   \
    X(malloc)             \
    X(calloc)             \
    X(realloc)            \
    X(strdup)             \
    X(fopen)              \
    X(fclose)             \
    X(opendir)            \
    X(closedir)

/* The second C library's: the program's may be hooked, or replaced by a sanitizer. */
static struct {
    LIBC_FUNCTIONS(FUNCTION_POINTER)
} libc;

static _Thread_local jmp_buf *way_out;
static const char *_Atomic failure;

/* What PAPI has open. A call that is left would leave these descriptors to the program. */
static struct opened {
    void *stream;
    bool is_directory;
} opened[MAX_OPEN];

static void replace_opened(const void *old_stream, struct opened replacement)
{
    for (struct opened *entry = opened; entry < opened + MAX_OPEN; entry++)
        if (entry->stream == old_stream) {
            *entry = replacement;
            return;
        }
}

static int close_file(FILE *file)
{
    replace_opened(file, (struct opened){ 0 });
    return libc.fclose(file);
}

static int close_directory(DIR *directory)
{
    replace_opened(directory, (struct opened){ 0 });
    return libc.closedir(directory);
}

static void close_all(void)
{
    for (const struct opened *entry = opened; entry < opened + MAX_OPEN; entry++)
        if (entry->is_directory)
            close_directory(entry->stream);
        else if (entry->stream)
            close_file(entry->stream);
}

/* Outside a guarded call, as in a destructor, there is nowhere to go, and this returns. */
static void give_up(const char *reason)
{
    failure = reason;
    if (!way_out)
        return;
    close_all();
    libc._longjmp(*way_out, 1);
}

static void instead_of_ending(void)
{
    give_up("PAPI met an internal error; try another build of it");
}

/* Event sets are most of the heap, and its pages stay ours once they are freed. */
static void spare_from_locking(const void *memory, size_t bytes)
{
    uintptr_t page = getauxval(AT_PAGESZ), start = round_up((uintptr_t)memory, page);
    uintptr_t end = ((uintptr_t)memory + bytes) & -page, middle = start + (end - start) / 2;
    if (start < end && !span_has(own_memory_next(middle), middle))
        own_memory_add(start, end - start);
}

static void *checked(void *memory, size_t bytes)
{
    if (!memory && bytes)
        give_up("PAPI ran out of memory; raise ulimit -v, -d or -l");
    if (memory && bytes >= LEAST_SET_BYTES && bytes <= MOST_SET_BYTES)
        spare_from_locking(memory, bytes);
    return memory;
}

static void *checked_malloc(size_t bytes)
{
    return checked(libc.malloc(bytes), bytes);
}

static void *checked_calloc(size_t count, size_t bytes)
{
    return checked(libc.calloc(count, bytes), count * bytes);
}

static void *checked_realloc(void *memory, size_t bytes)
{
    return checked(libc.realloc(memory, bytes), bytes);
}

static char *checked_strdup(const char *text)
{
    return checked(libc.strdup(text), 1);
}

static void *checked_stream(void *stream, bool is_directory)
{
    int error = stream ? 0 : *libc.__errno_location();
    if (error == EMFILE || error == ENFILE)
        give_up("PAPI ran out of descriptors; raise ulimit -n");
    if (stream)
        replace_opened(NULL, (struct opened){ stream, is_directory });
    return checked(stream, error == ENOMEM);
}

static FILE *open_file(const char *path, const char *mode)
{
    return checked_stream(libc.fopen(path, mode), false);
}

static DIR *open_directory(const char *path)
{
    return checked_stream(libc.opendir(path), true);
}

static void redirect_all(const struct isolated_library *library)
{
    static const char *const endings[] = {
        "exit", "_exit", "abort", "err", "errx", "__assert_fail"
    };
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        namespace_redirect(library, endings[i], instead_of_ending);
    namespace_redirect(library, "malloc", (void (*)(void))checked_malloc);
    namespace_redirect(library, "calloc", (void (*)(void))checked_calloc);
    namespace_redirect(library, "realloc", (void (*)(void))checked_realloc);
    namespace_redirect(library, "strdup", (void (*)(void))checked_strdup);
    namespace_redirect(library, "fopen", (void (*)(void))open_file);
    namespace_redirect(library, "fclose", (void (*)(void))close_file);
    namespace_redirect(library, "opendir", (void (*)(void))open_directory);
    namespace_redirect(library, "closedir", (void (*)(void))close_directory);
}

/* The stream is the second C library's own, but its descriptor is the program's. */
static void silence(const struct isolated_library *papi, const char *name)
{
    FILE **stream = namespace_symbol(papi, name);
    if (stream)
        (*stream)->_fileno = -1;
}

bool papi_guard_install(const struct isolated_library *papi)
{
    static const char *const names[] = { LIBC_FUNCTIONS(FUNCTION_NAME) };
    void *functions[sizeof names / sizeof *names];
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        functions[i] = namespace_symbol(papi, names[i]);
        if (!functions[i])
            return false;
    }
    __builtin_memcpy(&libc, functions, sizeof libc);
    silence(papi, "stdout");
    silence(papi, "stderr");
    redirect_all(papi);

    /* To glibc, a library's link map is its handle. */
    struct isolated_library libpfm = { 0 };
    Dl_info unused;
    if (dladdr1(namespace_symbol(papi, "pfm_initialize"), &unused, &libpfm.handle, RTLD_DL_LINKMAP))
        redirect_all(&libpfm);
    return true;
}

/* The compiler cannot see that the call through the pointer returns twice, so nothing here is
 * needed after the jump that changes before it. */
__attribute__((noinline)) int papi_guard_call(papi_fn *function, long a, long b, long c)
{
    jmp_buf here;
    volatile int status = PAPI_EBUG;
    way_out = &here;
    if (!libc._setjmp(here))
        status = function(a, b, c);
    way_out = NULL;
    return status;
}

const char *papi_guard_failure(void)
{
    return failure;
}
