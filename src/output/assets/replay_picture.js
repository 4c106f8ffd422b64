// Draws one step of the trace: the states after its arrivals, and the packets that then wait or
// are on a link. Lengths are in hundredths of the layout's unit, as browsers set tiny fonts badly.
const COLOURS = [
  "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333",
  "#882255", "#999933", "#332288",
];
const STATE_COLOURS = ["#ffffff", "#ffe2a8", "#bfe3f7", "#b9ebd5", "#f3cde2", "#f7f2a6", "#dddddd"];
const MARGIN = 60;
const DISC = 80 * trace.radius;
const HEAD_START = 0.38; // how far along its link a packet is shown in the step that sends it
const GAUGE_LENGTH = 26;
const MOST_DRAWN_IN_QUEUE = 4;
const MOST_FULLY_LABELLED = 12; // packets; more show only the beginning of their type
const MOST_LABELLED = 200;
const LONGEST_NAME_IN_DISC = 5;
const LABEL_WIDTH = 11; // letters that fit between two nodes
const ARROW = "M9 0L-7 7L-4 0L-7 -7z";
const CROSS = "M0 -3l6 -6l3 3l-6 6l6 6l-3 3l-6 -6l-6 6l-3 -3l6 -6l-6 -6l3 -3z";

const pictureSize = trace.size.map((side) => 100 * stretch * side + 2 * MARGIN);
// In a wide picture, lines and packets grow so that they stay visible.
const emphasis = Math.min(Math.max(Math.max(...trace.size) / 9, 1), 2.5);
const typeColour = (type) => COLOURS[Math.max(0, types.indexOf(type)) % COLOURS.length];
const packetOf = new WeakMap(); // the elements that a click follows
let flying = [];

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function emptied(id) {
  byId(id).replaceChildren();
  return byId(id);
}

const at = (point) => `${(100 * point.x).toFixed(1)} ${(100 * point.y).toFixed(1)}`;
const pathOf = (curve) => `M${at(curve[0])}C${curve.slice(1).map(at).join(" ")}`;
const degrees = (from, to) => Math.atan2(to.y - from.y, to.x - from.x) * 180 / Math.PI;

function pointOn(curve, t) {
  const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t ** 3];
  const along = (axis) => curve.reduce((sum, point, i) => sum + weights[i] * point[axis], 0);
  return { x: along("x"), y: along("y") };
}

// The direction in which a node's link leaves it. Without a link it is up and to the left.
function bearing(node, neighbor) {
  if (!neighbor) return -135;
  const { curve } = node.edges.get(neighbor);
  const isOutside = ({ x, y }) => 100 * Math.hypot(x - node.x, y - node.y) > 1.6 * DISC;
  let t = 0;
  while (t < 0.5 && !isOutside(pointOn(curve, t))) t += 0.02;
  return degrees(node, pointOn(curve, t));
}

// Whether fewer links are in a label's way above the node than below it.
function hasRoomAbove(node) {
  const downwards = (neighbor) => Math.sin(bearing(node, neighbor) * Math.PI / 180);
  return [...node.edges.keys()].reduce((sum, neighbor) => sum + downwards(neighbor), 0) > 0.3;
}

const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

// Numbers that are too long for a label are rounded. Those that would then look alike lose their
// common beginning instead.
function numberShortener() {
  const NUMBER = /-?\d+(\.\d+)?(e[-+]?\d+)?/g;
  const groups = new Map();
  for (const number of new Set(changes.flatMap(({ text }) => text.match(NUMBER) ?? []))) {
    if (number.length <= LABEL_WIDTH) continue;
    entryOf(groups, Number(number).toPrecision(4).replace("+", ""), []).push(number);
  }
  const brief = new Map();
  for (const [rounded, [first, ...others]] of groups) {
    let common = 0;
    while (first[common + 1] && others.every((other) => other[common] === first[common])) common++;
    for (const number of [first, ...others]) {
      const isRounded = !others.length || others.length < groups.size / 8; // alike by chance
      brief.set(number, isRounded ? rounded : `…${number.slice(common)}`);
    }
  }
  return (text) => text.replace(NUMBER, (number) => brief.get(number) ?? number);
}
const withShortNumbers = numberShortener();

// A state in two short lines. Of a list of numbers that is too long for them, they have the ends.
function labelLines(text) {
  const brief = withShortNumbers(text);
  if (brief.length <= LABEL_WIDTH) return [brief, ""];
  const [, first, rest = ""] = brief.match(/^(.*?),? (?:\.\. )?(.*)/) ?? ["", brief];
  const isList = rest.length > LABEL_WIDTH && /^[-\d]/.test(text) && /(\d|pad)$/.test(text);
  const lines = isList ? [`${first} …`, rest.split(" ").at(-1)] : [first, rest];
  return lines.map((line) => shortened(line, LABEL_WIDTH + 2 * isList));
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
    if (rank !== undefined) return `hsl(205 75% ${93 - 38 * rank}%)`;
    return STATE_COLOURS[Math.max(0, words.indexOf(wordIn(text))) % STATE_COLOURS.length];
  };
}
const stateColour = stateColouring();

function drawNetwork() {
  byId("network").setAttribute("viewBox", [-MARGIN, -MARGIN, ...pictureSize].join(" "));
  byId("network").style.setProperty("--emphasis", emphasis);
  byId("network").style.setProperty("--aspect", pictureSize[0] / pictureSize[1]);
  for (const [from, to, x1, y1, x2, y2, inter] of trace.edges) {
    const curve = [nodes[from], placeOf(x1, y1), placeOf(x2, y2), nodes[to]];
    const path = add(byId("edges"), "path", { d: pathOf(curve), class: inter ? "inter" : "intra" });
    nodes[from].edges.set(nodes[to], { path, curve });
    nodes[to].edges.set(nodes[from], { path, curve: [...curve].reverse() });
  }
  const namesFit = nodes.every((node) => node.name.length <= LONGEST_NAME_IN_DISC);
  for (const node of nodes) {
    node.group = add(byId("nodes"), "g", { transform: `translate(${at(node)})` });
    node.tip = add(node.group, "title");
    node.disc = add(node.group, "circle", { r: DISC });
    const place = namesFit ? { "font-size": Math.min(19, 62 / node.name.length) }
      : { class: "name", y: -DISC - 12 * emphasis, "font-size": 13 * emphasis };
    add(node.group, "text", place, shortened(node.name, 16));
    node.isLabelAbove = namesFit && changes.length > 0 && hasRoomAbove(node);
    const y = node.isLabelAbove ? -DISC : DISC;
    node.lines = (node.isLabelAbove ? [-2.05, -0.9] : [0.9, 2.05]).map((dy) => (
      add(node.group, "text", { class: "state", y, dy: `${dy}em` })));
  }
}

function showStates(step) {
  for (const node of nodes) {
    const change = latest(node.changes, step);
    const text = change?.text ?? "";
    const lines = labelLines(text);
    if (node.isLabelAbove && !lines[1]) lines.reverse();
    lines.forEach((line, i) => { node.lines[i].textContent = line; });
    node.tip.textContent = text ? `${node.name}: ${text}` : node.name;
    node.disc.setAttribute("fill", stateColour(text));
    node.disc.classList.toggle("changed", step > 0 && change?.time === step && text !== "");
  }
}

function showOutages(step) {
  for (const part of document.querySelectorAll("#network .failed")) part.classList.remove("failed");
  for (const { node, other, from, until } of outages) {
    if (step < from || step >= until) continue;
    if (!other) node.group.classList.add("failed");
    for (const edge of other ? [node.edges.get(other)] : node.edges.values()) {
      edge.path.classList.add("failed");
    }
  }
}

// A buffer that holds flits is a gauge beside the link on which they came.
function showBuffers(step) {
  const layer = emptied("buffers");
  const height = Math.min(7, 24 / trace.vcs);
  for (const { node, from, port, vc, fills } of buffers.values()) {
    const flits = latest(fills, step)?.flits;
    if (!flits) continue;
    const transform = `translate(${at(node)}) rotate(${bearing(node, from)})`;
    const group = add(layer, "g", { class: flits === trace.buffer ? "full" : "", transform });
    const box = { x: DISC + 2, y: 3 + vc * height, height };
    const name = `${node.name}, port ${port}, VC ${vc}`;
    add(group, "title", {}, `${name}: ${flits} of ${trace.buffer} flits`);
    add(group, "rect", { ...box, width: GAUGE_LENGTH });
    add(group, "rect", { ...box, width: GAUGE_LENGTH * flits / trace.buffer, class: "fill" });
  }
}

function describeLeg({ node, to, type, packet: { payload, destination } }) {
  const way = to ? `${node.name} → ${to.name}` : `${node.name}: for ${destination.name}`;
  return [way, type, payload && `[${payload}]`].filter(Boolean).join(" ");
}

const withFate = (text, { fate }) => (fate ? `${text} is ${fate}` : text);

// A queue is a row of bars on the other side of its link, with the next to leave in front.
function showQueues(queues, followed) {
  const layer = emptied("queues");
  for (const queue of queues) {
    const { node, to } = queue[0];
    const angle = bearing(node, to);
    const group = add(layer, "g", { transform: `translate(${at(node)}) rotate(${angle})` });
    const shown = queue.filter((leg, i) => i < MOST_DRAWN_IN_QUEUE || leg.packet === followed);
    shown.forEach((leg, i) => {
      const bar = add(group, "rect", {
        x: DISC + 6 * (shown.length - 1 - i), y: -21, width: 6, height: 13,
        fill: typeColour(leg.type), class: leg.packet === followed ? "followed" : "",
      });
      add(bar, "title", {}, `${describeLeg(leg)}, one of ${queue.length} that wait`);
      packetOf.set(bar, leg.packet);
    });
    // Ahead of the bars, where it cannot be read as a digit of the node's state.
    const ahead = DISC + 6 * shown.length + 3 + 4 * String(queue.length).length;
    const transform = `translate(${ahead} -15) rotate(${-angle})`;
    add(group, "text", { transform }, queue.length);
  }
}

function packetLabel({ type, packet: { payload } }, crowd) {
  if (buffers.size) return ""; // it would hide them, and the colour tells the virtual channel
  const name = types.length > 1 ? type : "";
  if (crowd > MOST_FULLY_LABELLED) return crowd > MOST_LABELLED ? "" : initials.get(name);
  return [name, payload.length <= 6 && payload].filter(Boolean).join(" ");
}

// Of a long type three letters, or as many as tell it from the others.
const initials = new Map([...types, ""].map((type) => {
  let length = type.length <= 5 ? 5 : 3;
  const isAlike = (other) => other !== type && other.startsWith(type.slice(0, length));
  while (length < type.length && types.some(isAlike)) length++;
  return [type, type.slice(0, length)];
}));

function addPacket(packet, type, shape, followed) {
  const classes = [packet === followed && "followed", shape === CROSS && "lost"];
  const group = add(byId("packets"), "g", {
    fill: typeColour(type), class: classes.filter(Boolean).join(" "),
  });
  packetOf.set(group, packet);
  add(group, "circle", { r: 12 });
  return { group, sign: add(group, "path", { d: shape }) };
}

// A packet that is lost is a cross: on its link, or for one step at its node.
function showPackets(step, followed) {
  for (const { edge } of flying) edge.path.classList.remove("busy");
  emptied("packets");
  flying = legsOnLinks(step).map((leg, _, all) => {
    const edge = leg.node.edges.get(leg.to);
    const isLost = leg.fate === "lost";
    const { group, sign } = addPacket(leg.packet, leg.type, isLost ? CROSS : ARROW, followed);
    edge.path.classList.add("busy");
    add(group, "title", {}, withFate(describeLeg(leg), leg));
    const text = packetLabel(leg, all.length);
    return { leg, edge, group, sign, label: text && add(group, "text", {}, text) };
  });
  for (const loss of between(losses, step, step).filter((leg) => !leg.to)) {
    const { group } = addPacket(loss.packet, loss.type, CROSS, followed);
    group.setAttribute("transform", `translate(${at(loss.node)}) translate(${DISC} ${-DISC})`);
    add(group, "title", {}, withFate(describeLeg(loss), loss));
  }
}

// A label keeps to the right of its packet, away from the queue and from those that come its way.
function movePackets(time) {
  for (const { leg, edge, group, sign, label } of flying) {
    const end = leg.fate === "lost" ? 0.6 : 0.85;
    const t = HEAD_START + (end - HEAD_START) * (time - leg.time) / (leg.arrival - leg.time);
    const here = pointOn(edge.curve, t);
    const angle = degrees(here, pointOn(edge.curve, t + 0.01));
    group.setAttribute("transform", `translate(${at(here)}) scale(${emphasis})`);
    if (leg.fate !== "lost") sign.setAttribute("transform", `rotate(${angle})`);
    if (!label) continue;
    const radians = angle * Math.PI / 180;
    label.setAttribute("x", -Math.sin(radians) * (10 + 3.4 * label.textContent.length));
    label.setAttribute("y", Math.cos(radians) * 15);
  }
}

// The links that a packet crosses, and its two ends.
function showRoute(packet) {
  const [route, marks] = [emptied("route"), emptied("marks")];
  if (!packet) return;
  for (const { node, to, arrival } of packet.legs) {
    if (arrival) add(route, "path", { d: pathOf(node.edges.get(to).curve) });
  }
  for (const [node, word] of [[packet.source, "from"], [packet.destination, "to"]]) {
    const transform = `translate(${at(node)})`;
    add(route, "circle", { r: DISC + 2, transform });
    add(marks, "text", { transform, x: -DISC, y: -DISC - 9 }, word);
  }
}
