const steps = JSON.parse(byId("data").textContent);
const links = [...document.querySelectorAll("nav a")];
const [structure, hypothesis] = ["structure", "hypothesis"].map((id) => {
  const card = byId(id);
  return { card, viewer: new Viewer(card.querySelector(".frame")), legend: card.querySelector(".legend") };
});
const TABLE_LEGEND = "Red rows are above the second rule, and blue rows below it. What this step changed is marked.";
let position = 1;

function draw(panel, picture) {
  panel.legend.textContent = picture?.notes ?? "";
  const id = `picture-${picture?.number ?? "none"}`;
  if (panel.shown === id) return;
  panel.shown = id;
  const { viewer } = panel;
  viewer.open(byId(id));
  if (!viewer.svg) return;
  if (viewer.fitting() > 0.7) viewer.fit(); // Its shape says more than a close view would.
  const marked = [...viewer.svg.querySelectorAll(".node [stroke-width]")];
  viewer.reveal([marked, marked.slice(-1)], { glide: false });
}

function show(wanted) {
  position = Math.min(Math.max(Math.trunc(wanted) || 1, 1), steps.length);
  const step = steps[position - 1];
  byId("explanation").textContent = step.explanation;
  byId("count").textContent = [`${position} of ${steps.length}`, step.queries].filter(Boolean).join(" · ");
  byId("slider").value = position;
  byId("back").ariaDisabled = String(position === 1);
  byId("forward").ariaDisabled = String(position === steps.length);
  links.forEach((link, index) => (link.ariaCurrent = String(index === position - 1)));
  scrollWithin(document.querySelector("nav"), links[position - 1]);

  const written = byId("written");
  written.hidden = Boolean(step.tree);
  structure.card.querySelector(".frame").hidden = !step.tree;
  written.replaceChildren(byId(`written-${position}`).content.cloneNode(true));
  if (step.tree) draw(structure, step.tree);
  else structure.legend.textContent = step.table ? TABLE_LEGEND : "";
  const changed = written.querySelector(".changed");
  if (changed) scrollWithin(written, changed, 40);

  const headings = { hypothesis: "Hypothesis", counterexample: "Hypothesis, and the counterexample's path" };
  hypothesis.card.querySelector("h2").textContent = headings[step.action] ?? "Hypothesis, under construction";
  draw(hypothesis, step.hypothesis);
}

function stepTo(wanted) {
  show(wanted);
  history.replaceState(null, "", `#step=${position}`);
}

byId("back").onclick = () => stepTo(position - 1);
byId("forward").onclick = () => stepTo(position + 1);
byId("slider").oninput = () => stepTo(byId("slider").value);
onKeys((event) => {
  if ((hypothesis.card.contains(event.target) ? hypothesis : structure).viewer.press(event)) return true;
  const wanted = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 1, End: steps.length }[event.key];
  if (wanted !== undefined) stepTo(wanted);
  return wanted !== undefined;
});
window.onhashchange = () => {
  show(new URLSearchParams(location.hash.slice(1)).get("step"));
  if (byId("move").getBoundingClientRect().top < 0) byId("move").scrollIntoView();
};
window.onhashchange();
