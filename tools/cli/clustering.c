#include "clustering.h"

#include <inttypes.h>

static const char *const cluster_method_names[] = {
    [BW_CLUSTER_HIERARCHICAL] = "hierarchical", [BW_CLUSTER_KMEANS] = "kmeans", NULL};

const cli_option clustering_options[] = {
    CLUSTERS_OPTION(bw_cluster_options, clusters),
    {"method", FIELD(bw_cluster_options, method), .choices = cluster_method_names,
     .help = "Cluster by repeated 2-means splits, or by k-means from a k-means++ start"},
    {"iterations", "N", FIELD(bw_cluster_options, iterations), .minimum = 0, .maximum = INT32_MAX,
     .help = "The most iterations of k-means, or of each split"},
    {0},
};

void print_vote(const bw_vote_counts *counts)
{
    printf("Pixels before and after the vote of %d cluster%s\n", counts->clusters,
           counts->clusters == 1 ? "" : "s");
    puts("     Class      Before       After");
    for (int32_t i = 0; i < counts->class_count; i++) {
        const char *name = counts->classes[i].name;
        printf("%10d  %10" PRId64 "  %10" PRId64 "%s%s\n", counts->classes[i].label,
               counts->before[i], counts->after[i], name ? "  " : "", name ? PRINTABLE(name) : "");
    }
}
