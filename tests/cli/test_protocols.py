"""A plug-in's protocol for mutual exclusion gets all that the built-in ones get."""
from harness import SOURCE
from pages import ShellCase

CENTRAL = (SOURCE / "doc/examples/central.c").read_text()
RUN = "--plugin mine.so run mutex --protocol central"

# Suzuki and Kasami's broadcast of requests, with a token that lists every node's last access.
TOKEN = """
#include <string.h>
#include <hopstep/plugin.h>
#include <hopstep/protocol.h>
enum { NODES = 8, TOKEN = 0, REQUEST };
typedef struct { bool holds; hop_word asked[NODES], served[NODES]; } state;
static hop_status plan(hop_run *run, void *data, hop_protocol_shape *shape) {
    shape->state_size = sizeof(state);
    shape->max_words = *(const uint32_t *)shape->user;
    shape->quorums.slots = NODES;
    return HOP_OK;
}
static void pass(hop_peer *peer, state *s) {
    for (hop_id i = 1; i < NODES && s->holds; i++) {
        const hop_id to = (peer->node + i) % NODES;
        if (s->asked[to] > s->served[to]) {
            s->holds = false;
            peer->send(peer, to, &(hop_message){s->served, NODES, TOKEN});
        }
    }
}
static void start(hop_peer *peer) { ((state *)peer->state)->holds = peer->node == 0; }
static void request(hop_peer *peer) {
    state *s = peer->state;
    const hop_word words[] = {peer->node, s->asked[peer->node] + 1};
    if (s->holds)
        return peer->enter(peer);
    s->asked[peer->node]++;
    peer->send_all(peer, &(hop_message){words, 2, REQUEST});
}
static void release(hop_peer *peer) {
    state *s = peer->state;
    s->served[peer->node] = s->asked[peer->node];
    pass(peer, s);
}
static bool receive(hop_peer *peer, const hop_packet *packet) {
    state *s = peer->state;
    if (packet->type == TOKEN) {
        memcpy(s->served, packet->words, sizeof s->served);
        s->holds = true;
        peer->enter(peer);
        return packet->count == NODES;
    }
    s->asked[packet->source] = packet->words[1];
    if (peer->phase == HOP_PEER_IDLE)
        pass(peer, s);
    return packet->count == 2 && packet->words[0] == packet->source;
}
static const hop_protocol token = {
    .size = sizeof token, .name = "token", .user = &(const uint32_t){NODES},
    .type_names = (const char *const[]){"Token", "Request", NULL},
    .plan = plan, .start = start, .request = request, .release = release, .receive = receive};
HOP_PLUGIN(.protocols = (const hop_protocol *const[]){&token, NULL});
"""


class Protocols(ShellCase):
    def compile(self, source, old="", new=""):
        self.assertIn(old, source)
        self.write("mine.c", source.replace(old, new))
        self.shell("mpicc -shared -fPIC -w -o mine.so mine.c "
                   "$(pkg-config --cflags --libs hopstep)")

    def test_it_gets_the_workload_the_counts_and_the_output(self):
        self.compile(CENTRAL)
        self.assertIn("central", self.hopstep("--plugin mine.so list protocols").stdout)
        result = self.record(f"{RUN} torus:3x3 --accesses 2 --jitter 2", ranks=3)["result"]
        self.assertEqual(result["accesses"], 18)
        self.assertEqual(result["messages"], {"request": 16, "grant": 16, "release": 16})
        self.assertNotIn("quorum_size", result)
        self.write("work.txt", "time node\n5 3\n")
        self.hopstep(f"{RUN} line:4 --input work.txt --hold 4 -o out.csv")
        self.assertEqual(self.read("out.csv"), "node,requested,entered,left\n3,5,11,15\n")
        self.refused(f"{RUN} line:4 --delivery tree", "--delivery does not apply")
        self.refused("run mutex ring:4 --delivery tree --fail-links 0:1@3", "routes that stay")
        self.refused(f"{RUN} line:4 --variant textbook", "--variant does not apply")
        self.refused("--plugin mine.so run mutex line:4 --protocol centrl", "central")

    def test_multicasts_carry_any_type_and_several_words(self):
        self.compile(TOKEN)
        for spec in "hypercube:3", "ring:8":
            alone, tree = (self.record(f"--plugin mine.so run mutex {spec} --protocol token "
                                       f"--requesters 1-7 --delivery {how}", ranks=2)
                           for how in ("unicast", "tree"))
            for record in alone, tree:
                self.assertEqual(record["result"]["messages"], {"token": 7, "request": 49})
            self.assertLess(tree["cost"]["packets"], alone["cost"]["packets"])

    def test_consensus_needs_a_round_more_than_crashes(self):
        self.compile((SOURCE / "doc/examples/consensus.c").read_text())
        line = "--plugin mine.so run consensus complete:6 --fail-nodes"
        # Node 0 tells only node 1, which in the second round tells only node 2.
        self.assertEqual(self.record(f"{line} 0@1,1@7 --tolerate 2")["result"]["decision"], 0)
        self.refused(f"{line} 0@1,1@7 --tolerate 1", "not agreed", status=1, ranks=3)
        self.assertEqual(self.record(f"{line} 0@1,1@5 --tolerate 2")["result"]["decision"], 1)

    def test_mistakes_are_caught(self):
        for old, new, status, phrase in (
                ("self->released < self->requesters.count", "self->released < 2", 1, "deadlock"),
                ("if (is_free)", "", 1, "without waiting"),
                ("peer->send(peer, KEEPER, &(hop_message){.type = REQUEST})", "peer->enter(peer)",
                 1, "both in the critical section"),
                ("{.type = GRANT}", "{.type = 3}", 1, "type 3"),
                ("send(peer, KEEPER, &(hop_message){.type = REQUEST})",
                 "send_all(peer, &(hop_message){0})", 1, "has none"),
                ("return true", "return false", 1, "REQUEST from node 0"),
                (".release = release,", "", 2, ".release")):
            with self.subTest(phrase):
                self.compile(CENTRAL, old, new)
                self.refused(f"{RUN} ring:4", phrase, status=status)
