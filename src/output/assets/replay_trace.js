// Reads the trace in #trace, and joins its events into packets. A packet has a leg for each link
// that it waits for or crosses: it waits from `since`, enters the link at `time`, and has arrived
// at `arrival`. The last two are Infinity if that never happens.
"use strict";

const byId = (id) => document.getElementById(id);
const trace = JSON.parse(byId("trace").textContent);
// A small network gets longer links, with room for what is beside them.
const stretch = Math.min(2, Math.max(1, 4.8 / Math.max(...trace.size)));
const placeOf = (x, y) => ({ x: stretch * x, y: stretch * y });
const nodes = trace.nodes.map(([x, y, name]) => (
  { ...placeOf(x, y), name, edges: new Map(), changes: [] }));
const outages = trace.outages.map(([node, other, from, until]) => (
  { node: nodes[node], other: nodes[other], from, until: until ?? Infinity }));
const changes = [];
const legs = [];
const hops = []; // the legs that have a time
const losses = []; // the packets that have a `loss`: its time, its node, and on a link the `leg`
const buffers = new Map(); // under flow control, those that ever hold a flit

function entryOf(map, key, fresh) {
  if (!map.has(key)) map.set(key, fresh);
  return map.get(key);
}

// By number and node. Only copies of a packet have the same number.
const packetsAt = new Map();
const listAt = (number, node) => entryOf(packetsAt, `${number} ${node}`, []);

// The packet that is at a node, or else one that begins there.
function packetAt(node, [type, payload, to, , number, source, destination]) {
  const here = listAt(number, node);
  if (!here.length) {
    const ends = source < 0 ? [node, to] : [source, destination];
    here.push({ type, payload, source: nodes[ends[0]], destination: nodes[ends[1]], legs: [] });
  }
  return here[0];
}

const waitingLeg = (packet) => (packet.legs.at(-1)?.time === Infinity ? packet.legs.at(-1) : null);

function beginLeg(packet, since, node, [type, , to]) {
  const leg = { packet, type, node: nodes[node], to: nodes[to], since };
  packet.legs.push(Object.assign(leg, { time: Infinity, arrival: Infinity }));
  legs.push(leg);
  return leg;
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
    const packet = packetAt(node, rest);
    if (waitingLeg(packet)?.to !== nodes[rest[2]]) beginLeg(packet, time, node, rest);
  },
  hop(time, node, rest) {
    const [, , to, arrival, number] = rest;
    const packet = packetAt(node, rest);
    const since = Math.min(time, packet.legs.at(-1)?.arrival ?? time);
    const leg = waitingLeg(packet) ?? beginLeg(packet, since, node, rest);
    hops.push(Object.assign(leg, { time, arrival, to: nodes[to] }));
    listAt(number, to).push(listAt(number, node).shift());
  },
  loss(time, node, rest) {
    const [, , to, , number] = rest;
    const packet = to < 0 ? packetAt(node, rest) : listAt(number, to).at(-1);
    listAt(number, to < 0 ? node : to)[to < 0 ? "shift" : "pop"]();
    packet.loss = { time, node: nodes[node], leg: to < 0 ? null : packet.legs.at(-1) };
    losses.push(packet);
  },
};
for (const [kind, time, node, ...rest] of trace.events) readers[kind](time, node, rest);

const waits = [...hops, ...legs.filter((leg) => leg.time === Infinity)]
  .filter((leg) => leg.time > leg.since);
const types = [...new Set([...hops, ...waits].map((leg) => leg.type))];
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
    if (leg.since > step || leg.packet.loss?.time <= step) continue;
    entryOf(queues, leg.node.edges.get(leg.to), []).push(leg);
  }
  return [...queues.values()];
}

// When, where and how a packet's way ends. One that the run has left behind ends at Infinity.
function fateOf({ legs: own, loss, destination }) {
  const last = own.at(-1);
  if (loss?.leg) {
    return { time: last.arrival, node: last.node, text: `lost on its way to ${last.to.name}` };
  }
  if (loss) return { time: loss.time, node: loss.node, text: `lost at ${loss.node.name}` };
  if (last.to === destination && last.arrival < Infinity) {
    return { time: last.arrival, node: destination, text: `delivered at ${destination.name}` };
  }
  const node = last.time < Infinity ? last.to : last.node;
  return { time: Infinity, node, text: `left at ${node.name} when the run ends` };
}
