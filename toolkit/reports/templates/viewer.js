// A diagram that can be moved and zoomed by mouse, touch and keyboard, and never leaves its frame.
class Viewer {
  static LEGIBLE = 1.2; // Pixels per point. The smallest labels have 9 points.
  static SMALLEST_FIT = 1;
  static MARGIN = 24;

  constructor(frame, onTap = () => {}) {
    this.canvas = frame.querySelector(".canvas");
    this.overview = frame.querySelector(".overview");
    this.svg = null;
    this.at = { x: 0, y: 0, scale: 1 }; // The point of the picture in the middle of the frame.
    frame.querySelector(".zoom-in").onclick = () => this.zoom(1.4);
    frame.querySelector(".zoom-out").onclick = () => this.zoom(1 / 1.4);
    frame.querySelector(".fit").onclick = () => this.fit();
    this.followPointers(onTap);
    this.canvas.onwheel = (event) => {
      if (!this.svg) return;
      event.preventDefault();
      const speed = event.ctrlKey ? 100 : event.deltaMode ? 12 : 400; // A pinch, lines or pixels.
      this.zoom(Math.exp(-event.deltaY / speed), event.clientX, event.clientY);
    };
    this.overview.onpointerdown = this.overview.onpointermove = (event) => {
      if (!event.buttons) return;
      const { x, y } = Viewer.pointIn(this.overview, event.clientX, event.clientY);
      this.place({ ...this.at, x, y });
    };
    new ResizeObserver(() => this.place(this.goal ?? this.at)).observe(this.canvas);
  }

  static pointIn(svg, x, y) {
    return new DOMPoint(x, y).matrixTransform(svg.getScreenCTM().inverse());
  }

  static rectangle(parent, box, kind = "") {
    const rect = document.createElementNS(parent.namespaceURI, "rect");
    for (const side of ["x", "y", "width", "height"]) rect.setAttribute(side, box[side]);
    rect.setAttribute("class", kind);
    return parent.appendChild(rect);
  }

  static around(boxes) {
    const [x, y] = ["x", "y"].map((axis) => Math.min(...boxes.map((box) => box[axis])));
    const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
    return { x, y, width, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
  }

  // Graphviz places each colour of a row by its own font's widths, so the pieces can overlap.
  static joinRows(svg) {
    for (const text of svg.querySelectorAll("text + text")) {
      const row = text.previousElementSibling;
      if (row.getAttribute("y") !== text.getAttribute("y")) continue;
      const piece = row.appendChild(document.createElementNS(svg.namespaceURI, "tspan"));
      piece.setAttribute("fill", text.getAttribute("fill"));
      piece.textContent = text.textContent;
      text.remove();
    }
  }

  // Show a template's picture whole if that is legible, and otherwise from its first node.
  open(template) {
    this.canvas.replaceChildren(template.content.cloneNode(true));
    this.svg = this.canvas.querySelector("svg");
    if (!this.svg) return;
    Viewer.joinRows(this.svg);
    const { width, height } = this.svg.viewBox.baseVal;
    this.size = { width, height };
    const nodes = [...this.svg.querySelectorAll(".node")].map((node) => this.boxOf([node]));
    this.overview.replaceChildren();
    this.overview.setAttribute("viewBox", `0 0 ${width} ${height}`);
    for (const box of nodes) Viewer.rectangle(this.overview, box);
    this.window = Viewer.rectangle(this.overview, { x: 0, y: 0, width, height }, "window");
    if (this.fitting() >= Viewer.SMALLEST_FIT || !nodes.length) return this.fit();
    this.place(this.centred(nodes[0], Viewer.LEGIBLE));
  }

  // With `box` in the middle, except in a direction in which the whole picture has room.
  centred(box, scale) {
    const room = this.room(scale);
    const middle = (axis, side) => (this.size[side] <= room[side] ? this.size[side] / 2 : box[axis] + box[side] / 2);
    return { x: middle("x", "width"), y: middle("y", "height"), scale };
  }

  boxOf(elements) {
    const { e, f } = this.svg.querySelector(".graph").transform.baseVal.consolidate().matrix;
    const box = Viewer.around(elements.map((element) => element.getBBox()));
    return { ...box, x: box.x + e, y: box.y + f };
  }

  room(scale) {
    const { clientWidth, clientHeight } = this.canvas;
    return { width: clientWidth / scale, height: clientHeight / scale };
  }

  fitting(box = this.size) {
    const { width, height } = this.room(1);
    return Math.min((width - Viewer.MARGIN) / box.width, (height - Viewer.MARGIN) / box.height);
  }

  fit() {
    if (!this.svg) return;
    const scale = Math.min(this.fitting(), 1.6);
    this.place({ x: this.size.width / 2, y: this.size.height / 2, scale });
  }

  zoom(factor, clientX, clientY) {
    if (!this.svg) return;
    const fixed = clientX === undefined ? this.at : Viewer.pointIn(this.svg, clientX, clientY);
    const { scale } = this.allowed({ ...this.at, scale: this.at.scale * factor });
    const towards = (axis) => fixed[axis] + ((this.at[axis] - fixed[axis]) * this.at.scale) / scale;
    this.place({ x: towards("x"), y: towards("y"), scale });
  }

  pan(right, down) {
    const { x, y, scale } = this.at;
    this.place({ x: x - right / scale, y: y - down / scale, scale });
  }

  allowed(wanted) {
    const between = (low, value, high) => Math.min(Math.max(value, low), high);
    const scale = between(Math.min(this.fitting(), 1) * 0.7, wanted.scale, 6);
    const room = this.room(scale);
    const keep = (value, side) => {
      const slack = Math.abs(this.size[side] - room[side]) / 2 + (2 * Viewer.MARGIN) / scale;
      return between(this.size[side] / 2 - slack, value, this.size[side] / 2 + slack);
    };
    return { x: keep(wanted.x, "width"), y: keep(wanted.y, "height"), scale };
  }

  place(wanted) {
    this.goal = null;
    if (this.svg && this.canvas.clientWidth) this.draw(this.allowed(wanted));
  }

  draw(at) {
    this.at = at;
    const { width, height } = this.room(at.scale);
    const box = { x: at.x - width / 2, y: at.y - height / 2, width, height };
    this.svg.setAttribute("viewBox", Object.values(box).join(" "));
    for (const side in box) this.window.setAttribute(side, box[side]);
    const longest = Math.min(140, this.canvas.clientWidth / 5);
    const shrink = longest / Math.max(this.size.width, this.size.height);
    for (const side in this.size) this.overview.style[side] = `${this.size[side] * shrink + 2}px`;
    this.overview.style.visibility = at.scale > this.fitting() * 1.5 ? "" : "hidden";
  }

  // Bring into view the first of some groups of elements that fits, or else the last.
  reveal(groups, { legibly = false, glide = true } = {}) {
    const boxes = groups.filter((group) => group.length).map((group) => this.boxOf(group));
    if (!boxes.length) return;
    const from = this.at;
    const scale = legibly && from.scale < Viewer.SMALLEST_FIT ? Viewer.LEGIBLE : from.scale;
    const box = boxes.find((each) => this.fitting(each) >= scale) ?? boxes.at(-1);
    const room = this.room(scale);
    const centre = (axis, side, covered) => {
      const off = Math.abs(box[axis] + box[side] / 2 - from[axis]);
      const seen = off + box[side] / 2 + covered / scale <= room[side] / 2;
      return seen && scale === from.scale ? from[axis] : this.centred(box, scale)[axis];
    };
    // The buttons cover the top of the frame.
    const goal = this.allowed({ x: centre("x", "width", 8), y: centre("y", "height", 52), scale });
    if (!glide || matchMedia("(prefers-reduced-motion: reduce)").matches) return this.place(goal);
    const began = performance.now();
    const frame = () => {
      if (this.goal !== goal) return;
      const done = 1 - (1 - Math.min((performance.now() - began) / 250, 1)) ** 3;
      const mix = (key) => from[key] + (goal[key] - from[key]) * done;
      this.draw({ x: mix("x"), y: mix("y"), scale: mix("scale") });
      if (done < 1) requestAnimationFrame(frame);
    };
    this.goal = goal;
    frame();
  }

  followPointers(onTap) {
    const held = new Map();
    let travelled = 0;
    let touched = null;
    const grip = () => {
      const [one, other = one] = held.values();
      const spread = Math.hypot(one.x - other.x, one.y - other.y);
      return { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2, spread };
    };
    this.canvas.onpointerdown = (event) => {
      if (!this.svg || event.button) return;
      [travelled, touched] = held.size ? [Infinity, null] : [0, event.target];
      held.set(event.pointerId, { x: event.clientX, y: event.clientY });
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = (event) => {
      if (!held.has(event.pointerId)) return;
      const before = grip();
      held.set(event.pointerId, { x: event.clientX, y: event.clientY });
      const after = grip();
      travelled += Math.hypot(after.x - before.x, after.y - before.y);
      this.pan(after.x - before.x, after.y - before.y);
      if (before.spread && after.spread) this.zoom(after.spread / before.spread, after.x, after.y);
    };
    this.canvas.onpointerup = this.canvas.onpointercancel = (event) => {
      if (held.delete(event.pointerId) && event.type === "pointerup" && travelled < 8) onTap(touched);
    };
  }

  // Say whether the key was one of the viewer's.
  press({ key, shiftKey }) {
    const shift = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] };
    const factor = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 }[key];
    if (shiftKey && shift[key]) this.pan(...shift[key]);
    else if (factor) this.zoom(factor);
    else if (key === "0") this.fit();
    else return false;
    return true;
  }
}

// Scroll a box, and not the page, until an element of it can be seen.
function scrollWithin(box, element, headroom = 0) {
  const [outer, inner] = [box, element].map((each) => each.getBoundingClientRect());
  const above = inner.top - outer.top - headroom;
  box.scrollTop += above < 0 ? above : Math.min(above, Math.max(0, inner.bottom - outer.bottom));
}

// Give `handle` the keys that are not meant for a text field or the browser.
function onKeys(handle) {
  document.onkeydown = (event) => {
    const taken = event.ctrlKey || event.metaKey || event.altKey;
    if (!taken && !event.target.matches("[type=search], [type=text]") && handle(event)) event.preventDefault();
  };
}
