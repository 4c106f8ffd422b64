/* `run --explore N`: one command line under seed after seed, until one fails. */
#ifndef CLI_EXPLORE_H
#define CLI_EXPLORE_H

#include "cli/command.h"
#include "run/driver.h"

extern const hop_option explore_options[];

/* Collective. Emits the record of the last seed tried, and fails with HOP_FAILED if that did. */
hop_status explore_seeds(const invocation *call, const run_request *request);

#endif
