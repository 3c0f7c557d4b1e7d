/* The two ways in which an unwinder asks the dynamic loader for the tables of an address. */
#include "entry/next.h"
#include "loader/module.h"
#include "unwind/moved_frames.h"

WRAPPER(_dl_find_object);
WRAPPER(dl_iterate_phdr);

int wrap__dl_find_object(void *address, struct dl_find_object *found)
{
    int result = module_find_object(address, found);
    return result && moved_frames_find_object(address, found) ? 0 : result;
}

int wrap_dl_iterate_phdr(module_visitor *visit, void *data)
{
    int result = NEXT(dl_iterate_phdr)(visit, data);
    return result ? result : moved_frames_visit(visit, data);
}
