// The address says what is shown: trace, run, to or text; then step, view and hide.
const { views, traces } = JSON.parse(byId("data").textContent);
for (const each of views) each.graph &&= new Graph(each.graph);
const MAX_MATCHES = 40;
const BREAKS = /(?<=[_|+&,;:/.])|(?<=\p{Ll})(?=\p{Lu})/u;
const viewer = new Viewer(document.querySelector(".frame"), (element) => {
  const state = Marks.stateOf(element);
  if (state < view.graph?.names.length) go({ to: state });
});
let view, marks, trace; // What is open.
let run = []; // The places that the trace passes, as far as the model follows it.
let position = 0; // How many of its steps have been taken.
let hidden = new Set(); // Of inputs, by name.
let subject = {}; // The part of the address that names the trace.

function add(parent, tag, text = "", kind = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (kind) child.className = kind;
  return child;
}

// A table's cell, in which only a long word may be broken: after punctuation, or at a capital.
function addCell(row, text, kind, tag = "td") {
  const cell = add(row, tag, "", kind);
  const longest = kind === "output" && trace.sides?.length > 1 ? 12 : 18;
  for (const word of text.split(/(?<= )/)) {
    const pieces = word.length > longest ? word.split(BREAKS).flatMap((each) => each.match(/.{1,12}/gsu)) : [word];
    pieces.forEach((piece, index) => cell.append(...(index ? [document.createElement("wbr")] : []), piece));
  }
  return cell;
}

const visible = (move) => !hidden.has(view.graph.inputs[move.input]);
const movesTaken = () => run.slice(1, position + 1).flatMap((step) => step.move ?? []);

// The address

function address(wanted) {
  const query = new URLSearchParams(wanted);
  if (!wanted.trace && !query.has("view") && view !== views[0]) query.set("view", views.indexOf(view));
  for (const input of hidden) query.append("hide", input);
  return `#${query}`;
}

function go(wanted, { remember = true } = {}) {
  history[remember ? "pushState" : "replaceState"](null, "", address(wanted));
  load();
}

let pendingAddress;
function noteStep() {
  clearTimeout(pendingAddress);
  try {
    history.replaceState(null, "", address({ ...subject, step: position }));
  } catch {
    pendingAddress = setTimeout(noteStep, 1000); // Browsers limit how often it may change.
  }
}

function load() {
  const query = new URLSearchParams(location.hash.slice(1));
  const kind = ["trace", "run", "to", "input", "output", "text"].find((key) => query.has(key));
  subject = kind ? { [kind]: query.get(kind) } : traces.length && !query.has("view") ? { trace: "1" } : { run: "" };
  hidden = new Set(query.getAll("hide"));
  const listed = traces[subject.trace - 1];
  const changed = openView(views[listed?.view ?? Number(query.get("view"))] ?? views[0]);
  trace = listed ?? ownTrace(subject);
  run = view.graph?.follow(trace.rows, view.isPart) ?? [];
  showHidden();
  showTrace();
  const step = query.has("step") ? Number(query.get("step")) || 0 : (trace.key ?? (listed ? 0 : Infinity));
  moveTo(step, { glide: !changed, legibly: true });
}

// Traces

function ownTrace({ run, to, input, output, text }) {
  const graph = view.graph;
  if (!graph) return { title: "No trace", detail: "This model cannot be stepped through.", rows: [], sides: [] };
  const rows = (moves) => moves.map((move) => ({ input: graph.inputs[move.input], code: move.input, move: move.id }));
  const way = (goal, ...tests) => {
    const moves = tests.reduce((found, wanted) => found ?? graph.shortest(wanted, visible), null);
    const detail = hidden.size ? `Without ${[...hidden].join(", ")}.` : "";
    const none = graph.column === "stack" ? "No way was found" : "There is no way";
    return { title: `${moves ? "A shortest way" : none} to ${goal}`, detail, rows: rows(moves ?? []) };
  };
  if (to && Number(to) in graph.names) return way(graph.names[Number(to)] || "this node", ({ place }) => place.state === Number(to));
  if (output !== undefined) return way(`the ${graph.column} ${output}`, ({ move }) => move?.output === output);
  if (input !== undefined) {
    const takes = ({ move }) => graph.inputs[move?.input] === input;
    const leadsOn = (step) => takes(step) && step.move.source !== step.move.target && marks.node(step.move.target);
    return way(`a step on ${input}`, leadsOn, takes);
  }
  if (text !== undefined) {
    const shown = (character) => (/[\s\p{C}]/u.test(character) ? JSON.stringify(character) : character);
    return { title: "Your own word", rows: [...text].map((each) => ({ input: shown(each), code: graph.codeOf(each) })) };
  }
  const moves = (run ?? "").split(".").flatMap((id) => (/^\d+$/.test(id) && graph.moves[id]) || []);
  return { title: "Your own trace", detail: moves.length ? "" : "Choose a step below, or a state in the diagram.", rows: rows(moves) };
}

function showTrace() {
  const graph = view.graph;
  byId("title").textContent = trace.title;
  byId("detail").textContent = trace.detail ?? "";
  for (const link of document.querySelectorAll("[data-trace]")) {
    link.ariaCurrent = String(link.dataset.trace === subject.trace);
    if (link.dataset.trace !== subject.trace) continue;
    for (let fold = link; (fold = fold.parentNode.closest("details")); ) fold.open = true;
    scrollWithin(link.closest(".scrolls"), link);
  }
  if (document.activeElement !== byId("word")) byId("word").value = subject.text ?? "";
  const { tHead, tBodies } = byId("steps");
  const sides = trace.sides ?? [graph?.column];
  const hasStates = graph && sides.length === 1;
  tHead.replaceChildren();
  tBodies[0].replaceChildren();
  byId("steps").hidden = !trace.rows.length;
  const heading = add(tHead, "tr");
  for (const name of ["", "input", ...sides, ...(hasStates ? ["state"] : [])]) addCell(heading, name, "", "th");
  trace.rows.forEach((step, index) => {
    if (index === trace.rows.length - trace.loop) {
      add(add(tBodies[0], "tr", "", "repeats"), "td", "↻ From here on, repeated for ever").colSpan = heading.cells.length;
    }
    const row = add(tBodies[0], "tr", "", "step");
    const { move, place } = run[index + 1] ?? {};
    add(row, "td", index + 1, "number");
    addCell(row, step.input);
    const cells = step.cells ?? sides.map(() => (trace.sides ? "" : (move?.output ?? "–")));
    if (step.differs || cells.every((cell) => cell.length <= 12)) for (const cell of cells) addCell(row, cell, "output");
    else addCell(row, cells[0], "output").colSpan = cells.length;
    if (hasStates) addCell(row, graph.names[place?.state] ?? "–", "state");
    row.classList.toggle("differs", Boolean(step.differs || (trace.violates && !trace.loop && index === trace.rows.length - 1)));
    row.classList.toggle("key", index + 1 === trace.key && trace.key < trace.rows.length);
    row.classList.toggle("loop", index >= trace.rows.length - trace.loop);
    row.onclick = () => stepTo(index + 1);
  });
}

function stepTo(steps) {
  const length = trace.rows.length;
  const closes = trace.loop && position === length;
  moveTo(closes && steps === length + 1 ? steps - trace.loop : steps);
  noteStep();
}

function moveTo(steps, how) {
  const length = trace.rows.length;
  position = Math.min(Math.max(Math.trunc(steps), 0), length);
  const rows = [...byId("steps").querySelectorAll(".step")];
  rows.forEach((row, index) => {
    row.classList.toggle("ahead", index >= position);
    row.classList.toggle("now", index === position - 1);
  });
  if (position) scrollWithin(byId("scroll"), rows[position - 1], 32);
  else scrollWithin(byId("scroll"), byId("steps").querySelector(".differs") ?? byId("steps"));
  byId("count").textContent = `${position} of ${length}`;
  byId("restart").ariaDisabled = byId("back").ariaDisabled = String(position === 0);
  byId("forward").ariaDisabled = String(position === length && !trace.loop);
  if (view.graph) showPlace();
  if (viewer.svg) markRun(how);
}

function showPlace() {
  const { graph } = view;
  const { place } = run[position] ?? {};
  const name = graph.names[place?.state];
  const drawn = !viewer.svg || marks.node(place?.state) || marks.chainOf.has(place?.state);
  const codes = trace.rows.slice(0, position).flatMap((row) => row.code ?? []);
  byId("state").textContent = name ? `In ${name}${drawn ? "" : " (not drawn)"}.` : "";
  byId("status").textContent = graph.verdict(codes, movesTaken(), place);

  const list = byId("moves");
  const focused = list.contains(document.activeElement);
  const options = place ? graph.options(place).filter(visible) : [];
  const folded = (move) => Boolean(viewer.svg) && !marks.node(move.target) && !marks.chainOf.has(move.target);
  list.replaceChildren();
  for (const move of options.sort((one, other) => folded(one) - folded(other))) {
    const button = add(add(list, "li"), "button", "", folded(move) ? "folded" : "");
    const label = add(button, "span", move.children ? move.output : graph.inputs[move.input]);
    if (move.output && !move.children && graph.column !== "answer") add(label, "span", ` / ${move.output}`, "output");
    if (move.note) add(label, "small", move.note);
    add(button, "span", move.source === move.target ? "stays" : `→ ${graph.names[move.target]}`, "state");
    button.onclick = () => go({ run: [...movesTaken(), move].map((each) => each.id).join(".") });
  }
  if (focused) (list.querySelector("button") ?? byId("back")).focus({ preventScroll: true });
}

function markRun(how) {
  marks.clear("now", "past", "ahead");
  run.forEach(({ move }, index) => {
    for (const { edge } of marks.lines(move)) edge.element.classList.add(index > position ? "ahead" : "past");
  });
  const { move, place } = run[position] ?? {};
  const lines = marks.lines(move);
  for (const line of lines) {
    line.edge.element.classList.add("now");
    marks.underlay(line, "now");
  }
  const here = marks.node(place?.state) ?? marks.chainOf.get(place?.state);
  here?.classList.add("now");
  const label = lines.flatMap((line) => line.texts);
  const state = here ? [here] : [];
  const source = [marks.node(move?.source) ?? []].flat();
  const route = run.flatMap((step) => marks.node(step.place.state) ?? []).slice(0, 1000);
  const groups = [[...route, ...label], [...source, ...label, ...state], [...label, ...state]];
  viewer.reveal([...groups, label.length ? label : state.length ? state : source], how);
}

// The diagram, and what is hidden or found in it

function openView(wanted) {
  if (view === wanted) return false;
  view = wanted;
  const number = views.indexOf(view);
  for (const element of document.querySelectorAll("[data-notes]")) element.hidden = Number(element.dataset.notes) !== number;
  for (const tab of document.querySelectorAll("[data-view]")) tab.ariaCurrent = String(Number(tab.dataset.view) === number);
  byId("next").hidden = byId("search").hidden = !view.graph;
  byId("alphabet").hidden = !view.graph || view.graph.kind === "tree";
  byId("moves").hidden = view.graph?.kind === "witnesses";
  byId("word").hidden = !view.graph?.characters.length;
  byId("inputs").replaceChildren();
  for (const input of view.graph?.inputs ?? []) {
    const label = add(add(byId("inputs"), "li"), "label");
    Object.assign(add(label, "input"), { type: "checkbox", value: input });
    label.append(input);
  }
  viewer.open(byId(`picture-${number}`));
  marks = new Marks(viewer.svg, view.edges);
  search();
  return true;
}

function showHidden() {
  const { graph } = view;
  if (!graph) return;
  for (const box of byId("inputs").querySelectorAll("input")) box.checked = !hidden.has(box.value);
  byId("hidden-count").textContent = hidden.size ? `${hidden.size} hidden` : graph.inputs.length;
  const reached = new Set();
  if (hidden.size && viewer.svg) for (const { place } of graph.explore(visible)) reached.add(place.state);
  marks.hide((id) => !visible(graph.moves[id]), (state) => !hidden.size || reached.has(state));
}

function search() {
  const { graph } = view;
  const wanted = graph ? byId("search").value.trim().toLowerCase() : "";
  byId("matches").replaceChildren();
  byId("lists").hidden = Boolean(wanted);
  marks.clear("found");
  if (!wanted) return;
  const matches = (text) => text.toLowerCase().includes(wanted);
  const found = [
    ...graph.names.map((name, state) => ({ name, kind: "state", wanted: { to: state } })),
    ...graph.inputs.map((name) => ({ name, kind: "input", wanted: { input: name } })),
    ...graph.outputs.map((name) => ({ name, kind: graph.column, wanted: { output: name } })),
  ].filter(({ name }) => matches(name));
  found.sort((one, other) => (other.name.toLowerCase() === wanted) - (one.name.toLowerCase() === wanted));
  for (const { name, kind, wanted } of found.slice(0, MAX_MATCHES)) {
    const link = add(add(byId("matches"), "li"), "a", "", "entry");
    add(link, "span", kind, "badge");
    add(link, "span", name, "title");
    link.href = address(wanted);
  }
  const more = found.length > MAX_MATCHES ? `${found.length - MAX_MATCHES} more match.` : "";
  if (more || !found.length) add(byId("matches"), "li", more || "No state, input or output matches.", "about");
  graph.names.forEach((name, state) => matches(name) && marks.node(state)?.classList.add("found"));
  const moves = viewer.svg ? graph.moves.filter((move) => matches(graph.inputs[move.input]) || matches(move.output)) : [];
  for (const line of [...new Set(moves.flatMap((move) => marks.lines(move)))].slice(0, 500)) marks.underlay(line, "found");
}

// Controls

byId("restart").onclick = () => stepTo(0);
byId("back").onclick = () => stepTo(position - 1);
byId("forward").onclick = () => stepTo(position + 1);
byId("word").oninput = () => go({ text: byId("word").value }, { remember: subject.text === undefined });
byId("search").oninput = search;
byId("search").onkeydown = ({ key }) => {
  if (key === "Enter") byId("matches").querySelector("a")?.click();
};
byId("inputs").onchange = ({ target }) => {
  hidden[target.checked ? "delete" : "add"](target.value);
  go(subject.trace ? { ...subject, step: position } : subject, { remember: false });
};
document.onclick = (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.id === "to-summary") return byId("summary").scrollIntoView();
  const wanted = new URLSearchParams(link.hash.slice(1));
  wanted.delete("hide");
  go(Object.fromEntries(wanted));
  if (byId("picture").getBoundingClientRect().top < 0) byId("picture").scrollIntoView();
};
onKeys((event) => {
  if (viewer.press(event)) return true;
  const step = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: trace.rows.length }[event.key];
  if (event.key === "/") byId("search").focus();
  else if (step !== undefined) stepTo(step);
  else return false;
  return true;
});
window.onhashchange = load;
load();
