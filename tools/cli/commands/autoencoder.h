/* The autoencoder's commands, and the training options that `cluster` shares with them. */
#ifndef BW_CLI_AUTOENCODER_H
#define BW_CLI_AUTOENCODER_H

#include "options.h"

extern const cli_command autoencoder_train_command;

/* Their settings are a bw_autoencoder_options. */
extern const cli_option autoencoder_options[];

#endif
