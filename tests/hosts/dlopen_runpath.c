/* Loads a library by bare name, which works only if dlopen sees this program as its caller.
 * hook: plugin_ask
 * threads: 1
 */
#include "host.h"
#include "plugin.h"

#include <dlfcn.h>

int main(void)
{
    for (int i = 0; i < 3; i++) {
        void *library = dlopen(PLUGIN_FILE, RTLD_NOW);
        require("dlopen", library != NULL);
        int (*ask)(void) = (int (*)(void))dlsym(library, "plugin_ask");
        check("plugin answers", ask && ask() == OWNER_PLUGIN);
        dlclose(library);
        check("plugin unloaded", !dlopen(PLUGIN_FILE, RTLD_NOW | RTLD_NOLOAD));
    }
    return verdict();
}
