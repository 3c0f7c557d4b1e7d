#include "entry/sandboxes.h"

#include "base/memory.h"
#include "base/text.h"
#include "environment/seccomp.h"
#include "environment/seccomp_program.h"
#include "shared/environment.h"

#include <unistd.h>

static char *entry;
static char **spare;
static size_t spare_room;

static size_t room_for(char *const *environment)
{
    const char *preloaded = environment ? environment_get(environment, "LD_PRELOAD") : NULL;
    size_t count = 0;
    if (!preloaded || !text_after(preloaded, "libtacho") ||
        parse_switch(environment_get(environment, ENV_DISABLE)))
        return 0;
    for (; environment[count]; count++)
        if (environment[count] == entry)
            return 0;
    return count + 2;
}

/* Under a filter of the program's own we map nothing: environ has the entry by then. */
void sandboxes_prepare(void)
{
    size_t room = entry || seccomp_forbidden_call(USE_RECORD) ? 0 : room_for(environ);
    if (room > spare_room) {
        spare = memory_map(room * sizeof *spare);
        spare_room = spare ? room : 0;
    }
}

/* environ serves system, popen and whatever else the C library starts without our wrappers. */
void sandboxes_tell_of(const void *program)
{
    entry = seccomp_add_filter(seccomp_program_forbids(program));
    size_t room = room_for(environ);
    if (room && room <= spare_room)
        environ = sandboxes_copy(environ, spare);
    spare_room = 0;
}

size_t sandboxes_room_for(char *const *environment)
{
    return entry ? room_for(environment) : 0;
}

char **sandboxes_copy(char *const *environment, char **copy)
{
    size_t kept = 0;
    for (; *environment; environment++)
        if (!text_begins_with(*environment, ENV_SECCOMP_SEEN "="))
            copy[kept++] = *environment;
    copy[kept++] = entry;
    copy[kept] = NULL;
    return copy;
}
