/* Many nodes' saved checks, each held against those of like nodes. */
#ifndef TACHO_RACK_RACK_H
#define TACHO_RACK_RACK_H

#include "model/finding.h"
#include "render/formats.h"

enum node_figure { NODE_GHZ, NODE_GFLOPS, NODE_GB_PER_S, NODE_FIGURES };

struct rack_node {
    char *path, *host;
    char *name; /* the host, and the path too if another check is of that host */
    char *cpu_model, *kernel_release, *ghz_source; /* empty if unknown */
    double unix_s;                                 /* when it was checked; 0 if unknown */
    size_t cpus;
    const char *kernel; /* the widest that it ran, or NULL */
    char *own_verdicts; /* their codes, or NULL unless it failed its own check */
    bool is_virtual, was_busy;
    double figures[NODE_FIGURES];

    size_t group;
    double shares[NODE_FIGURES]; /* of its group's references; NAN where it was not judged */
    bool is_behind[NODE_FIGURES];
};

/* Nodes with the same CPU model, number of CPUs and widest kernel. */
struct rack_group {
    const struct rack_node *example;
    size_t nodes;
    double references[NODE_FIGURES];
};

struct left_out_file {
    char *path, *reason;
};

struct rack {
    LIST(struct rack_node) nodes;   /* once judged, the slow ones first, and the worst of them */
    LIST(struct rack_group) groups; /* the largest first */
    LIST(struct left_out_file) left_out;
    finding_list findings;
};

/* Adds a saved check, or those in a directory. What is not one goes to `left_out`. */
void rack_add_path(struct rack *rack, const char *path);

/* Groups and sorts the nodes, and marks the figures that are behind. */
void rack_judge(struct rack *rack);

/* Puts the judgement in words. A finding names only the first few nodes, unless `names_all`. */
void rack_add_findings(struct rack *rack, bool names_all);

/* The judgement in one sentence. The caller frees it. */
char *rack_in_words(const struct rack *rack);

bool rack_node_is_slow(const struct rack_node *node);
size_t rack_slow_nodes(const struct rack *rack);
size_t rack_compared_nodes(const struct rack *rack);
typedef void render_rack_fn(const struct rack *rack, const struct render_options *options,
                            FILE *out);
render_rack_fn render_rack_table, render_rack_json, render_rack_html;

void rack_free(struct rack *rack);

#endif
