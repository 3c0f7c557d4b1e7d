#include "rack/rack.h"

#include "findings/codes.h"
#include "util/numbers.h"
#include "util/strings.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { LEAST_TO_AGREE = 5, MAX_NAMED_NODES = 5, MAX_NAMED_FILES = 3 };

/* Of its group's reference. Other guests move a VM's figures, so it gets the lower limit, unless
 * the group's nodes agree: they are enough, and their median is near the reference. */
static const double lowest_share = 0.85, lowest_noisy_share = 0.75, agreeing_share = 0.95;

static int by_host(const void *left, const void *right)
{
    const struct rack_node *a = left, *b = right;
    int order = strverscmp(a->host, b->host);
    return order ? order : strverscmp(a->path, b->path);
}

static void name_nodes(struct rack *rack)
{
    const struct rack_node *end = rack->nodes.at + rack->nodes.count;
    list_sort(&rack->nodes, by_host);
    list_each (node, rack->nodes) {
        bool is_repeated = (node > rack->nodes.at && !strcmp(node->host, node[-1].host)) ||
                           (node + 1 < end && !strcmp(node->host, node[1].host));
        node->name = is_repeated ? string_format("%s (%s)", node->host, node->path)
                                 : string_copy(node->host);
    }
}

static bool are_alike(const struct rack_node *a, const struct rack_node *b)
{
    return a->cpus == b->cpus && a->kernel == b->kernel && !strcmp(a->cpu_model, b->cpu_model);
}

/* The number of groups if it has none yet. */
static size_t group_of(const struct rack *rack, const struct rack_node *node)
{
    size_t group = 0;
    while (group < rack->groups.count && !are_alike(rack->groups.at[group].example, node))
        group++;
    return group;
}

static int largest_first(const void *left, const void *right)
{
    const struct rack_group *a = left, *b = right;
    return a->nodes != b->nodes ? ORDER(b->nodes, a->nodes) : by_host(a->example, b->example);
}

static void group_nodes(struct rack *rack)
{
    list_each (node, rack->nodes) {
        size_t group = group_of(rack, node);
        if (group == rack->groups.count)
            list_add(&rack->groups)->example = node;
        rack->groups.at[group].nodes++;
    }
    list_sort(&rack->groups, largest_first);
    list_each (node, rack->nodes)
        node->group = group_of(rack, node);
}

/* The reference is the upper quartile, which stays a healthy node's when most nodes are slow. */
static void judge_figure(struct rack *rack, size_t group, enum node_figure figure)
{
    double *values = allocate(rack->groups.at[group].nodes, sizeof *values);
    size_t count = 0;
    list_each (node, rack->nodes)
        if (node->group == group && !isnan(node->figures[figure]))
            values[count++] = node->figures[figure];
    sort_numbers(values, count);
    double reference = count ? values[(3 * count - 1) / 4] : NAN;
    bool agree = count >= LEAST_TO_AGREE && values[count / 2] >= agreeing_share * reference;
    free(values);

    rack->groups.at[group].references[figure] = reference;
    list_each (node, rack->nodes)
        if (node->group == group) {
            node->shares[figure] = count > 1 ? node->figures[figure] / reference : NAN;
            node->is_behind[figure] =
                node->shares[figure] <
                (node->is_virtual && !agree ? lowest_noisy_share : lowest_share);
        }
}

static double worst_share(const struct rack_node *node)
{
    double worst = 1;
    for (enum node_figure figure = 0; figure < NODE_FIGURES; figure++)
        worst = fmin(worst, node->shares[figure]);
    return worst;
}

static int worst_first(const void *left, const void *right)
{
    const struct rack_node *a = left, *b = right;
    if (rack_node_is_slow(a) != rack_node_is_slow(b))
        return rack_node_is_slow(a) ? -1 : 1;
    int order = ORDER(worst_share(a), worst_share(b));
    return order ? order : by_host(a, b);
}

void rack_judge(struct rack *rack)
{
    name_nodes(rack);
    group_nodes(rack);
    for (size_t group = 0; group < rack->groups.count; group++)
        for (enum node_figure figure = 0; figure < NODE_FIGURES; figure++)
            judge_figure(rack, group, figure);
    list_sort(&rack->nodes, worst_first);
    /* Sorting has moved the examples. */
    list_each (node, rack->nodes)
        rack->groups.at[node->group].example = node;
}

static bool has_slow_cpus(const struct rack_node *node)
{
    return node->is_behind[NODE_GHZ] || node->is_behind[NODE_GFLOPS];
}

static bool failed_own_check(const struct rack_node *node)
{
    return node->own_verdicts;
}

static bool has_slow_memory(const struct rack_node *node)
{
    return node->is_behind[NODE_GB_PER_S];
}

bool rack_node_is_slow(const struct rack_node *node)
{
    return failed_own_check(node) || has_slow_cpus(node) || has_slow_memory(node);
}

size_t rack_slow_nodes(const struct rack *rack)
{
    size_t count = 0;
    list_each (node, rack->nodes)
        count += rack_node_is_slow(node);
    return count;
}

size_t rack_compared_nodes(const struct rack *rack)
{
    size_t count = 0;
    list_each (node, rack->nodes)
        count += !isnan(node->shares[NODE_GFLOPS]);
    return count;
}

void rack_free(struct rack *rack)
{
    list_each (node, rack->nodes) {
        free(node->path);
        free(node->host);
        free(node->name);
        free(node->cpu_model);
        free(node->kernel_release);
        free(node->ghz_source);
        free(node->own_verdicts);
    }
    list_each (file, rack->left_out) {
        free(file->path);
        free(file->reason);
    }
    free(rack->nodes.at);
    free(rack->groups.at);
    free(rack->left_out.at);
    findings_free(&rack->findings);
}

static bool is_behind_and_was_busy(const struct rack_node *node)
{
    return node->was_busy && (has_slow_cpus(node) || has_slow_memory(node));
}

static bool was_not_compared(const struct rack_node *node)
{
    return isnan(node->shares[NODE_GHZ]) && isnan(node->shares[NODE_GFLOPS]);
}

static bool lacks_bandwidth(const struct rack_node *node)
{
    return isnan(node->figures[NODE_GB_PER_S]);
}

static const struct rule {
    enum finding_kind kind;
    bool (*applies)(const struct rack_node *node);
    const char *fact, *advice;
} rules[] = {
    { FINDING_SLOW_HOST, has_slow_cpus, "The clock or the GFLOPS are behind like nodes' on",
      "Check the BMC's log, the cooling and the BIOS power profile." },
    { FINDING_SLOW_HOST, failed_own_check, "The check itself found a fault on",
      "The saved findings say why." },
    { FINDING_SLOW_MEMORY, has_slow_memory, "Memory bandwidth is behind like nodes' on",
      "Look for a missing or slower DIMM, and compare the BIOS memory settings." },
    { FINDING_NOT_JUDGED, is_behind_and_was_busy, "Other work ran during the check of",
      "It can lower the figures, so check again when idle." },
    { FINDING_NOT_JUDGED, was_not_compared,
      "No node with the same CPU model and count could be compared with",
      "Look for CPUs that are offline, or were not allowed." },
    { FINDING_NO_BANDWIDTH, lacks_bandwidth, "GB/s is n/a for",
      "Check again with this tacho, and enough memory." },
};

static void apply_rule(struct rack *rack, const struct rule *rule, size_t most_named)
{
    char *names = NULL;
    size_t count = 0;
    list_each (node, rack->nodes)
        if (rule->applies(node) && count++ < most_named)
            string_append(&names, "%s%s", names ? ", " : "", node->name);
    if (count > most_named)
        string_append(&names, " and %zu more", count - most_named);
    if (count)
        findings_add(&rack->findings, rule->kind, "%s %s. %s", rule->fact, names, rule->advice);
    free(names);
}

static void name_left_out_files(struct rack *rack, size_t most_named)
{
    for (size_t i = 0; i < rack->left_out.count && i < most_named; i++)
        findings_add(&rack->findings, FINDING_LEFT_OUT, "%s %s.", rack->left_out.at[i].path,
                     rack->left_out.at[i].reason);
    if (rack->left_out.count > most_named)
        findings_add(&rack->findings, FINDING_LEFT_OUT, "So are %zu more; --all names them.",
                     rack->left_out.count - most_named);
}

/* Each finding names its nodes, so there are few however large the rack is. */
void rack_add_findings(struct rack *rack, bool names_all)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        apply_rule(rack, &rules[i], names_all ? SIZE_MAX : MAX_NAMED_NODES);
    name_left_out_files(rack, names_all ? SIZE_MAX : MAX_NAMED_FILES);
}

char *rack_in_words(const struct rack *rack)
{
    size_t slow = rack_slow_nodes(rack), compared = rack_compared_nodes(rack);
    if (slow)
        return string_format("%zu of %zu nodes %s slow.", slow, rack->nodes.count,
                             slow == 1 ? "is" : "are");
    return compared ? string_format("None of the %zu nodes that were compared is behind.", compared)
                    : string_format("Not judged: no nodes are alike.");
}
