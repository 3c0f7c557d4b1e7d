#include "entry/remote_daemons.h"

#include "base/libc_kind.h"
#include "base/memory.h"
#include "base/text.h"
#include "loader/module.h"
#include "shared/environment.h"
#include "shared/launch.h"

#include <errno.h>
#include <string.h>

#define LIBRARY "libtacho.so"

/* The remote shell may be csh, so sh does the work, with the library's path as $0. It keeps what
 * that host preloads by itself, and a host without the library runs its ranks as they are. */
#define IF_READABLE(exports) "test -r \"$0\" && export " exports "; exec \"$@\""
#define EXTENDED(list, item) list "=\"${" list ":+$" list ":}" item "\""

static const char by_path[] = IF_READABLE(EXTENDED("LD_PRELOAD", "$0"));
/* LD_PRELOAD is split at spaces. */
static const char by_name[] =
    IF_READABLE(EXTENDED("LD_PRELOAD", LIBRARY) " " EXTENDED("LD_LIBRARY_PATH", "${0%/*}"));

static bool starts_daemons;

/* Without a buffer, it only measures. */
struct writer {
    char *buffer;
    size_t length;
};

static void put(struct writer *writer, const char *text, size_t length)
{
    if (writer->buffer)
        memcpy(writer->buffer + writer->length, text, length);
    writer->length += length;
}

static void put_text(struct writer *writer, const char *text)
{
    put(writer, text, strlen(text));
}

/* Quoted for both sh and csh. The latter cannot take a newline, which in a list is as a space. */
static void put_word(struct writer *writer, const char *word)
{
    put_text(writer, "'");
    for (; *word; word++)
        if (*word == '\'' || *word == '!')
            put_text(writer, *word == '!' ? "'\\!'" : "'\\''");
        else
            put(writer, *word == '\n' ? " " : word, 1);
    put_text(writer, "' ");
}

/* What is known of this host's seccomp filters says nothing of another's. */
static bool is_setting(const char *entry)
{
    return text_begins_with(entry, "TACHO_") && !text_begins_with(entry, ENV_SECCOMP_SEEN "=");
}

static const char *last_word(const char *command)
{
    const char *word = command + strlen(command);
    while (word > command && word[-1] != ' ' && word[-1] != ';')
        word--;
    return word;
}

static void put_command(struct writer *writer, const char *command, char *const *environment,
                        const char *library)
{
    const char *daemon = last_word(command);
    put(writer, command, (size_t)(daemon - command));
    put_text(writer, "env ");
    for (; *environment; environment++)
        if (is_setting(*environment))
            put_word(writer, *environment);
    put_text(writer, "/bin/sh -c ");
    put_word(writer, strchr(library, ' ') ? by_name : by_path);
    put_word(writer, library);
    put(writer, daemon, strlen(daemon) + 1);
}

static bool ends_in_daemon(const char *command)
{
    const char *program = text_last_part(last_word(command));
    return text_is(program, "orted") || text_is(program, "prted");
}

/* The index of the argument that ends in the daemon's name, or 0. The daemon's options follow, and
 * have quotes only if a shell is to read them. Launchers that use none pass on the environment. */
static size_t find_command(char *const *arguments)
{
    size_t command = 0;
    for (size_t i = 0; arguments[i]; i++)
        if (command && text_is(arguments[i], "\"env\""))
            return text_after(arguments[command], LIBRARY) ? 0 : command;
        else if (!command && ends_in_daemon(arguments[i]))
            command = i;
    return 0;
}

/* By the time of an exec, a program may have done anything to its name. */
__attribute__((constructor)) static void note_program(void)
{
    starts_daemons = launch_is_launcher(program_invocation_short_name) ||
                     launch_is_daemon(program_invocation_short_name);
}

static bool is_profiled(char *const *environment)
{
    const char *preloaded = environment_get(environment, "LD_PRELOAD");
    return preloaded && text_after(preloaded, LIBRARY) &&
           !parse_switch(environment_get(environment, ENV_DISABLE));
}

char *const *remote_daemons_arguments(char *const *arguments, char *const *environment)
{
    size_t command = arguments && starts_daemons ? find_command(arguments) : 0, count = command;
    struct writer writer = { 0 };
    struct module own;
    if (!command || libc_is_musl() || !is_profiled(environment) ||
        !module_containing((uintptr_t)find_command, &own))
        return arguments;

    while (arguments[count++])
        continue;
    put_command(&writer, arguments[command], environment, own.path);
    char **copy = memory_map(count * sizeof *copy + writer.length);
    if (!copy)
        return arguments;
    memcpy(copy, arguments, count * sizeof *copy);
    copy[command] = (char *)(copy + count);
    put_command(&(struct writer){ copy[command], 0 }, arguments[command], environment, own.path);
    return copy;
}
