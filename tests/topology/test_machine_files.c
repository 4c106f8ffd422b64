/* Files that describe machines: their terminals, delays and bandwidths, read and written. */
#include <hopstep/bits.h>

#include "base/text.h"
#include "io/file.h"
#include "scratch.h"
#include "topology/formats/format.h"
#include "topology/names.h"
#include "topology/spec.h"
#include "unit.h"

/* `option` is NAME=VALUE, or NULL. */
static const hop_topology *load(const char *path, const char *option)
{
    static const hop_option link_options[] = {DELAY_OPTIONS, BANDWIDTH_OPTIONS, {0}};
    hop_options options = {.scope = test_scope};
    options_declare(&options, topology_options);
    options_declare(&options, link_options);
    if (option)
        options_set(&options, hop_format(test_scope, "%.*s", (int)strcspn(option, "="), option),
                    strchr(option, '=') + 1);
    const hop_topology *topology = NULL;
    topology_load(&(topology_loader){.scope = test_scope, .options = &options}, path, &topology);
    return test_scope->status == HOP_OK ? topology : NULL;
}

static const char *marked_name(const hop_topology *topology, hop_id node)
{
    return hop_format(test_scope, "%s%s", graph_marks_terminal(topology, node) ? "*" : "",
                      hop_topology_name(topology, node).text);
}

/* "*a-b@DELAY#BANDWIDTH ", where a is a terminal; or the failure's message. */
static const char *sketch(const hop_topology *topology)
{
    const char *text = topology ? "" : test_scope->message;
    const link_timing network = {.topology = topology};
    for (edge_walk edge = {.topology = topology}; topology && edge_walk_next(&edge);) {
        text = hop_format(test_scope, "%s%s-%s", text, marked_name(topology, edge.from),
                          marked_name(topology, edge.to));
        const edge_walk back = {topology, edge.to, edge.from,
                                topology_return_port(topology, edge.from, edge.port)};
        attribute_walk each = attributes_of(&network, &edge),
                       reverse = attributes_of(&network, &back);
        while (attribute_walk_next(&each)) {
            text = hop_format(test_scope, "%s%c%s", text, "=@#"[each.role], each.value.text);
            ck_assert(attribute_walk_next(&reverse));
            ck_assert_str_eq(each.value.text, reverse.value.text);
        }
        text = hop_format(test_scope, "%s ", text);
    }
    return text;
}

#define FABRIC                                                                             \
    "#\n# Topology file\n\nNon-Chassis Nodes\n\nvendid=0x2c9\nswitchguid=0x1(1)\n"         \
    "Switch\t8 \"S-1\"\t\t# \"leaf\" base port 0 lid 1 lmc 0\n"                            \
    "[1]\t\"H-2\"[1](3) \t\t# \"n1 12xNDR\" lid 2 4xEDR\n"                                 \
    "[2][ext 7]\t\"H-2\"[2](4) \t\t# \"n1 12xNDR\" lid 3 4xFDR10 (scp)\n"                  \
    "[3]\t\"H-3\"[1](5) # \"localhost\" lid 4 1xFDR\n"                                     \
    "[4]\t\"H-4\"[1](6) # \"localhost\" lid 5 4x???\n"                                     \
    "[8]\t\"H-5\"[1](7) # \"Mellanox Technologies Aggregation Node\" lid 6 4xHDR\n\n"      \
    "Ca\t2 \"H-2\"\t\t# \"n1 12xNDR\"\n"                                                   \
    "[1](3) \t\"S-1\"[1]\t\t# lid 2 lmc 0 \"leaf\" lid 1 4xEDR\n"                          \
    "[2](4) \t\"S-1\"[2][ext 7]\t\t# lid 3 lmc 0 \"leaf\" lid 1 4xFDR10\n"                 \
    "Ca 1 \"H-3\" # \"localhost\"\n[1](5) \"S-1\"[3] # lid 4 lmc 0 \"leaf\" lid 1 1xFDR\n" \
    "Ca 1 \"H-4\" # \"localhost\"\n[1](6) \"S-1\"[4] # lid 5 lmc 0 \"leaf\" lid 1 4x???\n"
#define AGGREGATION "Ca 1 \"H-5\" # \"Mellanox Technologies Aggregation Node\"\n[1](7) \"S-1\"[8]\n"
#define GML "graph [ node [ id 0 ] node [ id 1 ] "
#define JSON_NODES "{\"nodes\": [{\"id\": 0}, {\"id\": 1}], "

static const struct {
    const char *name, *text, *expected;
    const char *warning; /* after the file's name; NULL for none */
    const char *option;
} files[] = {
    {"topo", FABRIC AGGREGATION,
     "leaf-*n1 12xNDR#140Gb/s leaf-*H-3#13640Mb/s leaf-*H-4 "
     "leaf-Mellanox Technologies Aggregation Node#200Gb/s ",
     ": merged 1 parallel cable"},
    {"net.txt",
     "Hca 1 \"a\"\r\n[1] \"s\"[1]\r\n\r\nSwitch 2 \"s\"\r\n[1] \"a\"[1]\r\n[2] \"r\"[1]\r\nRt 1 "
     "\"r\"",
     "*a-s s-r ", ": added the reverse of 1 arc, first from s to r"},

    {"t",
     "# c\nswitchname=top Switches=s[0-1]\nSWITCHNAME = s0 Nodes=\"n[08-10,7],\\ # c\ng\"\n"
     "SwitchName=s1 Nodes=r[1-2]n[9-10]x,g",
     "top-s0 top-s1 s0-*n08 s0-*n09 s0-*n10 s0-*n7 s0-*g s1-*g s1-*r1n9x s1-*r1n10x s1-*r2n9x "
     "s1-*r2n10x "},
    {"t.conf", "SwitchName=s Nodes=a LinkSpeed=100\n", "s-*a ", ": did not use LinkSpeed"},
    {"t.conf", "SwitchName=s Nodes=a LinkSpeed=100\n", "s-*a#100Gb/s ", NULL,
     "link-bandwidth=linkspeed:Gb/s"},

    {"g.txt", "3 1 2\n0\n0 2 100Gbps 0.001ms 0\n1 0 25000000000.0 1000ns 0\n",
     "0-*1@1us#25Gb/s 0-*2@1us#100Gb/s "},
    {"g.txt", "2 0 2\n\n0 1 1Gbps 1us 0\n1 0 1Gbps 2us 0.1\n", "0-1@2us#2Gb/s ",
     ": did not use error rate; merged 1 parallel cable"},
    {"g", "4 2 1 1 2 A100\n2 3\n0 2 2400Gbps 0.000025ms 0\n1 3 1Gbps 1us 0",
     "*0-2@25ns#2400Gb/s *1-3@1us#1Gb/s "},
    {"g", "3 1 1 1\n2\n0 2 1Gbps 1us 0\n", "*0-2@1us#1Gb/s "},
    {"g", "3 1 1 1 25000000000 1e11\n2\n0 2 1Gbps 1us 0\n", "*0-2@1us#1Gb/s "},
    {"g", "3 1 1\n2\n0 2 1Gbps 1us 0\n1 2 1Gbps 1us 0\nFirst line: ...", "*0-2@1us#1Gb/s ",
     ":4: stopped here, as ns-3 does, after the first line's 1 links"},
    {"g", "2 0 1\n\n0 1 1Gbps 1us 0\n", "0-1#1Gb/s ", ": did not use delay", "link-delay=none"},
    {"g.txt", "0 1 100 5us\n1 2 100 7us\n", "0-1@5us 1-2@7us ", ": did not use column 3",
     "link-delay=4"},

    {"g",
     "{\"nodes\": [{\"id\": \"1\"}, {\"id\": 1}, {\"id\": [0, 1], \"terminal\": true}], \"edges\": "
     "["
     "{\"source\": 1.0, \"target\": \"1\", \"dist\": 2.5, \"key\": 0, \"more\": {\"x\": 1}},"
     "{\"source\": [0, 1], \"target\": 1}]}",
     "\"1\"-1 1-*(0, 1) ", ": did not use dist"},
    {"g.json",
     "{\"nodes\": [{\"name\": \"a\"}, {\"name\": \"b\"}], \"links\": [{\"source\": 1, \"target\": "
     "0, \"delay\": null}]}",
     "a-b "},
    {"g.json",
     "{\"nodes\": [{\"id\": \"a\"}, {\"id\": \"b\"}], \"links\": [{\"source\": 1, \"target\": 0}]}",
     "a-b "},
    {"g.json",
     "{\"graph\": [], \"nodes\": [{\"id\": 2}, {\"id\": 0}, {\"id\": 1}], \"links\": [{\"source\": "
     "0, \"target\": 1}]}",
     "0-2 "},
    {"g.json",
     JSON_NODES
     "\"directed\": true, \"edges\": [{\"source\": 1, \"target\": 0, \"latency\": 2.5}]}",
     "0-1@3 ", ": added the reverse of 1 arc, first from 1 to 0", "link-delay=latency:steps"},

    {"g.csv", "from,to,Latency,bandwidth\na,b,3,2\nb,a,3,2\nb,c,,1bit\n", "a-b@3#2 b-c#1bit ",
     ": added the reverse of 1 arc, first from b to c"},
    {"g.csv", "from,to,bandwidth\na,b,2\nb,a,2\na,b,3\nb,a,3\n", "a-b#5 ",
     ": merged 1 parallel cable"},
    {"g.csv", "from,to,delay\na,b,9\na,b,2\n", "a-b@2 ", ": merged 1 parallel cable"},
    {"g.csv", "from,to,delay,bandwidth\na,b,9,8\nb,a,2,4\n", "a-b@9#4 ",
     ": took the slower direction of 1 edge, first between a and b"},
    {"g.csv", "from,to,bandwidth\na,b,2\na,b,NA\nb,c,1\n", "a-b b-c#1 ",
     ": merged 1 parallel cable"},
    {"g.csv", "from,to,bandwidth\na,b,2\na,b,NA\n", "a-b#7 ", ": merged 1 parallel cable",
     "bandwidth=5"},
    {"g.csv", "from;to;latency;delay;km\na;b;7;1,5 us;3\n", "a-b@1500ns ",
     ": did not use column 3 (latency) and column 5 (km)"},
    {"g.csv", "from,to,delay\na,b,0.5\nb,c,2us\n", "a-b@500us b-c@2us ", NULL,
     "link-delay=delay:ms"},
    {"g.csv", "from,to,Latency (ms),bandwidth_Gbps\na,b,0.5,10\n", "a-b@500us#10Gb/s "},
    {"g.csv", "from,to,rtt_us\na,b,2\n", "a-b@2us ", NULL, "link-delay=3"},
    {"g.csv", "from,to,delay_us\na,b,2\n", "a-b@2ns ", NULL, "link-delay=3:ns"},
    {"g.csv", "from,to,delay\na,b,2.5\n", "a-b@3 ", NULL, "link-delay=delay:steps"},
    {"g.csv", "from,to,delay_var_ms\na,b,2\n", "a-b ", ": did not use column 3 (delay_var_ms)"},
    {"g.gml", GML "edge [ source 0 target 1 latency_ms 5 delay_us 2 ] ]", "0-1@2us ",
     ": did not use latency"},
    {"g.csv", "from,to,terminals\na,b,source\nb,c,neither\n", "*a-b b-c "},
    {"g.csv", "from,to,terminals\na,b,4\n", "a-b ", ": did not use column 3 (terminals)"},
    {"g.edges", "# source target delay\n1 2 5\n2 3 7\n", "1-2@5 2-3@7 "},
    {"g.edges", "1 2 {'w': [1, 2], 'delay': np.int64(4), 's': 'a, b', 'km': 3}\n2 3 {}\n",
     "1-2@4 2-3 ", ": did not use km"},
    {"g.edges", "# Terminals: 1-2 x-y\n# from to\n1 s\n2 s\ns x-y\n", "*1-s s-*2 s-*x-y "},
    {"g.gml",
     GML
     "directed 1 edge [ source 0 target 1 bandwidth 2 ] edge [ source 1 target 0 bandwidth 2 ] ]",
     "0-1#2 "},
    {"g.gml",
     GML "directed 0 edge [ source 0 target 1 Raw 1e9 ] edge [ source 1 target 0 Raw 1e10 ] ]",
     "0-1#11Gb/s ", ": merged 1 parallel cable", "link-bandwidth=Raw:b/s"},
    {"g.gml", GML "edge [ source 0 target 1 latency 5 delay 2 ] ]", "0-1@2 ",
     ": did not use latency"},
    {"g.anynet", "router 0 node 0 5 node 1 router 1 100\nrouter 1 router 0\n",
     "0-*n0@5 0-*n1@1 0-1@100 "},
    {"g.anynet", "router 0 node 0 5 node 1\n", "0-*n0@5 0-*n1 ", NULL, "delay=3"},
    {"g.anynet", "router 0 node 0 node 1\n", "0-*n0 0-*n1 "},
    {"g.anynet", "router 0 node 0 router 1\nrouter 1 router 0\n", "0-*n0 0-1 "},
    {"g.graph", "2 1 1\n2 7\n1 7\n", "1-2 ", ": did not use weight"},
    {"g.graph", "2 1 1\n2 7\n1 7\n", "1-2@7 ", NULL, "link-delay=weight"},
    {"g.gr", "p sp 2 2\na 1 2 7\na 2 1 7\n", "1-2@7ns ", NULL, "link-delay=weight:ns"},
    {"g.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 4\n", "1-2#4 ", NULL,
     "link-bandwidth=weight"},
    {"g.adjmat", "0 1 0\n1 0 3\n0 3 0\n", "0-1@1 1-2@3 ", NULL, "link-delay=weight"},
#ifdef HAVE_LIBXML2
    {"g.graphml",
     "<graphml><key id='d' for='edge' attr.name='delay'><default>4</default></key>"
     "<graph edgedefault='directed'><node id='a'/><node id='b'/><node id='c'/>"
     "<edge source='a' target='b'><data key='d'>1us</data></edge><edge source='b' "
     "target='c'/></graph></graphml>",
     "a-b@1us b-c@4 ", ": added the reverse of 2 arcs, first from a to b"},
#endif
#ifdef HAVE_CGRAPH
    {"g.dot", "graph { a -- b [bandwidth=2]; b -- a [bandwidth=3, len=2] }", "a-b#5 ",
     ": did not use len; merged 1 parallel cable"},
#endif
};

START_TEST(a_file_gives_its_machine)
{
    const char *const warnings = scratch_warnings(), *const path = scratch_file(files[_i].name,
                                                                                files[_i].text);
    ck_assert_str_eq(sketch(load(path, files[_i].option)), files[_i].expected);
    ck_assert_str_eq(warnings, files[_i].warning
                                   ? hop_format(test_scope, "%s%s\n", path, files[_i].warning)
                                   : "");
}
END_TEST

static const struct {
    const char *name, *text, *message, *option;
} faults[] = {
    {"topo", FABRIC, "topo:13: an edge ends at 'H-5'"},
    {"topo", FABRIC AGGREGATION "[2] \"S-", "is the file cut off?"},
    {"topo", "SW 1 3 0x01 4x EDR - CA 2 1 0x03 ( 'leaf' - 'n1' )\n", "without -p"},
    {"t", "SwitchName=a Switches=b\n", "t:1: an edge ends at 'b'"},
    {"t", "SwitchName=a Nodes=x\n\nSwitchName=a \\\n Nodes=y\n",
     "t:3: the switch 'a' is defined again"},
    {"t", "SwitchName=a Nodes=x Switches=b\n", "either Nodes or Switches"},
    {"t", "SwitchName=a Nodes=b\nSwitchName=b Nodes=c\n", "both a switch and a node"},
    {"t", "SwitchName=a Nodes=n[3-1]\n", "no list of names"},
    {"t", "SwitchName=a Nodes=n[1-3\n", "no list of names"},
    {"t", "SwitchName=a Nodes=n[0-9999][0-9999]\n", "the limit for a graph file"},
    {"t", "SwitchName=a Nodes=x, y\n", "'y' stands where"},
    {"topology.yaml", "---\n- topology: t\n  tree:\n    switches:\n      - switch: s\n",
     "topology.yaml is not read; write its tree as in topology.conf"},
    {"t.txt", "# site\n- topology: t\n  flat: true\n", "topology.yaml is not read"},
    {"t", "BlockName=b Nodes=n[1-4]\n", "another plugin"},
    {"g", "3 1 2\n2\n0 2 1Gbps 1us 0\n", "ends after 1 of its 2 links"},
    {"g", "3 1 1\n2\n0 3 1Gbps 1us 0\n", "g:3: a link's second node must be from 0 to 2"},
    {"g", "3 2 1\n2 2\n0 2 1Gbps 1us 0\n", "listed twice"},
    {"g", "3 1 1\n2\n0 2 1Gbps 1us\n", "rate of errors"},
    {"g.json", "{\"nodes\": [\n{\"id\": 0},", "g.json:2: the JSON is malformed"},
    {"g.json", "{\"elements\": []}", "a list of \"nodes\""},
    {"g.json", JSON_NODES "\"edges\": [{\"source\": 0, \"target\": \"1\"}]}",
     "edge 1 ends at \"1\""},
    {"g.json", "{\"nodes\": [{\"id\": 1}, {}], \"edges\": []}", "a second node has the id 1"},
    {"g.csv", "from,to,delay\na,b,3\nb,c,high\n", "g.csv:3: a delay is steps or a time"},
    {"g.csv", "from,to,latency\na,b,1.0\nb,c,2e-3\n", "g.csv:3: the delay 2e-3 is no whole number"},
    {"g.gml", GML "edge [ source 0 target 1 delay 0.2 ] ]", "--link-delay NAME:ms"},
    {"g.csv", "from,to,bandwidth\na,b,0\n", "not '0'"},
    {"g.csv", "from,to,bandwidth\na,b,1\na,b,1Gb/s\n", "use one unit"},
    {"g.csv", "from,to,km\na,b,1\n", "no such name", "link-delay=ms"},
    {"g.csv", "from,to,km\na,b,1\n", "'km' is no unit", "link-delay=3:km"},
    {"g.edges", "1 2 5\n2 3 5\n", "no column beside", "link-delay=2"},
    {"g.edges", "# Terminals: 1-3\n# from to\n1 2\n", "the terminal '3' is in no row"},
    {"g.gml", GML "edge [ source 0 target 1 km 4 ] ]", "of that name; the file has km",
     "link-delay=ms"},
};

START_TEST(a_faulty_file_is_refused)
{
    ck_assert_ptr_null(load(scratch_file(faults[_i].name, faults[_i].text), faults[_i].option));
    ck_assert_msg(strstr(test_scope->message, faults[_i].message), "%s", test_scope->message);
}
END_TEST

static const hop_topology *copy_as(const hop_topology *graph, const char *name)
{
    const graph_format *format = NULL;
    output_file *file = NULL;
    assert_ok(graph_format_choose(test_scope, NULL, NULL, name, &format));
    assert_ok(file_create(test_scope, scratch_path(name), &file));
    assert_ok(format->write(test_scope, &(link_timing){.topology = graph}, file->stream));
    assert_ok(file_commit(file));
    return load(file->path, NULL);
}

static const char *const copies[] = {
    "copy.edges",   "copy.csv", "copy.gml", "copy.json",
#ifdef HAVE_LIBXML2
    "copy.graphml",
#endif
#ifdef HAVE_CGRAPH
    "copy.dot",
#endif
};

START_TEST(an_export_keeps_terminals_and_values)
{
    const hop_topology *const graphs[] = {
        test_topology("fattree:4"), load(scratch_file("topo", FABRIC AGGREGATION), NULL),
        load(scratch_file("g.csv",
                          "from,to,delay,bandwidth,terminals\n3,9,7,,source\n4,9,,0.1,source\n"
                          "6,9,1.5ns,1e10,source\n9,10,NA,NA,neither\n11,11,,,both\n"),
             NULL)};
    for (size_t i = 0; i < HOP_COUNT_OF(graphs); i++) {
        const hop_topology *const copy = copy_as(graphs[i], copies[_i]);
        ck_assert_str_eq(sketch(copy), sketch(graphs[i]));
        ck_assert_uint_eq(topology_terminal_count(copy), topology_terminal_count(graphs[i]));
    }
}
END_TEST

START_TEST(the_simulators_formats_come_back)
{
    const hop_topology *graph =
        load(scratch_file("g", "3 1 2\n0\n0 2 54.56Gbps 25ns 0\n0 1 1Mbps 1.5ns 0\n"), NULL);
    ck_assert_str_eq(sketch(copy_as(graph, "copy.ns3")), sketch(graph));
    graph = load(scratch_file("g.anynet", "router 0 node 0 5 router 1 9\nrouter 1 node 1\n"), NULL);
    const hop_topology *const copy = copy_as(graph, "copy.anynet");
    ck_assert_str_eq(sketch(copy), sketch(graph));
    ck_assert_str_eq(scratch_read(copy->spec),
                     "router 0 node 0 5 router 1 9\nrouter 1 router 0 9 node 1\n");
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_file_gives_its_machine, 0, HOP_COUNT_OF(files));
    tcase_add_loop_test(tests, a_faulty_file_is_refused, 0, HOP_COUNT_OF(faults));
    tcase_add_loop_test(tests, an_export_keeps_terminals_and_values, 0, HOP_COUNT_OF(copies));
    tcase_add_test(tests, the_simulators_formats_come_back);
}

HOP_BUILTIN const test_suite machine_files_suite = {.name = "machine-files",
                                                    .add_tests = add_tests};
