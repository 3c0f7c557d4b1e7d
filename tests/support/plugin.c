#include "plugin.h"
#include "host.h"

HOOKED int plugin_owner(void)
{
    return OWNER_PLUGIN;
}

int plugin_ask(void)
{
    volatile int owner = plugin_owner();
    return owner;
}
