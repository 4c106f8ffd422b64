// The replay's controls, and the text beside its picture. Steps in which nothing happens are
// skipped. page.html#12 is step 12.
"use strict";

const MOST_LOG_LINES = 300;
const LEGIBLE_PIXELS = 9; // of a label
const LABEL_SIZES = [12, 15]; // the usual and the largest, in the picture's units
const MOST_ZOOM_AT_START = 2.5;
const PAN_PIXELS = 60;

const stage = byId("stage");
let position = 0; // in `steps`; fractional while playing
let animation = null;
let addressTimer = null;
let followed = null; // a packet

const counted = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;

function outageLines(step) {
  return outages.filter(({ from, until }) => step === from || step === until).map((outage) => {
    const { node, other, until } = outage;
    const part = other ? `link ${node.name} – ${other.name}` : `node ${node.name}`;
    return { class: "trouble", text: `${part} ${step === until ? "is repaired" : "has failed"}` };
  });
}

function showLog(step, queues) {
  const sent = between(hops, step, step);
  const waiting = queues.flat();
  const lost = between(losses, step, step);
  const lineOf = (leg, kind, text) => ({ class: kind, text, packet: leg.packet });
  const lines = [
    ...outageLines(step),
    ...[...lost, ...sent.filter((leg) => leg.fate !== "lost")].map((leg) => (
      lineOf(leg, leg.fate ? "trouble" : "hop", withFate(describeLeg(leg), leg)))),
    ...waiting.slice(0, MOST_LOG_LINES).map((leg) => (
      lineOf(leg, "wait", `${describeLeg(leg)} waits`))),
    ...between(changes, step, step).filter((change) => change.text).map(({ node, text }) => (
      { class: "change", text: `${node.name}: ${text}` })),
  ];
  byId("log-title").textContent = [
    `${counted(sent.length, "packet")} sent`,
    waiting.length && `${waiting.length} waiting`,
    lost.length && `${lost.length} lost`,
  ].filter(Boolean).join(", ");
  const log = emptied("log");
  for (const { class: kind, text, packet } of lines.slice(0, MOST_LOG_LINES)) {
    const item = add(log, "li", { class: kind }, packet ? "" : text);
    if (packet) packetOf.set(add(item, "button", {}, text), packet);
  }
  if (lines.length > MOST_LOG_LINES) add(log, "li", {}, "and more");
}

// What the followed packet does, as [first step, text].
function itinerary() {
  const rows = followed.legs.flatMap((leg) => [
    leg.since < leg.time && [leg.since, `waits at ${leg.node.name}`],
    leg.arrival && [leg.time, withFate(`${leg.node.name} → ${leg.to.name}`, leg)],
  ]);
  const { time, text } = endOf(followed);
  return [[time, text], ...rows.filter(Boolean)].sort(([one], [other]) => one - other);
}

function showFollowed(step, queues) {
  byId("followed").hidden = !followed;
  if (!followed) return;
  const { source, destination, type, payload } = followed;
  const rows = itinerary();
  const now = rows.findLast(([time]) => time <= step);
  const queue = queues.find((each) => each.some((leg) => leg.packet === followed));
  const place = queue && `, number ${1 + queue.findIndex((leg) => leg.packet === followed)} of `
    + `${queue.length} for ${queue[0].to.name}`;
  byId("ends").textContent = `From ${source.name} to ${destination.name}`;
  byId("whereabouts").textContent = `${type || "packet"}${payload && ` [${payload}]`}: `
    + `${now?.[1] ?? "not yet sent"}${place ?? ""}`;
  const path = emptied("path");
  for (const row of rows) {
    const when = row[0] < Infinity ? `step ${row[0]}: ` : "";
    add(path, "li", { class: row === now ? "now" : "" }, when + row[1]);
  }
}

function showStep(step) {
  const queues = queuesIn(step);
  showStates(step);
  showOutages(step);
  showBuffers(step);
  showQueues(queues, followed);
  showPackets(step, followed);
  showLog(step, queues);
  showFollowed(step, queues);
}

// Scrolls just so far that the followed packet is well inside the stage.
function keepInView(step) {
  const end = endOf(followed);
  const rest = step >= end.time ? end.node : followed.source;
  const mark = document.querySelector("#network .followed") ?? rest.disc;
  const [box, view] = [mark, stage].map((element) => element.getBoundingClientRect());
  const beyond = (low, high, size) => (
    Math.min(0, box[low] - view[low] - size / 5) + Math.max(0, box[high] - view[high] + size / 5));
  stage.scrollBy(beyond("left", "right", view.width), beyond("top", "bottom", view.height));
}

// Browsers limit how often the address may change.
function keepInAddress(step) {
  clearTimeout(addressTimer);
  if (step === Number(location.hash.slice(1))) return;
  addressTimer = setTimeout(() => history.replaceState(null, "", `#${step}`), 150);
}

function moveTo(target, isStale = false) {
  const shown = Math.floor(position);
  position = Math.max(0, Math.min(target, steps.length - 1));
  const index = Math.floor(position);
  const step = steps[index];
  if (index !== shown || isStale) {
    showStep(step);
    byId("position").value = index;
    byId("clock").value = `step ${step} of ${steps.at(-1)}`;
    keepInAddress(step);
  }
  movePackets(step + (position - index) * ((steps[index + 1] ?? step) - step));
  if (followed) keepInView(step);
}

function pauseAt(target, isStale = false) {
  cancelAnimationFrame(animation);
  animation = null;
  byId("play").textContent = "Play";
  moveTo(Math.floor(target), isStale);
}

// To the end, or to that of the followed packet if it is still to come.
function play() {
  let before = performance.now();
  const frame = () => {
    const now = performance.now();
    const delivery = followed ? steps.indexOf(endOf(followed).time) : -1;
    const end = delivery > position ? delivery : steps.length - 1;
    moveTo(Math.min(end, position + Math.min(now - before, 250) / 1000 * byId("speed").value));
    before = now;
    if (position === end) pauseAt(position);
    else animation = requestAnimationFrame(frame);
  };
  if (position === steps.length - 1) moveTo(0);
  byId("play").textContent = "Pause";
  animation = requestAnimationFrame(frame);
}

function follow(packet) {
  followed = packet;
  showRoute(packet);
  moveTo(position, true);
  if (packet) byId("forget").focus({ preventScroll: true });
  if (packet) byId("followed").parentElement.scrollTop = 0;
}

// The middle of the stage keeps its place in the picture.
function zoomTo(zoom) {
  const middle = () => [stage.clientWidth / 2, stage.clientHeight / 2];
  const { left, top } = stage.getBoundingClientRect();
  const inPicture = new DOMPoint(left + middle()[0], top + middle()[1])
    .matrixTransform(byId("network").getScreenCTM().inverse());
  byId("zoom").value = zoom;
  byId("network").style.setProperty("--zoom", byId("zoom").value);
  const { x, y } = inPicture.matrixTransform(byId("network").getScreenCTM());
  stage.scrollBy(x - left - middle()[0], y - top - middle()[1]);
}

// A small screen gets larger labels, and then as much zoom as makes them legible, if a little does.
function makeLegible() {
  if (!matchMedia("(max-width: 700px)").matches) return;
  const scale = byId("network").getScreenCTM().a;
  const [usual, largest] = LABEL_SIZES;
  const zoom = LEGIBLE_PIXELS / largest / scale;
  const size = Math.min(largest, Math.max(usual, LEGIBLE_PIXELS / scale));
  byId("network").style.setProperty("--label-size", `${size}px`);
  if (zoom > 1 && zoom <= MOST_ZOOM_AT_START) zoomTo(zoom);
}

function goToAddress() {
  const wanted = Number(location.hash.slice(1)) || 0;
  pauseAt(steps.findLastIndex((step) => step <= wanted), true);
}

function actionOf({ key, shiftKey, target }) {
  const pan = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
  if (pan && shiftKey) return () => stage.scrollBy(PAN_PIXELS * pan[0], PAN_PIXELS * pan[1]);
  const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[key];
  if (factor) return () => zoomTo(factor * byId("zoom").value);
  const button = { " ": "play", Escape: "forget" }[key] ?? (!target.matches("input, select")
    && { ArrowLeft: "back", ArrowRight: "step", Home: "restart" }[key]);
  return button && (() => byId(button).onclick());
}

drawNetwork();
for (const type of types.filter(Boolean)) {
  add(byId("types"), "li", { style: `--colour: ${typeColour(type)}` }, type);
}
byId("failure").hidden = !trace.failure;
byId("failure").textContent = `The run failed: ${trace.failure}`;
byId("position").max = steps.length - 1;
byId("restart").onclick = () => pauseAt(0);
byId("back").onclick = () => pauseAt(position - 1);
byId("step").onclick = () => pauseAt(position + 1);
byId("play").onclick = () => (animation === null ? play() : pauseAt(position));
byId("forget").onclick = () => follow(null);
byId("position").oninput = (event) => pauseAt(Number(event.target.value));
byId("zoom").oninput = (event) => zoomTo(event.target.value);
document.onclick = (event) => {
  const clicked = event.composedPath().find((element) => packetOf.has(element));
  if (clicked) follow(packetOf.get(clicked));
};
document.onkeydown = (event) => {
  const action = !event.altKey && !event.ctrlKey && !event.metaKey && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
};
document.onkeyup = (event) => event.key !== " "; // or Firefox would also press a focused button
window.onhashchange = goToAddress;
makeLegible();
goToAddress();
