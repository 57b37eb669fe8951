/* The commands. A new one is its own file in commands/, a line here and a line in the list in
 * main.c. */
#ifndef BW_CLI_COMMAND_H
#define BW_CLI_COMMAND_H

#include <bandwise/bandwise.h>

typedef struct cli_command {
    const char *name;
    const char *summary; /* one line, for the list of commands */
    const char *usage;   /* what follows the name */
    const char *details; /* the rest of its help */
    const char *example; /* what follows the name */
    int min_operands;
    int max_operands; /* or ANY_NUMBER */
    bool paired_operands;
    /* argv[0] is the command's name. main() prints the error. */
    bw_status (*run)(int argc, char **argv, bw_error *error);
    /* In place of all but the name and summary: a list that ends with NULL, in which each name is
     * both words, such as "terrain train". */
    const struct cli_command *const *subcommands;
} cli_command;

#define PROGRAM_SUMMARY "Classifies hyperspectral images on OpenCL and CUDA devices"
#define ANY_NUMBER INT32_MAX

extern const cli_command autoencoder_command;
extern const cli_command bench_command;
extern const cli_command calibrate_command;
extern const cli_command classify_command;
extern const cli_command cluster_command;
extern const cli_command compare_command;
extern const cli_command convert_command;
extern const cli_command devices_command;
extern const cli_command energy_command;
extern const cli_command evaluate_command;
extern const cli_command faces_command;
extern const cli_command info_command;
extern const cli_command knn_command;
extern const cli_command monitor_command;
extern const cli_command pca_command;
extern const cli_command report_command;
extern const cli_command terrain_command;
extern const cli_command terrain_classify_command;
extern const cli_command terrain_cost_command;
extern const cli_command terrain_route_command;
extern const cli_command terrain_train_command;
extern const cli_command train_command;
extern const cli_command tune_command;
extern const cli_command view_command;

/* In the order of bw_filter, ending with NULL in the place of BW_FILTER_AUTO. */
extern const char *const filter_names[];

/* In the order of bw_pca_method, ending with NULL. */
extern const char *const pca_method_names[];

#endif
