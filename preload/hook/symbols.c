#include "hook/symbols.h"

#include "base/go_runtime.h"
#include "base/syscall.h"
#include "base/toolbox.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>

#define LIBELF_FUNCTIONS(X) \
    X(elf_version)          \
    X(elf_begin)            \
    X(elf_cntl)             \
    X(elf_end)              \
    X(elf_rawfile)          \
    X(elf_nextscn)          \
    X(elf_getdata)          \
    X(elf_strptr)           \
    X(elf64_getehdr)        \
    X(elf64_getphdr)        \
    X(gelf_getshdr)         \
    X(gelf_getsym)

static struct {
    LIBELF_FUNCTIONS(TOOLBOX_POINTER)
} libelf;

const char *symbols_load(void)
{
    static const char *const names[] = { LIBELF_FUNCTIONS(TOOLBOX_NAME) NULL };
    static struct tool tool;
    if (!toolbox_load(&tool, "libelf.so.1", names, &libelf))
        return tool.failure;
    libelf.elf_version(EV_CURRENT);
    return NULL;
}

/* As mapped for reading. Empty unless it is loaded with these permissions and lies in the file. */
static struct span segment_contents(const struct symbol_file *file, const Elf64_Phdr *segment,
                                    uint32_t permission)
{
    if (segment->p_type != PT_LOAD || !(segment->p_flags & permission) ||
        segment->p_offset > file->image_bytes ||
        segment->p_filesz > file->image_bytes - segment->p_offset)
        return (struct span){ 0, 0 };
    uintptr_t start = (uintptr_t)file->image + segment->p_offset;
    return (struct span){ start, start + segment->p_filesz };
}

static bool has_go_runtime(const struct symbol_file *file)
{
    const Elf64_Phdr *segment = libelf.elf64_getphdr(file->elf);
    for (int i = libelf.elf64_getehdr(file->elf)->e_phnum; i > 0; i--, segment++)
        if (go_runtime_in_data(segment_contents(file, segment, PF_W)))
            return true;
    return false;
}

const char *symbols_open(const char *path, struct symbol_file *file)
{
    long fd = sys_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return strerrordesc_np((int)-fd);
    Elf *elf = libelf.elf_begin((int)fd, ELF_C_READ_MMAP, NULL);
    bool usable = elf && !libelf.elf_cntl(elf, ELF_C_FDREAD) && libelf.elf64_getehdr(elf) &&
                  libelf.elf64_getphdr(elf);
    sys_call(SYS_close, fd);
    if (!usable) {
        libelf.elf_end(elf);
        return "not a 64-bit ELF program or library";
    }
    *file = (struct symbol_file){ .elf = elf, .is_loader = strstr(path, "/ld-linux") };
    file->image = (const uint8_t *)libelf.elf_rawfile(elf, &file->image_bytes);
    file->is_go = has_go_runtime(file);
    return NULL;
}

void symbols_close(struct symbol_file *file)
{
    libelf.elf_end(file->elf);
    file->elf = NULL;
}

bool symbols_describe(const struct symbol_file *file, const struct module *module)
{
    return libelf.elf64_getehdr(file->elf)->e_phnum == module->segment_count &&
           !memcmp(libelf.elf64_getphdr(file->elf), module->segments,
                   module->segment_count * sizeof *module->segments);
}

void symbols_each(const struct symbol_file *file, void (*visit)(const struct symbol *, void *),
                  void *context)
{
    GElf_Shdr header;
    GElf_Sym entry;

    for (Elf_Scn *section = NULL; (section = libelf.elf_nextscn(file->elf, section));) {
        if (!libelf.gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *table = libelf.elf_getdata(section, NULL);
        for (int i = 0; table && libelf.gelf_getsym(table, i, &entry); i++) {
            int type = GELF_ST_TYPE(entry.st_info);
            if (type != STT_FUNC && type != STT_GNU_IFUNC)
                continue;
            struct symbol symbol = {
                .name = libelf.elf_strptr(file->elf, header.sh_link, entry.st_name),
                .address = entry.st_value,
                .size = entry.st_size,
                .is_defined = entry.st_shndx != SHN_UNDEF,
                .is_ifunc = type == STT_GNU_IFUNC,
            };
            if (symbol.name && symbol.name[0])
                visit(&symbol, context);
        }
    }
}

struct span symbols_code_at(const struct symbol_file *file, uintptr_t address, uintptr_t *mapped)
{
    const Elf64_Phdr *segment = libelf.elf64_getphdr(file->elf);
    for (int i = libelf.elf64_getehdr(file->elf)->e_phnum; i > 0; i--, segment++) {
        struct span code = segment_contents(file, segment, PF_X);
        *mapped = code.start + (address - segment->p_vaddr);
        if (span_has(code, *mapped))
            return code;
    }
    *mapped = 0;
    return (struct span){ 0, 0 };
}

size_t symbol_base_length(const char *name)
{
    size_t length = strcspn(name, "@.");
    if (name[length] != '.')
        return length;
    const char *suffix = name + length;
    bool is_clone = (strstr(suffix, ".constprop") || strstr(suffix, ".isra") ||
                     strstr(suffix, ".lto_priv") || strstr(suffix, ".llvm.")) &&
                    !strstr(suffix, ".cold") && !strstr(suffix, ".part");
    return is_clone ? length : strcspn(name, "@");
}
