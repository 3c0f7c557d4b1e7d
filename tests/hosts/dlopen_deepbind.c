/* Defines a function that a library defines too; RTLD_DEEPBIND decides which the library calls.
 * hook: plugin_ask,plugin_owner
 * threads: 1
 */
#include "host.h"
#include "plugin.h"

#include <dlfcn.h>

HOOKED int plugin_owner(void)
{
    return OWNER_PROGRAM;
}

static int owner_when_loaded_with(int flags)
{
    void *library = dlopen(PLUGIN_FILE, RTLD_LAZY | flags);
    require("dlopen", library != NULL);
    int (*ask)(void) = (int (*)(void))dlsym(library, "plugin_ask");
    int owner = ask ? ask() : 0;
    dlclose(library);
    return owner;
}

int main(void)
{
    check("normally the program wins", owner_when_loaded_with(0) == OWNER_PROGRAM);
    check("deep binding prefers the library",
          owner_when_loaded_with(RTLD_DEEPBIND) == OWNER_PLUGIN);
    return verdict();
}
