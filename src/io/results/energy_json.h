/* Energy as JSON. Both return NULL when memory runs out. */
#ifndef BW_IO_ENERGY_JSON_H
#define BW_IO_ENERGY_JSON_H

#include <bandwise/energy.h>

#include <jansson.h>

/* The total's figure and each rail's. */
json_t *bw_energy_usage_to_json(const bw_energy_rails *rails, const bw_energy_usage *usage);

/* The same, with what is known of the rails themselves. */
json_t *bw_energy_to_json(const bw_energy_rails *rails, const bw_energy_usage *usage);

#endif
