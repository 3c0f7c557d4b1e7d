#include "check/node/topology.h"

#include "util/files.h"
#include "util/strings.h"

#include <glob.h>
#include <math.h>
#include <string.h>

static int numa_node_of(const char *cpu_directory)
{
    char *pattern = string_format("%s/node[0-9]*", cpu_directory);
    glob_t found;
    int node = 0;
    if (!glob(pattern, 0, NULL, &found))
        node = (int)strtol(strrchr(found.gl_pathv[0], '/') + strlen("/node"), NULL, 10);
    globfree(&found);
    free(pattern);
    return node;
}

/* Returns false past the last index. The kernel gives every size in KiB. */
static bool read_cache(const char *cpu_directory, unsigned index, struct core_place *core)
{
    char *directory = string_format("%s/cache/index%u", cpu_directory, index);
    char *type = file_line_after(directory, "type", "");
    double level = file_number_after(directory, "level", "");
    double first_cpu = file_number_after(directory, "shared_cpu_list", "");

    if (type && strcmp(type, "Instruction") != 0 && level >= 1 && level <= CACHE_LEVELS)
        core->caches[(int)level - 1] =
            (struct data_cache){ fmax(0, 1024 * file_number_after(directory, "size", "")),
                                 isnan(first_cpu) ? core->cpu : first_cpu };
    free(type);
    free(directory);
    return !isnan(level);
}

core_places topology_of(const char *root, cpu_list cpus)
{
    core_places cores = { 0 };
    LIST(double) first_siblings = { 0 };

    list_each (cpu, cpus) {
        char *directory = string_format("%s/sys/devices/system/cpu/cpu%u", root, *cpu);
        double first_sibling = file_number_after(directory, "topology/thread_siblings_list", "");
        bool is_known = false;
        list_each (other, first_siblings)
            is_known |= *other == first_sibling;
        if (!is_known) {
            struct core_place core = { .cpu = *cpu, .numa_node = numa_node_of(directory) };
            for (unsigned index = 0; read_cache(directory, index, &core);)
                index++;
            *list_add(&cores) = core;
            *list_add(&first_siblings) = first_sibling;
        }
        free(directory);
    }
    free(first_siblings.at);
    return cores;
}

double topology_cache_bytes(core_places cores)
{
    double bytes = 0;
    for (int level = 0; level < CACHE_LEVELS; level++)
        list_each (core, cores) {
            const struct core_place *first = cores.at;
            while (first->caches[level].first_cpu != core->caches[level].first_cpu)
                first++;
            bytes += first == core ? core->caches[level].bytes : 0;
        }
    return bytes;
}
