// Which elements of the open diagram stand for which states and moves, and marks on them.
class Marks {
  constructor(svg, edges) {
    this.svg = svg;
    this.lineOf = new Map(); // By a move's id.
    this.chainOf = new Map(); // By a state that an edge passes through.
    this.edges = [];
    const rowsLeft = new Map();
    // A label ends in its edge's lines. Those of a loop may stand inside its state.
    for (const { id, source, target, through, lines } of svg ? [...edges].reverse() : []) {
      const edge = { element: byId(id), source, target, lines: [] };
      const holder = source === target && !edge.element.querySelector("text") ? this.node(source) : edge.element;
      if (!rowsLeft.has(holder)) rowsLeft.set(holder, [...holder.querySelectorAll("text")]);
      const rows = rowsLeft.get(holder);
      for (const [height, moves] of [...lines].reverse()) {
        const line = { edge, moves, texts: rows.splice(rows.length - height) };
        edge.lines.push(line);
        for (const move of moves) this.lineOf.set(move, [...(this.lineOf.get(move) ?? []), line]);
      }
      for (const state of through) this.chainOf.set(state, edge.element);
      this.edges.push(edge);
    }
  }

  node(state) {
    return byId(`state-${state}`);
  }

  lines(move) {
    return this.lineOf.get(move?.id) ?? [];
  }

  clear(...kinds) {
    for (const kind of kinds) {
      for (const element of this.svg?.querySelectorAll(`.${kind}`) ?? []) {
        if (element.matches(".marker")) element.remove();
        else element.classList.remove(kind);
      }
    }
  }

  // Colour the ground behind a line of a label.
  underlay({ texts }, kind) {
    if (!texts.length) return;
    const { x, y, width, height } = Viewer.around(texts.map((text) => text.getBBox()));
    const box = { x: x - 2, y: y - 1, width: width + 4, height: height + 2 };
    const holder = texts[0].parentNode;
    holder.querySelector("text").before(Viewer.rectangle(holder, box, `marker ${kind}`));
  }

  hide(isHidden, reached) {
    for (const { element, lines } of this.edges) {
      const gone = lines.map(({ moves }) => moves.length > 0 && moves.every(isHidden));
      element.classList.toggle("gone", gone.every(Boolean));
      lines.forEach(({ texts }, index) => texts.forEach((text) => text.classList.toggle("gone", gone[index])));
    }
    for (const { element, source } of this.edges) element.classList.toggle("cut-off", !reached(source));
    for (const node of this.svg?.querySelectorAll("[id^=state-]") ?? []) {
      node.classList.toggle("cut-off", !reached(Marks.stateOf(node)));
    }
  }

  static stateOf(element) {
    const node = element?.closest("[id^=state-]");
    return node ? Number(node.id.slice("state-".length)) : undefined;
  }
}
