/* bandwise terrain */
#include "command.h"

static const cli_command *const subcommands[] = {
    &terrain_train_command,
    &terrain_classify_command,
    &terrain_cost_command,
    &terrain_route_command,
    NULL,
};

const cli_command terrain_command = {
    .name = "terrain",
    .summary = "Learn terrain from an overhead image, and plan routes over it",
    .subcommands = subcommands,
};
