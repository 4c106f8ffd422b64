#include "run/costs.h"

#include <math.h>

#include "run/link_loads.h"
#include "run/networks.h"
#include "topology/vlsi.h"

static hop_status record_cost(hop_run *run)
{
    const network *const net = physical_network(run);
    const record *const out = &run->record;
    record_count(out, "cost.steps", net->cost.steps);
    if (net->model.timing.physical || run->network.model.timing.physical)
        record_real(out, "cost.seconds",
                    (double)net->cost.steps * (double)net->model.timing.step_picoseconds / 1e12);
    record_count(out, "cost.packets", net->cost.packets);
    record_count(out, "cost.words", net->cost.words);
    record_count(out, "cost.critical_words", net->cost.critical_words);
    record_count(out, "cost.max_queue", net->cost.max_queue);
    record_count(out, "cost.phases", run->network.cost.phases);
    if (has_faults(run))
        HOP_TRY(faults_record(&run->network, net, out));
    if (net->topology->two_level) {
        record_count(out, "cost.intra_steps", net->cost.class_steps[HOP_INTRA]);
        record_count(out, "cost.inter_steps", net->cost.class_steps[HOP_INTER]);
    }
    if (net->flow.buffer > 0) {
        record_count(out, "result.packet_flits", net->flow.flits);
        record_count(out, "result.vcs", net->flow.vcs);
        record_count(out, "result.vc_classes", net->flow.classes);
    }
    if (!net->link_loads)
        return HOP_OK;
    uint64_t most = 0;
    HOP_TRY(link_loads_max(net, &most));
    record_count(out, "cost.max_link_load", most);
    return HOP_OK;
}

/* What the algorithm knows of its steps holds on its own network, not on a host. The variants
 * only slow it down, so they keep its lower bound. */
static void record_bounds(hop_run *run)
{
    const network *const guest = &run->network, *const physical = physical_network(run);
    const record *const out = &run->record;
    const double steps = (double)physical->cost.steps;
    if (run->expected_steps != HOP_UNKNOWN && !hop_option_given(run->options, "io-nodes") &&
        physical == guest && model_is_plain(&guest->model))
        record_count(out, "bounds.expected_steps", run->expected_steps);
    if (run->lower_steps != HOP_UNKNOWN && physical == guest)
        record_count(out, "bounds.lower_steps", run->lower_steps);
    if (physical != guest) {
        record_count(out, "result.guest_steps", guest->cost.steps);
        record_real(out, "result.embedding_slowdown",
                    guest->cost.steps > 0 ? steps / (double)guest->cost.steps : 1);
    }
}

/* A link that carries w bits a step is w wires, which widen the chip w times in both directions. */
static void record_area(hop_run *run)
{
    enum { SAMPLE_BYTES = 1 << 30 };
    const network *const net = physical_network(run);
    const link_timing *const timing = &net->model.timing;
    const hop_quantity bandwidth = timing->options[ORDINARY_LINK].bandwidth;
    const bool has_bandwidth = bandwidth.unit != HOP_NO_VALUE;
    const double wires =
        has_bandwidth
            ? ceil(8.0 * SAMPLE_BYTES / (double)timing_occupancy(timing, bandwidth, SAMPLE_BYTES))
            : 1;
    const double area = vlsi_area(net->topology) * wires * wires, steps = (double)net->cost.steps;
    if (area == 0 || !(timing->wire_delay || (has_bandwidth && wires == 1)))
        return;
    record_set(&run->record, "result.area", vlsi_area_json(area));
    record_real(&run->record, "result.area_time_squared", area * steps * steps);
    if (!has_bandwidth && net->cost.words > net->cost.packets)
        hop_warn(net->scope, "area_time_squared lets one wire carry a whole packet in a step; "
                             "--bandwidth 1bit makes the links bit-serial");
}

hop_status costs_record(hop_run *run)
{
    HOP_TRY(record_cost(run));
    record_bounds(run);
    record_area(run);
    return HOP_OK;
}
