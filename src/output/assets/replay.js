// Replays the trace in #trace. A step shows the states after its arrivals, and the packets that
// are then on a link. Steps in which nothing happens are skipped. page.html#12 opens at step 12.
"use strict";

const COLOURS = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"];
const STATE_COLOURS = ["#ffffff", "#ffe2a8", "#bfe3f7", "#b9ebd5", "#f3cde2", "#f7f2a6", "#dddddd"];
const MARGIN = 0.7;
const HEAD_START = 0.36; // how far along its link a packet is shown in the step that sends it
const GAUGE_LENGTH = 26;
const MOST_LOG_LINES = 300;
const MOST_LABELLED_PACKETS = 24;
const LONGEST_NAME_IN_DISC = 5;
const LABEL_WIDTH = 11; // letters that fit between two nodes

const byId = (id) => document.getElementById(id);
const trace = JSON.parse(byId("trace").textContent);
const nodes = trace.nodes.map(([x, y, name]) => ({ x, y, name, edges: new Map(), changes: [] }));
const events = trace.events.map(([time, node, text, to, arrival, payload]) => (
  { time, node: nodes[node], text, to: nodes[to], arrival, payload }));
const hops = events.filter((event) => event.to);
const changes = events.filter((event) => !event.to);
const buffers = new Map(); // under flow control, those that ever hold a flit
for (const [time, node, port, vc, flits, from] of trace.fills) {
  const key = `${node} ${port} ${vc}`;
  if (!buffers.has(key)) buffers.set(key, { node: nodes[node], from: nodes[from], port, vc, fills: [] });
  buffers.get(key).fills.push({ time, flits });
}
const steps = [...new Set([0, ...events.flatMap((event) => [event.time, event.arrival ?? 0]),
  ...trace.fills.map(([time]) => time)])].sort((a, b) => a - b);
const longestFlight = hops.reduce((most, hop) => Math.max(most, hop.arrival - hop.time), 1);
const types = [...new Set(hops.map((hop) => hop.text))];
const typeColour = (type) => COLOURS[types.indexOf(type) % COLOURS.length];

// In a wide picture, lines and packets grow so that they stay visible.
const emphasis = Math.min(Math.max(Math.max(...trace.size) / 9, 1), 2.5);

let position = 0; // in `steps`; fractional while playing
let animation = null;
let flying = [];

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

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
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

// A state in two short lines, with long numbers rounded.
function labelLines(text) {
  const brief = text.replace(/(?<![.\d])\d{9,}/g, (digits) => (
    Number(digits).toExponential(2).replace("+", "")));
  const [, first, second = ""] = (brief.length > LABEL_WIDTH && brief.match(/^(.*?),? (.*)/))
    || ["", brief];
  return [first, second].map((line) => shortened(line, LABEL_WIDTH));
}

// States that start with a number get a shade by its rank, so that a sort ends in a gradient.
// Others get a colour by their first word.
function stateColouring() {
  const texts = [...new Set(changes.map((change) => change.text))].filter(Boolean);
  const numberIn = (text) => parseFloat(text.replace(/^\[|^keys? /, ""));
  const numbers = [...new Set(texts.map(numberIn))].filter(Number.isFinite).sort((a, b) => a - b);
  const ranks = new Map(numbers.map((number, rank) => [number, rank / numbers.length]));
  const wordIn = (text) => text.match(/^\D*/)[0].split(/[ ,:]/)[0];
  const words = [...new Set(texts.filter((text) => !ranks.has(numberIn(text))).map(wordIn))];
  return (text) => {
    const rank = ranks.get(numberIn(text));
    if (rank !== undefined) return `hsl(205 75% ${97 - 42 * rank}%)`;
    return STATE_COLOURS[Math.max(0, words.indexOf(wordIn(text))) % STATE_COLOURS.length];
  };
}
const stateColour = stateColouring();

// Drawn in hundredths: browsers set very small fonts badly.
const at = (point) => `${(100 * point.x).toFixed(1)} ${(100 * point.y).toFixed(1)}`;

function drawNetwork() {
  const box = [-MARGIN, -MARGIN, ...trace.size.map((side) => side + 2 * MARGIN)];
  byId("network").setAttribute("viewBox", box.map((length) => 100 * length).join(" "));
  byId("network").style.setProperty("--emphasis", emphasis);
  for (const [from, to, x1, y1, x2, y2, inter] of trace.edges) {
    const curve = [nodes[from], { x: x1, y: y1 }, { x: x2, y: y2 }, nodes[to]];
    const d = `M${at(curve[0])}C${curve.slice(1).map(at).join(" ")}`;
    const path = add(byId("edges"), "path", { d, class: inter ? "inter" : "intra" });
    nodes[from].edges.set(nodes[to], { path, curve });
    nodes[to].edges.set(nodes[from], { path, curve: [...curve].reverse() });
  }
  const namesFit = nodes.every((node) => node.name.length <= LONGEST_NAME_IN_DISC);
  for (const node of nodes) {
    const group = add(byId("nodes"), "g", { transform: `translate(${at(node)})` });
    node.tip = add(group, "title");
    node.disc = add(group, "circle", { r: 80 * trace.radius });
    const place = namesFit ? { "font-size": Math.min(19, 62 / node.name.length) }
      : { class: "name", y: -80 * trace.radius - 12 * emphasis, "font-size": 13 * emphasis };
    add(group, "text", place, shortened(node.name, 16));
    node.lines = [11, 25].map((below) => (
      add(group, "text", { class: "state", y: 80 * trace.radius + below })));
  }
  for (const change of changes) change.node.changes.push(change);
  for (const type of types.filter(Boolean)) {
    add(byId("types"), "li", { style: `--colour: ${typeColour(type)}` }, type);
  }
}

function showStates(step) {
  for (const node of nodes) {
    const change = node.changes[countBefore(node.changes, step + 1) - 1];
    const text = change?.text ?? "";
    labelLines(text).forEach((line, i) => { node.lines[i].textContent = line; });
    node.tip.textContent = text ? `${node.name}: ${text}` : node.name;
    node.disc.setAttribute("fill", stateColour(text));
    node.disc.classList.toggle("changed", step > 0 && change?.time === step);
  }
}

function showPackets(step) {
  for (const { edge } of flying) edge.path.classList.remove("busy");
  byId("packets").replaceChildren();
  const onLinks = between(hops, step - longestFlight, step).filter((hop) => hop.arrival > step);
  flying = onLinks.map((hop) => {
    const edge = hop.node.edges.get(hop.to);
    const group = add(byId("packets"), "g", { fill: typeColour(hop.text) });
    edge.path.classList.add("busy");
    add(group, "title", {}, describe(hop));
    const arrow = add(group, "path", { d: "M9 0L-7 7L-4 0L-7 -7z" });
    const label = [types.length > 1 && hop.text, hop.payload.length <= 6 && hop.payload]
      .filter(Boolean).join(" ");
    if (label && onLinks.length <= MOST_LABELLED_PACKETS) add(group, "text", { y: -15 }, label);
    return { hop, edge, group, arrow };
  });
}

function pointOn(curve, t) {
  const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t ** 3];
  const along = (axis) => curve.reduce((sum, point, i) => sum + weights[i] * point[axis], 0);
  return { x: along("x"), y: along("y") };
}

// A buffer that holds flits is a gauge beside the link on which they came. That of the node's own
// terminal points up and to the left.
function showBuffers(step) {
  byId("buffers").replaceChildren();
  const height = Math.min(7, 24 / trace.vcs);
  for (const { node, from, port, vc, fills } of buffers.values()) {
    const flits = fills[countBefore(fills, step + 1) - 1]?.flits;
    if (!flits) continue;
    const curve = node.edges.get(from)?.curve;
    const towards = curve ? pointOn(curve, 0.3) : { x: node.x - 1, y: node.y - 1 };
    const angle = Math.atan2(towards.y - node.y, towards.x - node.x) * 180 / Math.PI;
    const group = add(byId("buffers"), "g", {
      class: flits === trace.buffer ? "full" : "", transform: `translate(${at(node)}) rotate(${angle})`,
    });
    const box = { x: 80 * trace.radius + 2, y: 3 + vc * height, height };
    add(group, "title", {}, `${node.name}, port ${port}, VC ${vc}: ${flits} of ${trace.buffer} flits`);
    add(group, "rect", { ...box, width: GAUGE_LENGTH });
    add(group, "rect", { ...box, width: GAUGE_LENGTH * flits / trace.buffer, class: "fill" });
  }
}

function movePackets(time) {
  for (const { hop, edge, group, arrow } of flying) {
    const t = HEAD_START + (0.9 - HEAD_START) * (time - hop.time) / (hop.arrival - hop.time);
    const [here, ahead] = [pointOn(edge.curve, t), pointOn(edge.curve, t + 0.01)];
    const angle = Math.atan2(ahead.y - here.y, ahead.x - here.x) * 180 / Math.PI;
    group.setAttribute("transform", `translate(${at(here)}) scale(${emphasis})`);
    arrow.setAttribute("transform", `rotate(${angle})`);
  }
}

function describe({ node, to, text, payload }) {
  if (!to) return `${node.name}: ${text || "-"}`;
  return [`${node.name} → ${to.name}`, text, payload && `[${payload}]`].filter(Boolean).join(" ");
}

function showLog(step) {
  const sent = between(hops, step, step);
  const lines = [...sent, ...between(changes, step, step)];
  byId("log-title").textContent = `${sent.length} packet${sent.length === 1 ? "" : "s"} sent`;
  byId("log").replaceChildren();
  for (const event of lines.slice(0, MOST_LOG_LINES)) {
    add(byId("log"), "li", { class: event.to ? "hop" : "change" }, describe(event));
  }
  if (lines.length > MOST_LOG_LINES) {
    add(byId("log"), "li", {}, `and ${lines.length - MOST_LOG_LINES} more`);
  }
}

function moveTo(target) {
  const shown = byId("clock").value ? Math.floor(position) : -1;
  position = Math.max(0, Math.min(target, steps.length - 1));
  const index = Math.floor(position);
  const step = steps[index];
  if (index !== shown) {
    showStates(step);
    showBuffers(step);
    showPackets(step);
    showLog(step);
    byId("position").value = index;
    byId("clock").value = `step ${step} of ${steps.at(-1)}`;
  }
  movePackets(step + (position - index) * ((steps[index + 1] ?? step) - step));
}

function pauseAt(target) {
  cancelAnimationFrame(animation);
  animation = null;
  byId("play").textContent = "Play";
  moveTo(Math.floor(target));
}

function play() {
  let before = performance.now();
  const frame = () => {
    const now = performance.now();
    moveTo(position + Math.min(now - before, 250) / 1000 * byId("speed").value);
    before = now;
    if (position === steps.length - 1) pauseAt(position);
    else animation = requestAnimationFrame(frame);
  };
  if (position === steps.length - 1) moveTo(0);
  byId("play").textContent = "Pause";
  animation = requestAnimationFrame(frame);
}

drawNetwork();
byId("position").max = steps.length - 1;
byId("restart").onclick = () => pauseAt(0);
byId("back").onclick = () => pauseAt(position - 1);
byId("step").onclick = () => pauseAt(position + 1);
byId("play").onclick = () => (animation === null ? play() : pauseAt(position));
byId("position").oninput = (event) => pauseAt(Number(event.target.value));
byId("zoom").oninput = (event) => byId("network").style.setProperty("--zoom", event.target.value);
document.onkeydown = (event) => {
  const button = { " ": "play", ArrowLeft: "back", ArrowRight: "step", Home: "restart" }[event.key];
  const ownsKey = event.target.matches(event.key === " " ? "button, select" : "input, select");
  if (!button || ownsKey || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  byId(button).click();
};
moveTo(Math.max(0, steps.findIndex((step) => step >= Number(location.hash.slice(1)))));
