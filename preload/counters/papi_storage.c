#include "counters/papi_storage.h"

#include "base/redirect.h"

#include <dlfcn.h>
#include <link.h>

enum { STORAGE_BYTES = 256, STORAGE_ALIGNMENT = 16 };

static _Thread_local _Alignas(STORAGE_ALIGNMENT) char storage[STORAGE_BYTES];
static _Thread_local bool filled;
static const unsigned short *class_table;
static const char *image;
static size_t image_bytes, papi_module;
static void *(*loader_address_of)(const struct tls_index *);

static void *address_of(const struct tls_index *index)
{
    if (index->module != papi_module)
        return loader_address_of(index);
    if (!filled)
        __builtin_memcpy(storage, image, image_bytes);
    filled = true;
    return storage + index->offset;
}

static const unsigned short **character_classes(void)
{
    return &class_table;
}

/* PAPI_read runs without the lock that lends a thread the second C library's <ctype.h> table, and
 * calls isdigit on the formula of a derived preset. */
static void share_character_classes(const struct tool *papi)
{
    const unsigned short **(*own)(void) = toolbox_symbol(papi, "__ctype_b_loc");
    if (!own)
        return;
    class_table = *own();
    redirect_import(papi, "__ctype_b_loc", (void (*)(void))character_classes);
}

void papi_storage_provide(const struct tool *papi)
{
    struct link_map *map;
    share_character_classes(papi);
    loader_address_of = toolbox_symbol(papi, "__tls_get_addr");
    if (!loader_address_of || dlinfo(papi->handle, RTLD_DI_LINKMAP, &map) ||
        dlinfo(papi->handle, RTLD_DI_TLS_MODID, &papi_module))
        return;

    const ElfW(Ehdr) *file = (const ElfW(Ehdr) *)map->l_addr;
    const ElfW(Phdr) *segment = (const ElfW(Phdr) *)(map->l_addr + file->e_phoff);
    for (int i = 0; i < file->e_phnum; i++, segment++)
        if (segment->p_type == PT_TLS && segment->p_memsz <= STORAGE_BYTES &&
            segment->p_align <= STORAGE_ALIGNMENT) {
            image = (const char *)(map->l_addr + segment->p_vaddr);
            image_bytes = segment->p_filesz;
            redirect_import(papi, "__tls_get_addr", (void (*)(void))address_of);
        }
}
