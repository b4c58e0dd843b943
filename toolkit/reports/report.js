"use strict";
// Users' text enters the page through textContent only.
const byId = (id) => document.getElementById(id);
const { machine, traces } = JSON.parse(byId("data").textContent);

function add(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

function panAndZoom(svg) {
  const box = svg.viewBox.baseVal;
  const whole = { x: box.x, y: box.y, width: box.width, height: box.height };
  const inPicture = (x, y) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM().inverse());
  const centre = () => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });

  function zoom(factor, fixed) {
    const width = Math.min(Math.max(box.width / factor, 40), 20 * whole.width + 2000);
    const ratio = width / box.width;
    box.x = fixed.x - (fixed.x - box.x) * ratio;
    box.y = fixed.y - (fixed.y - box.y) * ratio;
    box.width *= ratio;
    box.height *= ratio;
  }
  function fit() {
    Object.assign(box, whole);
    zoom(Math.min(0.95, 1.8 / svg.getScreenCTM().a), centre()); // A tiny model is not blown up.
  }

  let held = null;
  svg.onpointerdown = (event) => {
    held = inPicture(event.clientX, event.clientY);
    svg.setPointerCapture(event.pointerId);
  };
  svg.onpointermove = (event) => {
    if (!held) return;
    const under = inPicture(event.clientX, event.clientY);
    box.x += held.x - under.x;
    box.y += held.y - under.y;
  };
  svg.onpointerup = svg.onpointercancel = () => (held = null);
  svg.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), inPicture(event.clientX, event.clientY));
  };
  byId("zoom-in").onclick = () => zoom(1.4, centre());
  byId("zoom-out").onclick = () => zoom(1 / 1.4, centre());
  byId("fit").onclick = fit;
  fit();

  return function reveal(element) {
    const frame = svg.getBoundingClientRect();
    const at = element.getBoundingClientRect();
    if (at.left >= frame.left && at.right <= frame.right && at.top >= frame.top && at.bottom <= frame.bottom) return;
    const middle = inPicture(at.left + at.width / 2, at.top + at.height / 2);
    box.x = middle.x - box.width / 2;
    box.y = middle.y - box.height / 2;
  };
}

const svg = document.querySelector("#canvas svg");
const reveal = svg ? panAndZoom(svg) : null;
const own = { title: "Your own trace", sides: ["output"], steps: [], words: [] };
let trace = null;
let position = 0; // How many of the trace's steps have been taken.

// The state that the steps taken lead to (negative if one is undefined), and what they pass.
function route() {
  if (!trace.words) return { node: trace.nodes?.[position], edges: trace.edges?.slice(0, position) ?? [] };
  let state = machine.initial;
  const edges = [];
  for (const input of trace.words.slice(0, position).flat()) {
    if (state < 0) break;
    edges.push(machine.edges[`${state} ${input}`]);
    state = machine.transitions[state][input];
  }
  return { state, node: machine.nodes[state], edges };
}

function moveTo(steps) {
  position = Math.min(Math.max(steps, 0), trace.steps.length);
  const { state, node, edges } = route();
  for (const marked of document.querySelectorAll(".now, .past")) marked.classList.remove("now", "past");
  edges.forEach((id, index) => byId(id)?.classList.add(index === edges.length - 1 ? "now" : "past"));
  byId(node)?.classList.add("now");
  if (byId(node)) reveal(byId(node));

  const rows = [...byId("steps").tBodies[0].rows];
  rows.forEach((row, index) => row.classList.toggle("ahead", index >= position));
  rows[position - 1]?.classList.add("now");
  rows[position - 1]?.scrollIntoView({ block: "nearest" });
  const name = state >= 0 ? `, in ${machine.names[state]}${svg && !node ? " (not drawn)" : ""}` : "";
  byId("where").textContent = `${position} of ${rows.length}${name}`;
  byId("restart").disabled = byId("back").disabled = position === 0;
  byId("forward").disabled = position === rows.length;
  [...(byId("inputs")?.children ?? [])].forEach((button, input) => {
    button.disabled = !(state >= 0 && machine.transitions[state][input] >= 0);
  });
}

function choose(chosen, steps) {
  trace = chosen;
  byId("traces").selectedIndex = traces.indexOf(trace);
  byId("caption").textContent = trace.title.length > 40 ? trace.title : "";
  const { tHead, tBodies } = byId("steps");
  tHead.replaceChildren();
  tBodies[0].replaceChildren();
  const heading = add(tHead, "tr");
  for (const name of ["input", ...trace.sides]) add(heading, "th", name);
  trace.steps.forEach((step, index) => {
    const row = add(tBodies[0], "tr");
    for (const cell of step.cells) add(row, "td", cell);
    row.classList.toggle("differs", step.differs);
    row.onclick = () => moveTo(index + 1);
  });
  moveTo(steps);
}

function goOn(next) {
  const word = [...trace.words.slice(0, position).flat(), next];
  let state = machine.initial;
  own.words = word.map((input) => [input]);
  own.steps = word.map((input) => {
    const source = state;
    state = machine.transitions[source][input];
    const label = machine.onEdges ? machine.labels[source][input] : machine.labels[state][0];
    return { cells: [machine.inputs[input], machine.outputs[label]], differs: false };
  });
  choose(own, word.length);
}

if (machine) {
  traces.push(own);
  machine.inputs.forEach((name, input) => (add(byId("inputs"), "button", name).onclick = () => goOn(input)));
}
if (traces.length) {
  for (const each of traces) add(byId("traces"), "option", each.title);
  byId("traces").onchange = (event) => choose(traces[event.target.selectedIndex], 0);
  byId("restart").onclick = () => moveTo(0);
  byId("back").onclick = () => moveTo(position - 1);
  byId("forward").onclick = () => moveTo(position + 1);
  document.onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move && event.target.tagName !== "SELECT") moveTo(position + move);
  };
  choose(traces[0], 0);
} else {
  byId("stepper").replaceChildren("There is no trace to step through.");
}
