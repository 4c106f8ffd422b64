// Reads the trace in #trace, and joins its events into packets. A packet has a leg for each link
// that it waits for or crosses: it waits from `since` to `time`, and if it then enters the link it
// has an `arrival` and a `fate`. A leg without a link is a loss at a node. Copies and repetitions
// are further legs of the same packet.
"use strict";

const byId = (id) => document.getElementById(id);
const trace = JSON.parse(byId("trace").textContent);
// A small network gets longer links, with room for what is beside them.
const stretch = Math.min(2, Math.max(1, 4.8 / Math.max(...trace.size)));
const placeOf = (x, y) => ({ x: stretch * x, y: stretch * y });
const nodes = trace.nodes.map(([x, y, name]) => (
  { ...placeOf(x, y), name, edges: new Map(), changes: [] }));
const outages = trace.outages.map(([node, other, from, until]) => (
  { node: nodes[node], other: nodes[other], from, until: until < 0 ? Infinity : until }));
const changes = [];
const packets = new Map(); // by number
const legs = [];
const hops = []; // the legs that have an arrival
const losses = [];
const buffers = new Map(); // under flow control, those that ever hold a flit

function entryOf(map, key, fresh) {
  if (!map.has(key)) map.set(key, fresh);
  return map.get(key);
}

// The packet's leg from a node: that for which it already waits, or a new one.
function legOf(time, nodeId, [type, payload, toId, , number, source, destination], isNew) {
  const [node, to] = [nodes[nodeId], nodes[toId]];
  const packet = entryOf(packets, number, {
    type, payload, legs: [],
    source: nodes[source] ?? node, destination: nodes[destination] ?? to ?? node,
  });
  const waiting = packet.legs.find((leg) => leg.node === node && leg.time === Infinity);
  if (waiting && waiting.to === to && !isNew) return waiting;
  if (waiting && waiting.to !== to) waiting.time = time; // it has been turned aside
  // Flow control records no waits, but a packet is in a buffer from one hop to the next.
  const before = trace.buffer ? packet.legs.at(-1) : null;
  const since = before?.to === node ? Math.min(time, before.arrival) : time;
  legs.push({ packet, type, node, to, since, time: Infinity });
  packet.legs.push(legs.at(-1));
  return legs.at(-1);
}

const readers = {
  state(time, node, [text]) {
    changes.push({ time, node: nodes[node], text });
    nodes[node].changes.push(changes.at(-1));
  },
  fill(time, node, [from, port, vc, flits]) {
    const buffer = { node: nodes[node], from: nodes[from], port, vc, fills: [] };
    entryOf(buffers, `${node} ${port} ${vc}`, buffer).fills.push({ time, flits });
  },
  wait(time, node, rest) {
    legOf(time, node, rest, true);
  },
  hop(time, node, rest) {
    const leg = Object.assign(legOf(time, node, rest), { time, arrival: rest[3], fate: rest[7] });
    hops.push(leg);
    if (leg.fate === "lost") losses.push(leg);
  },
  loss(time, node, rest) {
    losses.push(Object.assign(legOf(time, node, rest), { time, fate: "lost" }));
  },
};
for (const [kind, time, node, ...rest] of trace.events) readers[kind](time, node, rest);

// A queue does not outlast its link.
for (const leg of legs.filter(({ time }) => time === Infinity)) {
  const isAnEnd = (node) => !node || node === leg.node || node === leg.to;
  const cuts = outages.filter(({ node, other }) => isAnEnd(node) && isAnEnd(other));
  leg.time = Math.min(...cuts.map(({ from }) => from).filter((from) => from > leg.since));
}

const waits = legs.filter((leg) => leg.time > leg.since).sort((a, b) => a.time - b.time || 0);
const types = [...new Set(legs.map((leg) => leg.type))];
const longestFlight = hops.reduce((most, hop) => Math.max(most, hop.arrival - hop.time), 1);

// Those in which something happens.
const steps = (() => {
  const times = [0, ...trace.events.map((event) => event[1]), ...hops.map((hop) => hop.arrival)];
  const last = times.reduce((most, time) => Math.max(most, time));
  const faults = outages.flatMap(({ from, until }) => [from, until]).filter((time) => time <= last);
  return [...new Set(times.concat(faults))].sort((a, b) => a - b);
})();

// How many items of a list in order of time lie before `time`.
function countBefore(list, time) {
  let low = 0;
  for (let high = list.length; low < high;) {
    const middle = (low + high) >> 1;
    if (list[middle].time < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

const between = (list, first, last) => (
  list.slice(countBefore(list, first), countBefore(list, last + 1)));
const latest = (list, step) => list[countBefore(list, step + 1) - 1];

const legsOnLinks = (step) => (
  between(hops, step - longestFlight, step).filter((hop) => hop.arrival > step));

// Each is a list of the legs that wait for one link, in the order in which they will leave.
function queuesIn(step) {
  const queues = new Map();
  for (const leg of waits.slice(countBefore(waits, step + 1))) {
    if (leg.since <= step) entryOf(queues, leg.node.edges.get(leg.to), []).push(leg);
  }
  return [...queues.values()];
}

// When, where and how a packet's way ends. One that the run has left behind ends at Infinity.
function endOf({ legs: own, destination }) {
  const setOutAgain = own.findLastIndex((leg) => leg.node === destination);
  const delivery = own.slice(setOutAgain + 1)
    .find((leg) => leg.to === destination && leg.arrival && leg.fate !== "lost");
  if (delivery) {
    return { time: delivery.arrival, node: destination, text: `delivered at ${destination.name}` };
  }
  const { node, to, time, arrival, fate } = own.at(-1);
  if (fate === "lost") {
    return { time: arrival ?? time, node, text: to ? "never delivered" : `lost at ${node.name}` };
  }
  const last = arrival ? to : node;
  return { time: Infinity, node: last, text: `left at ${last.name} when the run ends` };
}
