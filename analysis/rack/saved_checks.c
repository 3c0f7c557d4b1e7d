/* Reads a rack's nodes from their saved checks. */
#include "check/checkup.h"
#include "check/saved.h"
#include "findings/codes.h"
#include "rack/rack.h"
#include "util/numbers.h"
#include "util/strings.h"

#include <dirent.h>
#include <fnmatch.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* NAN if it is missing or null. Anything else that is not a rate also sets *bad_key. */
static double rate_at(const json_t *object, const char *key, const char **bad_key)
{
    const json_t *value = json_object_get(object, key);
    if (saved_is_rate(value))
        return json_number_value(value);
    if (value && !json_is_null(value))
        *bad_key = key;
    return NAN;
}

/* Over the CPUs that have the figure, with all of them under that kernel. */
static double mean_together(const json_t *cpus, enum kernel kernel, const char *key,
                            const char **bad_key)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < json_array_size(cpus); i++) {
        const json_t *trials =
            json_object_get(json_array_get(cpus, i), stage_names[STAGE_TOGETHER]);
        double rate = rate_at(json_object_get(trials, kernel_names[kernel]), key, bad_key);
        sum += isnan(rate) ? 0 : rate;
        count += !isnan(rate);
    }
    return ratio(sum, count);
}

/* Returns NULL, or the key of a value that is not a rate. */
static const char *read_figures(const json_t *check, struct rack_node *node)
{
    const json_t *cpus = json_object_get(check, "cpus");
    const char *bad_key = NULL;

    node->figures[NODE_GHZ] = mean_together(cpus, KERNEL_SCALAR, "ghz", &bad_key);
    node->figures[NODE_GFLOPS] = NAN;
    for (enum kernel kernel = 0; kernel < KERNELS; kernel++) {
        double gflops = mean_together(cpus, kernel, "gflops", &bad_key);
        if (!isnan(gflops)) {
            node->figures[NODE_GFLOPS] = gflops * (double)node->cpus;
            node->kernel = kernel_names[kernel];
        }
    }
    node->figures[NODE_GB_PER_S] = rate_at(json_object_get(check, "memory"), "gb_per_s", &bad_key);
    return bad_key;
}

static void read_own_findings(const json_t *check, struct rack_node *node)
{
    const json_t *findings = json_object_get(check, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const char *code = text_at(finding, "code"), *known = node->own_verdicts;
        if (!strcmp(text_at(finding, "level"), "verdict") && !(known && strstr(known, code)))
            string_append(&node->own_verdicts, "%s%s", known ? ", " : "", code);
        node->was_busy |= !strcmp(code, finding_kinds[FINDING_RUN_QUEUE_WAIT].code) ||
                          !strcmp(code, finding_kinds[FINDING_ROUGH_ROOFS].code);
    }
    if (!node->own_verdicts && json_is_false(json_object_get(check, "healthy")))
        node->own_verdicts = string_format("unhealthy");
}

static char *add_node(struct rack *rack, const char *path, const json_t *check)
{
    struct rack_node node = { .cpus = json_array_size(json_object_get(check, "cpus")),
                              .is_virtual = json_is_true(json_object_get(check, "virtual")) };
    if (!node.cpus)
        return string_format("lists no CPUs");
    const char *bad_key = read_figures(check, &node);
    if (bad_key)
        return string_format("has a value of '%s' that is not a rate", bad_key);
    node.path = string_from_bytes(path);
    node.host = string_copy(text_at(check, "host"));
    node.cpu_model = string_trimmed(text_at(check, "cpu_model"));
    node.kernel_release = string_copy(text_at(check, "kernel_release"));
    node.ghz_source = string_copy(text_at(check, "ghz_source"));
    node.unix_s = json_number_value(json_object_get(check, "unix_s"));
    read_own_findings(check, &node);
    *list_add(&rack->nodes) = node;
    return NULL;
}

static void leave_out(struct rack *rack, const char *path, char *reason)
{
    *list_add(&rack->left_out) =
        (struct left_out_file){ string_from_bytes(path), string_from_bytes(reason) };
    free(reason);
}

static void add_file(struct rack *rack, const char *path)
{
    json_t *check;
    char *fault = saved_check_load(path, &check);
    if (!fault)
        fault = add_node(rack, path, check);
    if (fault)
        leave_out(rack, path, fault);
    json_decref(check);
}

/* A launcher keeps each node's stderr beside its check. */
static int may_be_check(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && fnmatch("*.err", entry->d_name, 0) != 0;
}

void rack_add_path(struct rack *rack, const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, may_be_check, versionsort);
    if (count < 0) {
        add_file(rack, path);
        return;
    }
    if (!count)
        leave_out(rack, path, string_format("holds no saved check"));
    for (int i = 0; i < count; i++) {
        struct stat status;
        char *child = string_format("%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/",
                                    entries[i]->d_name);
        if (!stat(child, &status) && !S_ISREG(status.st_mode))
            leave_out(rack, child, string_format("is not a regular file"));
        else
            add_file(rack, child);
        free(child);
        free(entries[i]);
    }
    free(entries);
}
