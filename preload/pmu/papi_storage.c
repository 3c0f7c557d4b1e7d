#include "pmu/papi_storage.h"

#include <dlfcn.h>
#include <link.h>

static _Thread_local struct papi_storage storage;
static _Thread_local bool filled;
static const unsigned short *class_table;
static const char *image;
static size_t image_bytes, used_bytes, papi_module;
static void *(*loader_address_of)(const struct tls_index *);

static char *own_storage(void)
{
    if (!filled && image)
        __builtin_memcpy(storage.bytes, image, image_bytes);
    filled = true;
    return storage.bytes;
}

static void *address_of(const struct tls_index *index)
{
    return index->module == papi_module ? own_storage() + index->offset : loader_address_of(index);
}

void papi_storage_save(struct papi_storage *copy)
{
    __builtin_memcpy(copy->bytes, own_storage(), used_bytes);
}

void papi_storage_restore(const struct papi_storage *copy)
{
    __builtin_memcpy(storage.bytes, copy->bytes, used_bytes);
}

static const unsigned short **character_classes(void)
{
    return &class_table;
}

/* PAPI_read runs without the lock that lends a thread the second C library's <ctype.h> table, and
 * calls isdigit on the formula of a derived preset. */
static void share_character_classes(const struct isolated_library *papi)
{
    const unsigned short **(*own)(void) = namespace_symbol(papi, "__ctype_b_loc");
    if (!own)
        return;
    class_table = *own();
    namespace_redirect(papi, "__ctype_b_loc", (void (*)(void))character_classes);
}

bool papi_storage_provide(const struct isolated_library *papi)
{
    struct link_map *map;
    share_character_classes(papi);
    loader_address_of = namespace_symbol(papi, "__tls_get_addr");
    if (!loader_address_of || dlinfo(papi->handle, RTLD_DI_LINKMAP, &map) ||
        dlinfo(papi->handle, RTLD_DI_TLS_MODID, &papi_module))
        return true;

    const ElfW(Ehdr) *file = (const ElfW(Ehdr) *)map->l_addr;
    const ElfW(Phdr) *segment = (const ElfW(Phdr) *)(map->l_addr + file->e_phoff);
    for (int i = 0; i < file->e_phnum; i++, segment++) {
        if (segment->p_type != PT_TLS)
            continue;
        if (segment->p_memsz > PAPI_STORAGE_BYTES || segment->p_align > PAPI_STORAGE_ALIGNMENT)
            return false;
        image = (const char *)(map->l_addr + segment->p_vaddr);
        image_bytes = segment->p_filesz;
        used_bytes = segment->p_memsz;
        namespace_redirect(papi, "__tls_get_addr", (void (*)(void))address_of);
    }
    return true;
}
