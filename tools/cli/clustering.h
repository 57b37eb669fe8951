/* Clustering's options, which cluster and classify share, and the table of a vote. */
#ifndef BW_CLI_CLUSTERING_H
#define BW_CLI_CLUSTERING_H

#include "options.h"

// clang-format off
#define CLUSTERS_OPTION(type, member)                                                              \
    {"clusters", "N", FIELD(type, member), .minimum = 1, .maximum = BW_MAX_CLUSTERS,               \
     .help = "How many clusters to find"}
// clang-format on

/* A vote's. Their settings are a bw_cluster_options. */
extern const cli_option clustering_options[];

void print_vote(const bw_vote_counts *counts);

#endif
