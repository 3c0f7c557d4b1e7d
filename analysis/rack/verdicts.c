/* A rack's findings. Each names its nodes, so there are few however large the rack is. */
#include "findings/codes.h"
#include "rack/rack.h"
#include "util/strings.h"

#include <math.h>
#include <stdint.h>

enum { MAX_NAMED_NODES = 5, MAX_NAMED_FILES = 3 };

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
