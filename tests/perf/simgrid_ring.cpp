/* A ring allreduce on a torus in SimGrid: an S4U actor for each node, and the plain CM02 network
 * model, without cross traffic and without TCP's window. One word stands for each piece. Prints the
 * simulated seconds, and those that the simulation took, without its set-up.
 *
 *   simgrid_ring SIDE BYTES BYTES_PER_SECOND DELAY_SECONDS
 */
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include <simgrid/s4u.hpp>

namespace s4u = simgrid::s4u;

namespace
{

struct ring {
    size_t nodes;
    uint64_t piece_bytes;
    std::vector<s4u::Mailbox *> inboxes;
    size_t wrong_sums = 0;
};

/* Piece j of node i starts as i + j. A send does not wait for its receiver. */
void play_node(ring &network, size_t node)
{
    const size_t nodes = network.nodes;
    std::vector<uint64_t> pieces(nodes);
    for (size_t piece = 0; piece < nodes; piece++)
        pieces[piece] = node + piece;
    size_t piece = node;
    for (size_t round = 0; round < 2 * (nodes - 1); round++) {
        s4u::Mailbox *const next = network.inboxes[(node + 1) % nodes];
        next->put_init(new uint64_t(pieces[piece]), network.piece_bytes)->detach();
        piece = (piece + nodes - 1) % nodes;
        const uint64_t arrived = *network.inboxes[node]->get_unique<uint64_t>();
        pieces[piece] = round < nodes - 1 ? pieces[piece] + arrived : arrived;
    }
    for (piece = 0; piece < nodes; piece++)
        network.wrong_sums += pieces[piece] != nodes * (nodes - 1) / 2 + nodes * piece;
}

} // namespace

int main(int argc, char **argv)
{
    s4u::Engine engine(&argc, argv);
    if (argc != 5) {
        std::fputs("usage: simgrid_ring SIDE BYTES BYTES_PER_SECOND DELAY_SECONDS\n", stderr);
        return 2;
    }
    s4u::Engine::set_config("network/model:CM02");
    s4u::Engine::set_config("network/crosstraffic:0");
    s4u::Engine::set_config("network/TCP-gamma:0");
    s4u::Engine::set_config("contexts/stack-size:64");
    const unsigned long side = std::stoul(argv[1]);
    ring network{side * side, std::stoull(argv[2]) / (side * side), {}};

    std::vector<s4u::Host *> hosts(network.nodes);
    const auto add_host = [&hosts](s4u::NetZone *zone, const auto &, unsigned long node) {
        hosts[node] = zone->create_host(std::to_string(node), 1e9)->seal();
        return std::make_pair(hosts[node]->get_netpoint(), nullptr);
    };
    s4u::create_torus_zone("torus", nullptr, {side, side}, {add_host, {}, {}}, std::stod(argv[3]),
                           std::stod(argv[4]), s4u::Link::SharingPolicy::SPLITDUPLEX)
        ->seal();
    for (size_t node = 0; node < network.nodes; node++) {
        network.inboxes.push_back(s4u::Mailbox::by_name(std::to_string(node)));
        s4u::Actor::create("node", hosts[node], [&network, node] { play_node(network, node); });
    }

    const auto start = std::chrono::steady_clock::now();
    engine.run();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (network.wrong_sums > 0) {
        std::fputs("simgrid_ring: wrong sums\n", stderr);
        return 1;
    }
    std::printf("%.9f %.6f\n", s4u::Engine::get_clock(), taken.count());
}
