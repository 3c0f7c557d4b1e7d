#include "model/activities.h"

#include "shared/hash.h"
#include "symbols/display_name.h"
#include "util/list.h"
#include "util/strings.h"

#include <fnmatch.h>
#include <string.h>

const struct activity_names activity_names[ACTIVITIES] = {
    [ACTIVITY_FORMATTING] = { "formatting", "formatting text" },
    [ACTIVITY_PARSING] = { "parsing", "parsing text" },
    [ACTIVITY_IO] = { "io", "reading and writing" },
    [ACTIVITY_ALLOCATION] = { "allocation", "allocating memory" },
    [ACTIVITY_COPYING] = { "copying", "copying or filling memory" },
    [ACTIVITY_STRINGS] = { "strings", "comparing and searching strings" },
    [ACTIVITY_SORTING] = { "sorting", "sorting" },
    [ACTIVITY_MATHS] = { "libm", "calling the maths library" },
    [ACTIVITY_RANDOM] = { "random", "drawing random numbers" },
    [ACTIVITY_INTRINSICS] = { "intrinsics", "running array intrinsics" },
    [ACTIVITY_CLOCK] = { "clock", "reading the clock" },
    [ACTIVITY_LOCKS] = { "lock", "locking or waiting" },
    [ACTIVITY_EXCEPTIONS] = { "exceptions", "throwing exceptions" },
    [ACTIVITY_LOADING] = { "loading", "loading libraries" },
    [ACTIVITY_PROCESSES] = { "spawning", "starting threads or processes" },
    [ACTIVITY_SPINNING] = { "spinning", "spinning" },
    [ACTIVITY_PYTHON] = { "python", "starting or ending Python" },
    [ACTIVITY_MPI] = { "mpi", "in MPI" },
    [ACTIVITY_OPENMP] = { "openmp", "waiting in OpenMP" },
    [ACTIVITY_C_LIBRARY] = { "c-library", "in the C library" },
    [ACTIVITY_CXX_LIBRARY] = { "c++-library", "in the C++ library" },
    [ACTIVITY_FORTRAN_RUNTIME] = { "fortran-runtime", "in the Fortran runtime" },
};

/* The first that matches holds. The patterns are ksh's: @(a|b) is either. */
struct rule {
    enum activity activity;
    const char *pattern;
};

/* Before glibc 2.34 a file's name has the version, and a Python wheel's copy has a hash. */
static const struct rule modules[] = {
    { ACTIVITY_MATHS, "lib@(m|mvec|quadmath|imf|svml|amdlibm|alm)[.-]*" },
    { ACTIVITY_ALLOCATION, "lib@(jemalloc|tcmalloc*|mimalloc|tbbmalloc*)[.-]*" },
    { ACTIVITY_OPENMP, "lib@(gomp|omp|iomp5)[.-]*" },
    { ACTIVITY_C_LIBRARY,
      "@(lib@(c|pthread|dl|rt|gcc_s|atomic|unwind|intlc)[.-]|ld-|linux-vdso)*" },
    { ACTIVITY_CXX_LIBRARY, "lib@(stdc++|c++|c++abi)[.-]*" },
    { ACTIVITY_FORTRAN_RUNTIME, "lib@(gfortran|ifcore|ifcoremt|flang|flangrti)[.-]*" },
};

#define TRANSFERS "?(p)@(read|write)?(v|64|v64)?(_nocancel)|@(send|recv)?(to|from|msg)|f?(data)sync"

/* Fortran's and C++'s streams may hold text or not, so they go by what they call. */
static const struct rule symbols[] = {
    { ACTIVITY_FORMATTING,
      "*printf*|strftime|strfrom*|?(q)[efg]cvt*|_ZNSo@(9_M_insert|ls)*|_ZSt8to_chars*|_ZN?(K)"
      "St7num_put*|"
      "write_@(real|float|integer|decimal)*|formatted_transfer*write|list_formatted_write*" },
    { ACTIVITY_PARSING, "*scanf*|strto[dflu]*|ato@(f|i|l|ll)|_ZNSi@(10_M_extract|rs)*|"
                        "_ZSt10from_chars*|_ZN?(K)St7num_get*|list_formatted_read*" },
    { ACTIVITY_IO,
      TRANSFERS "|?(IO_?(new_))f@(read|write|flush|gets|puts|getc|putc|open|close|seek|tell)*|"
                "@(put|get)@(s|c|char|line|delim)|open?(at)?(64)|close|lseek?(64)|"
                "?([fl])stat?(at)?(64)|readdir*|unlink|_ZNS[io]@(4read|5write|5flush)*" },
    { ACTIVITY_ALLOCATION,
      "?(int_)@(malloc|calloc|realloc|free|memalign)|cfree|aligned_alloc|posix_memalign|"
      "mmap?(64)|munmap|mremap|?(s)brk|madvise|_Z@(nw|na|dl|da)*" },
    { ACTIVITY_COPYING, "?(w)mem@(cpy|move|set|pcpy)*|bzero|bcopy|st[rp]?(n)@(cpy|cat|dup)*" },
    { ACTIVITY_STRINGS,
      "?(raw)mem@(cmp|chr|rchr|mem)*|bcmp|str@(len|nlen|cmp|ncmp|casecmp|ncasecmp|"
      "coll|chr|rchr|str|spn|cspn|pbrk|tok)*|regexec|fnmatch" },
    { ACTIVITY_SORTING, "qsort*|bsearch" },
    { ACTIVITY_RANDOM, "?([dejlmn])rand?(om|48)?(_r)|gfortran_?(a)random_*" },
    { ACTIVITY_MATHS, "@(mul|div)[sdxt]c3|powi[sdxt]f2|@(add|sub|mul|div)tf3|gfortran_pow_*" },
    { ACTIVITY_COPYING, "gfortran_internal_?(un)pack*" },
    { ACTIVITY_INTRINSICS,
      "gfortran_@(matmul|reshape|spread|[ce]*shift|?(un)pack|?(m)m??loc|?(m)m??val|"
      "?(m)sum|?(m)product|count|any|all|norm2)*" },
    { ACTIVITY_CLOCK, "?(vdso_)@(clock?(_gettime)|gettimeofday|time|times|getrusage)|"
                      "gfortran_@(system_clock|cpu_time)*|_ZNSt6chrono*" },
    { ACTIVITY_LOCKS, "pthread_@(mutex|cond|rwlock|barrier|join)*|sem_@(wait|post|timedwait)|"
                      "?(clock_)nanosleep|?(u)sleep|?(e)poll*|select|_ZNSt18condition_var*" },
    { ACTIVITY_SPINNING, "sched_yield|pthread_spin_*" },
    { ACTIVITY_EXCEPTIONS, "cxa_?(re)throw|Unwind_*" },
    { ACTIVITY_LOADING, "dl@(open|sym|close)|dl_@(runtime_resolve|fixup|init|start)*" },
    { ACTIVITY_PROCESSES,
      "pthread_create|?(v)fork|exec[lv]*|posix_spawn*|system|popen|_ZNSt6thread15_M_start*" },
};

/* Such a pattern takes microseconds, and a site's jobs have the same names over and over. */
static bool matches(const char *pattern, const char *text)
{
    enum { REMEMBERED = 4096 };
    static _Thread_local struct {
        uint64_t key;
        bool is_match;
    } answers[REMEMBERED];
    uint64_t key = hash_add(string_hash(text), (uintptr_t)pattern);
    if (answers[key % REMEMBERED].key != key) {
        char *either = string_format("@(%s)", pattern);
        answers[key % REMEMBERED].key = key;
        answers[key % REMEMBERED].is_match = !fnmatch(either, text, FNM_EXTMATCH);
        free(either);
    }
    return answers[key % REMEMBERED].is_match;
}

enum activity activity_of_module(const char *module)
{
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        if (matches(modules[i].pattern, module))
            return modules[i].activity;
    return ACTIVITY_NONE;
}

/* glibc's own names for a function have these before it. */
static const char *plain_name(const char *symbol)
{
    static const char *const prefixes[] = { "GI_", "libc_", "isoc99_", "isoc23_", "gfortrani_" };
    if (!strncmp(symbol, "_Z", strlen("_Z")))
        return symbol;
    symbol += strspn(symbol, "_");
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (!strncmp(symbol, prefixes[i], strlen(prefixes[i])))
            symbol += strlen(prefixes[i]) + strspn(symbol + strlen(prefixes[i]), "_");
    return symbol;
}

enum activity activity_of_symbol(const char *symbol)
{
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (matches(symbols[i].pattern, plain_name(symbol)))
            return symbols[i].activity;
    return ACTIVITY_NONE;
}

bool code_is_standard(const char *name, const char *file)
{
    return string_begins_with(name, "std::") || string_begins_with(name, "__gnu_cxx::") ||
           string_begins_with(file, "/usr/include/") || string_begins_with(file, "/usr/lib/") ||
           string_begins_with(file, "/rustc/") || (file && strstr(file, "/include/c++/"));
}

char *activity_call_name(const char *symbol)
{
    const char *name = plain_name(symbol), *fortified = strstr(name, "_chk");
    return fortified ? string_format("%.*s", (int)(fortified - name), name) : display_name_of(name);
}

bool activity_symbol_transfers(const char *symbol)
{
    return matches(TRANSFERS, plain_name(symbol));
}

bool activity_symbol_releases(const char *symbol)
{
    return symbol &&
           matches("free|cfree|_Zd[la]Pv*|munmap|?(s)brk|madvise|*_unlock", plain_name(symbol));
}
