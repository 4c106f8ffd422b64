#include <hopstep/bits.h>

#include "io/file.h"
#include "scratch.h"
#include "topology/formats/format.h"
#include "topology/names.h"
#include "topology/spec.h"
#include "unit.h"

static const hop_topology *load(const char *path, const char *class_name)
{
    hop_options options = {.scope = test_scope};
    options_declare(&options, topology_options);
    if (class_name)
        options_set(&options, "link-class", class_name);
    const hop_topology *topology = NULL;
    topology_load(&(topology_loader){.scope = test_scope, .options = &options}, path, &topology);
    return test_scope->status == HOP_OK ? topology : NULL;
}

/* "a-b b=c d ", where = is an inter link and d has no edge; or the failure's message. */
static const char *sketch(const hop_topology *topology)
{
    if (!topology)
        return test_scope->message;
    const char *text = "";
    for (edge_walk edge = {.topology = topology}; edge_walk_next(&edge);)
        text =
            hop_format(test_scope, "%s%s%c%s ", text, hop_topology_name(topology, edge.from).text,
                       topology_link_class(topology, edge.from, edge.port) == HOP_INTER ? '=' : '-',
                       hop_topology_name(topology, edge.to).text);
    for (hop_id node = 0; node < topology->nodes; node++)
        if (hop_topology_degree(topology, node) == 0)
            text = hop_format(test_scope, "%s%s ", text, hop_topology_name(topology, node).text);
    return text;
}

#define MTX "%%MatrixMarket matrix "
#define GML_NODES "graph [ node [ id 0 ] node [ id 1 ]\n"

typedef struct example {
    const char *name, *text, *expected, *class_name;
} example;

static const example quirks[] = {
    {"g.txt", "# Nodes: 3 Edges: 4\r\n70\t5\r\n5\t70\r\n5 9\r\n9\t9\r\n", "5-9 5-70 "},
    {"g.adj", "#Source, Destination\n2, 0\n0,1\n", "0-1 0-2 "},
    {"g.edges", "a b\nb c\n", "a-b b-c "},
    {"g.edges", "a b\nc d\n", "a-b c-d "},
    {"g.edges", "u v\nv w\n", "u-v v-w "},
    {"g.edges", "node1 node2\nnode2 node3\n", "node1-node2 node2-node3 "},
    {"g.edges", "node1 node2\nnode3 node4\n", "node1-node2 node3-node4 "},
    {"g.edges", "host_a host_b\nhost_b host_c\n", "host_a-host_b host_b-host_c "},
    {"g.edges", "start end\nend next\n", "start-end end-next "},
    {"g.edges", "# 3 4\n1 2\n3 4\n", "1-2 3-4 "},
    {"g.csv", "Parent,Child\na,b\na,c\n", "a-b a-c "},
    {"g.csv", "switch_a,switch_b\ns1,s2\n", "s1-s2 "},
    {"g.edges", "hub 1\n1 2\n", "hub-1 1-2 "},
    {"g.edges", "a b\nc d 2.5\nd e 1\n", "a-b c-d d-e "},
    {"g.edges", "1 2 {}\n2 3 {'w': 1, 'kind': 'x'}\n", "1-2 2-3 "},
    {"g.edges", "1 2 {'k': 'intra'}\n2 3 {'w': 1, 'k': 'inter'}\n", "1-2 2=3 ", "k"},
    {"g.edges", "1 2 intra\n2 3 INTER\n", "1-2 2=3 ", "3"},
    {"g.edges", "2.0 1.0e+01\n2.0 1.0\n", "1-2 2-10 "},
    {"g.edges", "00 01\n01 11\n", "00-01 01-11 "},
    {"g.csv", "Campus links\nSource;Target\nNew York;B\nB;C\n", "New York-B B-C "},
    {"g.csv", "one,other,km\na,b,1\nb,c,2\n", "a-b b-c "},
    {"g.csv", "id,kind,from,to\n1,inter,a,b\n2,intra,b,c\n", "a=b b-c ", "Kind"},
    {"g.csv", "Stadt;Nachbar;Art\na;b;inter\nb;c;intra\n", "a=b b-c ", "Art"},
    {"g.csv", ",x,y\n0,5,6\n1,6,7\n", "5-6 6-7 "},
    {"g.csv", "# Names are as written.\nsource,target\nsource,a\na,target\n", "source-a a-target "},
    {"g.csv", "source,target,km\nsource,a,1\na,target,2\n", "source-a a-target "},
    {"g.edges", "src dst\nsrc a\na dst\n", "src-dst src-a dst-a "},
    {"g.csv", "node1,node2\nnode2,node3\n", "node1-node2 node2-node3 "},
    {"g.csv", "edge_id,source_id,target_id\n1,a,b\n2,b,c\n", "a-b b-c "},
    {"g.csv", "LinkId,ToNode,FromNode,Gbps\n9,1,2,10\n8,2,3,10\n", "1-2 2-3 "},
    {"g.csv", "id,switch_a,switch_b\n0,1,2\n1,2,3\n", "1-2 2-3 "},
    {"g.csv", "from,to\n#a,#b\n# note\n#b,c\n", "#a-#b #b-c "},
    {"g.txt", "from to\n#a #b\n# note\nc #b # note\n", "#a-#b #b-c "},
    {"g.edges", "0,0 0,1\n0,1 1,1\n", "0,0-0,1 0,1-1,1 "},
    {"g.edges", "A,x B,y 1\nB,y C 2.5\nA,x C 1\n", "A,x-B,y A,x-C B,y-C "},
    {"g.edges", "(0, 0) (0, 1) {}\n(0, 1) (1, 1) {'w': 1}\n", "(0, 0)-(0, 1) (0, 1)-(1, 1) "},
    {"g.edges", "(0, 0) (0, 1)\n", "(0, 0)-(0, 1) "},
    {"g.edges", "1 2\t0.5\n2 3\t1.5\n", "1-2 2-3 "},
    {"g.txt", "New York,La Paz\nLa Paz,San Jose\n", "New York-La Paz La Paz-San Jose "},
    {"g.txt", "1 2 3\n1 3 4\n1 4 2\n", "1-2 1-3 1-4 "},
    {"g.txt", "1 0 7\n2 0 8\n3 0 9\n", "0-1 0-2 0-3 "},
    {"g.txt", "hub a fibre\nhub b copper\nhub c fibre\n", "hub-a hub-b hub-c "},
    {"g.csv", "from,to,source\na,b,web\nb,c,map\n", "a-b b-c "},
    {"g.csv", "source,from_node,to_node\nweb,a,b\nmap,b,c\n", "a-b b-c "},
    {"g.csv", "src_port,src_node,dst_port,dst_node\n7,a,7,b\n8,b,8,c\n", "a-b b-c "},
    {"g.csv", "FromID,FromName,ToID,ToName\n1,a,2,b\n2,b,3,c\n", "1-2 2-3 "},
    {"g.csv", "cost,start,end\n3,1,2\n2,2,3\n", "1-2 2-3 "},
    {"g.csv", "link,router_a,port_a,router_b,port_b\n1,10,1,11,1\n2,11,2,12,1\n", "10-11 11-12 "},
    {"g.csv", "a,b,start,end\n1,2,0,5\n2,3,0,7\n", "1-2 2-3 "},
    {"g.txt", "\"from\" \"to\"\n\"1\" 5 6\n\"2\" 6 7\n", "5-6 6-7 "},
    {"g.csv", "node,1,2,3\n1,0,1,0\n2,1,0,1\n3,0,1,0\n", "1-2 2-3 "},
    {"g.txt", "   1 2 3\n1  0 1 0\n2  1 0 1\n3  0 1 0\n", "1-2 2-3 "},
    {"g.txt", "0: [1, 2]\n1: [0]\n2: [0]\n", "0-1 0-2 "},
    {"g.adjlist", "Cube graph\n0:1,2\n1 -> 2\n2 0,1\n", "0-1 0-2 1-2 "},
    {"g.adjlist", "node,neighbours\na,\"b, c\"\nb,c\n", "a-b a-c b-c "},
    {"g.adjlist", "(0, 0) (0, 1) (1, 0)\n(0, 1)\n(1, 0)\n", "(0, 0)-(0, 1) (0, 0)-(1, 0) "},
    {"g.adjlist", "0,0 0,1 1,0\n0,1\n1,0\n", "0,0-0,1 0,0-1,0 "},
    {"g.adjlist", "Ann Lee,e,f\ne\nf\n", "Ann Lee-e Ann Lee-f "},
    {"g.txt", "0 1 5\n1 2 3\n2 0 4\n", "0-1 0-2 1-2 "},
    {"g.txt", "0 1 1\n0 2 1\n0 3 1\n", "0-1 0-2 0-3 "},
    {"g.txt", "# Nodes: 2 Edges: 2\n0 1\n0 0\n1 1\n", "0-1 "},
    {"g.txt", "0 1 2\n1 0\n2 0\n3\n", "0-1 0-2 3 "},
    {"g.txt", "a b c\nb a\nc a\n", "a-b a-c "},
    {"g.adj", "0: 1 2\n1: 2\n2:\n", "0-1 0-2 1-2 "},
    {"g.adj", "0: 1, 2\n1: 0, 2\n2: 0, 1\n", "0-1 0-2 1-2 "},
    {"g.txt", "4 3\n2 3 4\n1\n1\n1\n", "1-2 1-3 1-4 "},
    {"g.txt", "4\n1 2 3\n0\n0\n0\n", "0-1 0-2 0-3 "},
    {"g.adjlist", "# networkx\n0 1 2\n1 2\n2\n", "0-1 0-2 1-2 "},
    {"g.csv", "0,1,0\n1,0,1\n0,1,0\n", "0-1 1-2 "},
    {"g.csv", "0;2,5;0\n0;0;7\n0;0;0\n", "0-1 1-2 "},
    {"g.csv", ",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n", "a-b b-c "},
    {"g.csv", "x,y,z\n0,1,0\n1,0,1\n0,1,0\n", "x-y y-z "},
    {"g.csv", "name,a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n", "a-b b-c "},
    {"g.csv", ",1,2,3\n1,0,1,0\n2,1,0,1\n3,0,1,0\n", "1-2 2-3 "},
    {"g.csv", ",0,1,2\n0,0.0,1.0,0.0\n1,1.0,0.0,1.0\n2,0.0,1.0,0.0\n", "0-1 1-2 "},
    {"g.txt", "c made by hand\np edge 4 2\ne 1 2\ne 2 3\n", "1-2 2-3 4 "},
    {"g", "p sp 2 2\na 1 2 7\na 2 1 7\n", "1-2 "},
    {"g.txt", MTX "coordinate pattern general\n2 2 1\n1 2\n", "1-2 "},
    {"g.gml", "graph [ node [ id 0 label \"&Uuml;&yuml;&x;\" ] ]", "Üÿ&x; "},
    {"g.gml", GML_NODES "node [ id 2 isGroup 1 ] ]", "0 1 "},
    {"g.graph", "% c\n4 2\n2\n1 4\n\n% c\n2\n\n", "1-2 2-4 3 "},
    {"g.graph", "2 1 111 2\n9 8 7 2 5\n9 8 7 1 5\n", "1-2 "},
    {"g.mtx", MTX "coordinate real general\n% c\n\n3 3 3\n1 2 .5\n2 1 1\n3 3 1\n", "1-2 3 "},
    {"g.mtx", MTX "array integer symmetric\n3 3\n0\n0\n4\n0\n1\n0\n", "1-3 2-3 "},
    {"g.mtx", MTX "array real skew-symmetric\n3 3\n1\n0\n1\n", "1-2 2-3 "},
    {"g.gml", "Creator \"a\n[b\" graph[edge[source 7 target 2]node[id 7]node[id 2]]", "2-7 "},
    {"g.gml", "graph [ node [ id 0 label \"&#233;&amp;\" ] node [ id 1 label \"b\" ] ]", "é& b "},
    {"g.gml", "graph [ node [ id 0 label \"x\" ] node [ id 1 label \"x\" ] ]", "0 1 "},
    {"g.gml", GML_NODES "edge [ source 0 target 1 k \"inter\" ] ]", "0=1 ", "k"},
    {"g.anynet", "router 0 node 0 5 router 1 2\nnode 1 router 1\n", "0-n0 0-1 1-n1 "},
#ifdef HAVE_LIBXML2
    {"g.graphml",
     "<graphml><key id='d' attr.name='k'><default>intra</default></key><graph>"
     "<edge source='a' target='b'><data key='d'> inter\n</data></edge><edge source='b' "
     "target='c'/><node id='a'/><node id='b'/><node id='c'/></graph></graphml>",
     "a=b b-c ", "k"},
    {"g.graphml",
     "<graphml><graph><node id='r'><graph><node id='a'/></graph></node><node id='b'/>"
     "<edge source='a' target='b'/></graph></graphml>",
     "a-b "},
#endif
#ifdef HAVE_CGRAPH
    {"g.dot", "digraph { edge [k=intra]; a -> {b c}; c -> d [k=inter]; e }", "a-b a-c c=d e ", "k"},
#endif
};

START_TEST(quirky_files_are_read)
{
    const example *const file = &quirks[_i];
    ck_assert_str_eq(sketch(load(scratch_file(file->name, file->text), file->class_name)),
                     file->expected);
}
END_TEST

static const example faults[] = {
    {"g", "1 2\n", "give --graph-format"},
    {"g.edges", "", "no nodes"},
    {"g.edges", "1 2\n2 3\n3", "g.edges:3: 1 field"},
    {"g.edges", "1 2\n2 3\n3 1,000\n4 5\n", "g.edges:3: '1,000' is not a whole number"},
    {"g.edges", "7 8\n007 9\n", "both '7' and '007'"},
    {"g.edges", "# Nodes: 4 Edges: 3\n1 2\n2 3\n", "g.edges:3: the file ends with 3 nodes"},
    {"g.edges", "a caf\xE9\n", "--encoding"},
    {"g.csv", "Stadt,Nachbar\na,b\nb,c\n", "g.csv:1: 'Stadt,Nachbar' may be a header or an edge"},
    {"g.csv", "source,target\nsource,a\na,target\n", "g.csv:1: 'source,target' may be a header"},
    {"g.txt", "3 3\n0 1\n1 2\n2 0\n", "g.txt:1: '3 3' may be an edge, or the counts"},
    {"g.txt", "# c\n3 2\n0 1\n1 2\n", "--skip-rows 2"},
    {"g.txt", "3 3 2\n1 2 1\n2 3 1\n", "the counts"},
    {"g.txt", "9 4\n1 2\n2 3\n3 4\n4 5\n", "the counts"},
    {"g.txt", "3 2\n0 1 0.5\n1 2 0.5\n", "g.txt:1: 2 fields"},
    {"g.txt", "3\n0 1\n1 2\n", "g.txt:1: 1 field"},
    {"g.txt", "Oslo Bern\nBern Room 5\nOslo Rome\n", "g.txt:2: 3 fields"},
    {"g.csv", "New York,Rome\nSan Jose,Bern,5\nLa Paz,Rome\n", "g.csv:2: 3 fields"},
    {"g.txt", "0 1 2\n1 2\n2\n", "--graph-format adjacency"},
    {"g.txt", "1 4\n0 2\n1 3\n2 4\n0 3\n", "--graph-format adjacency"},
    {"g.txt", "0,0 0,1\n0,0 1,0\n", "--separator"},
    {"g.txt", "a -> b\nb -> c\n", "--columns 1,3"},
    {"g.csv", "e1,a,b\ne2,b,c\n", "--columns 2,3"},
    {"g.csv", "100,0,1\n101,1,2\n102,2,0\n", "--columns 2,3"},
    {"g.csv", "link,0,1\nlink,2,3\n", "--columns 2,3"},
    {"g.csv", "id,kind,from,other\n1,x,a,b\n", "does not tell"},
    {"g.csv", "from,to\n1,2\n#2,3\n3,4\n", "g.csv:3: '#2' is not a whole number"},
    {"g.csv", "0,1,2\n0,1,1\n1,0,1\n1,1,0\n", "--graph-format matrix"},
    {"g.csv", "0,1,0\n1,0,1\n0,1,0\n1,1,0\n", "an adjacency matrix is square"},
    {"g.csv", ",b,a,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n", "row 1 but column 2"},
    {"g.csv", "0,1,0,x\n1,0,1,y\n0,0,0,z\n", "an adjacency matrix with other columns"},
    {"g.csv", "src_ip,src_port,dst_ip,dst_port\na,1,b,1\nb,2,c,2\n", "does not tell"},
    {"g.csv", "node,n1,n2\n0,1,3\n1,0,2\n2,1,3\n3,0,2\n", "--graph-format adjacency"},
    {"g.csv", "0:1,3\n1:0,2\n2:1,3\n3:0,2\n", "--graph-format adjacency"},
    {"g.txt", "Cube graph\n0: 1 2\n1: 0 3\n2: 0 3\n3: 1 2\n", "--graph-format adjacency"},
    {"g.txt", "Node 0: 1 2\nNode 1: 0 2\nNode 2: 0 1\n", "--graph-format adjacency"},
    {"g.txt", "0 2 1 3\n1 2 0 2\n2 2 1 3\n3 2 0 2\n", "count the node's neighbours"},
    {"g.txt", "0 4 1,5\n1 4 2,5\n2 5 0,5\n", "--separator"},
    {"g.txt", "0 4 NaN\n4 0 3\nNaN 3 0\n", "g.txt:1: NaN"},
    {"g.txt", "0 1 4\n1 0 4\n1 2 0\n", "--graph-format matrix"},
    {"g.txt", "8 3\n1 2\n2 3\n5 8\n", "the counts"},
    {"g.txt", "nodes 3\nedges 2\n0 1\n1 2\n", "the counts"},
    {"g.adjlist", "1 2\n1 3\n", "g.adjlist:2: a second row"},
    {"g.col", "p edge 3 3\ne 1 2\n", "g.col:1: this line says 3 edges"},
    {"g.col", "p edge 3 1\ne 0 2\n", "g.col:2: an edge's first node must be from 1 to 3"},
    {"g.csv", "from,to\n1,2\nfrom,to\n2,3\n", "g.csv:3: the header comes again"},
    {"g.csv", "from,to\n1,2\n,3\n", "g.csv:3: no value in column 1"},
    {"g.csv", "from,to,k\n1,2,fast\n", "g.csv:2: --link-class k: 'fast' is neither", "k"},
    {"g.csv", "from,to,k\n1,2,intra\n2,1,inter\n", "both intra and inter", "k"},
    {"g.graph", "2 1\n2\n1\n", "--link-class does not apply", "k"},
    {"g.graph", "% c\n2 2\n2\n1\n", "g.graph:2: the header says 2 edges"},
    {"g.graph", "3 1\n2\n1\n", "g.graph:3: the file ends after 2"},
    {"g.graph", "2 1\n2\n1\n1\n", "g.graph:4: more lines"},
    {"g.graph", "3 1\n2\n\n1\n", "g.graph:3: node 2 and the nodes before it disagree"},
    {"g.graph", "2 1\n1\n0\n", "g.graph:3: a neighbour must be from 1 to 2"},
    {"g.graph", "99999999999 1\n", "the limit for a graph file"},
    {"g.mtx", "", "the file is empty"},
    {"g.mtx", "2 2 1\n1 2\n", "g.mtx:1: '2' does not fit"},
    {"g.mtx", MTX "coordinate pattern general\n2 3 0\n", "g.mtx:2: a graph needs a square"},
    {"g.mtx", MTX "coordinate pattern general\n2 2 2\n1 2\n", "g.mtx:3: the file ends after 1"},
    {"g.mtx", MTX "coordinate pattern general\n2 2 1\n1 2\n2 1\n", "g.mtx:4: more entries"},
    {"g.mtx", MTX "coordinate real general\n2 2 1\n1 2", "g.mtx:3: the entry's value is missing"},
    {"g.gml", GML_NODES "edge [ source 0 target 1 ]\n", "g.gml:2: the file ends before"},
    {"g.gml", GML_NODES "edge [ source 0 target 5 ]\n]", "g.gml:2: an edge ends at '5'"},
    {"g.gml", GML_NODES "node [ id 1 ] ]", "g.gml:2: a second node has the id '1'"},
    {"g.gml", GML_NODES "label \"open\n\n]", "g.gml:2: this string is never closed"},
    {"g.anynet", "router 0 router 1\nrouter 1 router",
     "g.anynet:2: the router's number is missing"},
    {"g.anynet", "node 0 node 1\n", "g.anynet:1: a node can be joined to a router"},
#ifdef HAVE_LIBXML2
    {"g.graphml", "<graphml><graph>\n<node id='a'/>\n<node id=", "g.graphml:3: the XML is"},
    {"g.graphml", "<graphml><graph>\n<node id='a'/>\n", "malformed or cut off"},
    {"g.graphml",
     "<graphml><graph><node id='r'><graph/></node><node id='b'/>"
     "<edge source='r' target='b'/></graph></graphml>",
     "nested graph"},
    {"g.graphml", "", "the file is empty"},
    {"g.graphml", "<!DOCTYPE graphml [<!ENTITY e 'x'>]><graphml/>", "declares entities"},
#endif
#ifdef HAVE_CGRAPH
    {"g.dot", "graph {\n a -- b\n c --", "g.dot:3: the DOT is malformed"},
    {"g.dot", "graph { a }\ngraph { b }", "a second graph"},
    {"g.dot", "graph { a } graph { b }", "a second graph"},
    {"g.dot", "graph { a } b", "syntax error"},
    {"g.dot", "graph { 1a -- 2b; 2b -- 3c }", "'1a'"},
    {"g.dot", "graph {\n a -- b\n 10.0.0.1 -- 10.0.0.2\n}", "g.dot:3: the DOT is malformed"},
    {"g.dot", "// nothing", "no graph"},
#endif
};

START_TEST(faulty_files_are_refused)
{
    const example *const file = &faults[_i];
    ck_assert_ptr_null(load(scratch_file(file->name, file->text), file->class_name));
    ck_assert_msg(strstr(test_scope->message, file->expected), "%s: %s", file->text,
                  test_scope->message);
}
END_TEST

START_TEST(no_option_is_suggested_where_none_applies)
{
    const hop_topology *graph = NULL;
    topology_load(&(topology_loader){.scope = test_scope}, scratch_file("g.dat", "1 2\n"), &graph);
    ck_assert_msg(strstr(test_scope->message, "rename the file"), "%s", test_scope->message);
}
END_TEST

START_TEST(one_line_counts_what_was_dropped)
{
    const char *const warnings = scratch_warnings();
    ck_assert_str_eq(sketch(load(scratch_file("g.edges", "1 2\n2 1\n1 2\n3 3\n"), NULL)), "1-2 3 ");
    ck_assert_str_eq(strstr(warnings, "g.edges"), "g.edges: dropped 1 loop and 2 repeated edges\n");
}
END_TEST

START_TEST(a_column_that_is_not_used_is_mentioned)
{
    const char *const warnings = scratch_warnings();
    ck_assert_ptr_nonnull(load(scratch_file("g.txt", "a b {}\nc d {}\nd a {}\n"), NULL));
    ck_assert_str_eq(warnings, "");
    ck_assert_ptr_nonnull(load(scratch_file("g.csv", "from,to,km\na,b,5\n"), NULL));
    ck_assert_ptr_nonnull(strstr(warnings, "g.csv: did not use column 3 (km)"));
}
END_TEST

START_TEST(names_that_hardly_differ_are_mentioned)
{
    const char *const warnings = scratch_warnings();
    ck_assert_str_eq(sketch(load(scratch_file("g.csv", "Oslo,Bern\nbern.,Oslo\n"), NULL)),
                     "Oslo-Bern Oslo-bern. ");
    ck_assert_ptr_nonnull(strstr(warnings, "took 'Bern' and 'bern.' for two nodes"));
}
END_TEST

START_TEST(a_map_keeps_its_shape_and_its_ids)
{
    const hop_topology *const map =
        load(scratch_file("g.gml", "graph [ node [ id 4 label \"south\" Longitude 9 Latitude 40 ]"
                                   "node [ id 5 label \"north\" Longitude 10 Latitude 50 ]"
                                   "node [ id 6 label \"lost\" ] edge [ source 5 target 6 ] ]"),
             NULL);
    double xy[3][2];
    for (hop_id node = 0; node < 3; node++)
        ck_assert(graph_position(map, node, xy[node]) && isfinite(xy[node][0] + xy[node][1]));
    ck_assert(xy[1][0] > xy[0][0] && xy[1][1] < xy[0][1]);
    hop_id by_label = 0, by_id = 0;
    assert_ok(hop_topology_parse_node(test_scope, map, "", "north", &by_label));
    assert_ok(hop_topology_parse_node(test_scope, map, "", "5", &by_id));
    ck_assert(by_label == 1 && by_id == 1);
}
END_TEST

static bool is_built_in(const graph_format *format)
{
#ifndef HAVE_LIBXML2
    if (strcmp(format->name, "graphml") == 0)
        return false;
#endif
#ifndef HAVE_CGRAPH
    if (strcmp(format->name, "dot") == 0)
        return false;
#endif
    return format->write && strcmp(format->name, "ns3") != 0; /* which needs rates */
}

/* Formats without names keep the order of the nodes. */
static hop_id counterpart(const hop_topology *from, hop_id node, const hop_topology *to,
                          const graph_format *format)
{
    if (!format->bare)
        assert_ok(
            hop_topology_parse_node(test_scope, to, "", hop_topology_name(from, node).text, &node));
    return node;
}

static const hop_topology *round_trip(const hop_topology *graph, const graph_format *format)
{
    output_file *file = NULL;
    assert_ok(
        file_create(test_scope, scratch_path(hop_format(test_scope, "g.%s", format->name)), &file));
    assert_ok(format->write(test_scope, &(link_timing){.topology = graph}, file->stream));
    assert_ok(file_commit(file));
    const hop_topology *const copy =
        load(file->path, graph->two_level && format->keeps & KEEPS_CLASSES ? "class" : NULL);
    ck_assert_msg(copy, "%s", test_scope->message);
    ck_assert_msg(copy->nodes == graph->nodes && copy->edges == graph->edges, "%s", format->name);
    return copy;
}

static void assert_same(const hop_topology *graph, const hop_topology *copy,
                        const graph_format *format)
{
    for (edge_walk edge = {.topology = graph}; edge_walk_next(&edge);) {
        const hop_id from = counterpart(graph, edge.from, copy, format);
        const hop_id to = counterpart(graph, edge.to, copy, format);
        const hop_port port = hop_topology_port_to(copy, from, to);
        ck_assert_msg(port != HOP_NO_PORT, "%s", format->name);
        ck_assert(topology_neighbor(copy, to, topology_return_port(copy, from, port)) == from);
        if (format->keeps & KEEPS_CLASSES)
            ck_assert_int_eq(topology_link_class(copy, from, port),
                             topology_link_class(graph, edge.from, edge.port));
    }
}

static const char hostile_names[] =
    "source,target\n\"a b\",\"#c\"\n\"#c\",\"%d\"\n\"'=1+1\",\"<x y='&amp;'>\"\n"
    "\"q\"\"q\",\"a,b;c\"\n\" lead \",back\\slash\nZürich 東京 "
    "🙂,{brace\n7,-1\n007,7.0\nnode,\"] "
    "--\"\n"
    "alone,alone\n";

START_TEST(export_and_import_give_the_same_graph)
{
    const char *const specs[] = {"hypercube:3",
                                 "line:1",
                                 "line:2",
                                 "shuffle-exchange:3",
                                 "bsn:line:3",
                                 scratch_file("gaps.edges", "5 90\n7 7\n90 3\n"),
                                 scratch_file("words.csv", "from,to\nleft,right\n1,2\n2,3\n3,4\n"),
                                 scratch_file("hostile.csv", hostile_names)};
    const hop_topology *const graph = test_topology(specs[_i]);
    const graph_format *format;
    for (size_t i = 0; (format = catalog_at(NULL, GRAPH_FORMAT_KIND, i)); i++)
        if (is_built_in(format))
            assert_same(graph, round_trip(graph, format), format);
}
END_TEST

/* Names that an edge list's reader might take for a header, a slip or another spelling. */
START_TEST(any_mix_of_names_comes_back_from_an_edge_list)
{
    static const char *const names[] = {"1",   "2",     "3",     "7",      "007",    "7.0",
                                        "2.0", "1.5",   "1,000", "source", "target", "from",
                                        "to",  "node1", "node2", "u",      "v",      "a b",
                                        "nan", "-",     "1e3",   "+7",     "#N/A",   "Total"};
    const hop_stream stream = hop_stream_for(1, "names");
    const size_t nodes = 2 + hop_random_below(stream, _i, 0, 5);
    const char *text = "graph [", *chosen[HOP_COUNT_OF(names)];
    memcpy(chosen, names, sizeof names);
    for (size_t node = 0; node < nodes; node++) {
        const size_t pick =
            node + hop_random_below(stream, _i, 1 + node, HOP_COUNT_OF(names) - node);
        text = hop_format(
            test_scope, "%s node [ id %zu label \"%s\" ] edge [ source %zu target %d ]", text, node,
            chosen[pick], node, (int)hop_random_below(stream, _i, 10 + node, nodes));
        chosen[pick] = chosen[node];
    }
    const hop_topology *const graph =
        load(scratch_file("names.gml", hop_format(test_scope, "%s ]", text)), NULL);
    const graph_format *format;
    for (size_t i = 0; (format = catalog_at(NULL, GRAPH_FORMAT_KIND, i)); i++)
        if (strstr("edges csv", format->name))
            assert_same(graph, round_trip(graph, format), format);
}
END_TEST

START_TEST(terminals_survive_where_a_format_has_them)
{
    const hop_topology *const graph =
        load(scratch_file("g.anynet", "router 0 node 0 node 1 router 1\nrouter 1 node 2\n"), NULL);
    ck_assert_uint_eq(topology_terminal_count(graph), 3);
    const graph_format *format;
    for (size_t i = 0; (format = catalog_at(NULL, GRAPH_FORMAT_KIND, i)); i++)
        if (is_built_in(format) && format->keeps & KEEPS_TERMINALS)
            ck_assert_uint_eq(topology_terminal_count(round_trip(graph, format)), 3);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, quirky_files_are_read, 0, HOP_COUNT_OF(quirks));
    tcase_add_loop_test(tests, faulty_files_are_refused, 0, HOP_COUNT_OF(faults));
    tcase_add_test(tests, no_option_is_suggested_where_none_applies);
    tcase_add_test(tests, one_line_counts_what_was_dropped);
    tcase_add_test(tests, a_column_that_is_not_used_is_mentioned);
    tcase_add_test(tests, names_that_hardly_differ_are_mentioned);
    tcase_add_test(tests, a_map_keeps_its_shape_and_its_ids);
    tcase_add_loop_test(tests, export_and_import_give_the_same_graph, 0, 8);
    tcase_add_loop_test(tests, any_mix_of_names_comes_back_from_an_edge_list, 0, 100);
    tcase_add_test(tests, terminals_survive_where_a_format_has_them);
}

HOP_BUILTIN const test_suite formats_suite = {.name = "formats", .add_tests = add_tests};
