// Running a model of any kind; see graphs.py. A *place* is a state with whatever else a run holds.
class Graph {
  static MAX_PLACES = 200000; // How far a search goes where a stack makes the places endless.

  constructor(data) {
    Object.assign(this, data);
    this.moves = data.moves.map(([source, input, target, output, more], id) => {
      return { id, source, input, target, output: data.outputs[output], ...more };
    });
    this.leaving = new Map();
    for (const move of this.moves) {
      if (!this.leaving.has(move.source)) this.leaving.set(move.source, []);
      this.leaving.get(move.source).push(move);
    }
    this.origin = { state: this.initial, stack: [] };
  }

  options({ state, stack }) {
    const applies = ({ pop, children }) =>
      children
        ? children.every((child, index) => stack.at(index - children.length) === child)
        : pop === undefined || pop === stack.at(-1);
    return (this.leaving.get(this.kind === "tree" ? -1 : state) ?? []).filter(applies);
  }

  after({ stack }, { target, push, pop, children }) {
    if (children) stack = [...stack.slice(0, stack.length - children.length), target];
    else if (push !== undefined) stack = [...stack, push];
    else if (pop !== undefined) stack = stack.slice(0, -1);
    return { state: target, stack };
  }

  // A move for each row, as far as the model can follow them. Of several runs, the likeliest.
  follow(rows, skipsForeign) {
    let runs = [{ place: this.origin, score: 0 }];
    for (const { code, chosen, move } of rows) {
      const best = new Map();
      for (const run of runs) {
        if (code === undefined || (code < 0 && skipsForeign)) best.set(run, { ...run, move: null, before: run });
        for (const option of this.options(run.place)) {
          const wanted = move !== undefined ? option.id === move : option.input === code && (chosen ?? option.output) === option.output;
          const score = run.score + Math.log(Math.abs(option.weight ?? 1));
          if (wanted && !(best.get(option.target)?.score >= score)) {
            best.set(option.target, { place: this.after(run.place, option), score, move: option, before: run });
          }
        }
      }
      if (!best.size) break;
      runs = [...best.values()];
    }
    const ending = (run) => run.score + Math.log(Math.abs(this.final?.[run.place.state] ?? 1) + 1e-300);
    return Graph.unwind(runs.reduce((one, other) => (ending(other) > ending(one) ? other : one)));
  }

  static unwind(last) {
    const run = [];
    for (let each = last; each; each = each.before) run.push(each);
    return run.reverse();
  }

  // Every place that `allowed` moves reach, the nearest first, each with its last move.
  *explore(allowed) {
    const key = ({ state, stack }) => `${state} ${stack}`;
    const queue = [{ place: this.origin }];
    const seen = new Set([key(this.origin)]);
    yield queue[0];
    for (const before of queue) {
      for (const move of this.options(before.place).filter(allowed)) {
        const step = { place: this.after(before.place, move), move, before };
        yield step;
        const roomy = seen.size < Graph.MAX_PLACES && step.place.stack.length <= 2 * this.names.length;
        if (roomy && seen.size < seen.add(key(step.place)).size) queue.push(step);
      }
    }
  }

  // The moves of a shortest run whose last step satisfies `wanted`; null if none was found.
  shortest(wanted, allowed) {
    const moves = (run) => run.slice(1).map((step) => step.move);
    if (this.kind === "tree") {
      const codes = (rule) => [...rule.children.flatMap((child) => this.smallest[child] ?? -1), rule.input];
      const words = this.moves.filter((move) => wanted({ move, place: { state: move.target } })).map(codes);
      const [word] = words.filter((each) => !each.includes(-1)).sort((a, b) => a.length - b.length);
      return word ? moves(this.follow(word.map((code) => ({ code })))) : null;
    }
    for (const step of this.explore(allowed)) if (wanted(step)) return moves(Graph.unwind(step));
    return null;
  }

  codeOf(character) {
    const point = character.codePointAt(0);
    return this.characters.findIndex((bounds) => bounds.filter((bound) => bound <= point).length % 2);
  }

  // What the model says of the run so far. Without a `place`, it could not follow the `codes`.
  verdict(codes, moves, place) {
    const number = (value) => String(Number(value.toPrecision(3)));
    const accepts = place && this.accepting?.includes(place.state);
    if (this.kind === "weighted") return `This word has ${this.column} ${number(this.weigh(codes))}.`;
    if (!place) {
      const why = { acceptor: "Rejected", tree: "Rejected", transducer: "No translation" }[this.kind];
      return this.kind === "witnesses" ? "" : `${why ?? "Outside the model"}: it has no such step.`;
    }
    switch (this.kind) {
      case "acceptor":
        if (place.stack.length) return `Rejected so far, with ${place.stack.join(" ")} on the stack.`;
        return accepts ? "Accepted." : "Rejected.";
      case "mdp":
        return moves.length ? `These outputs have probability ${number(moves.reduce((p, move) => p * move.weight, 1))}.` : "";
      case "transducer": {
        const ending = this.endings[place.state];
        const written = [...this.opening, ...moves.flatMap((move) => move.writes), ...(ending ?? [])];
        return `${ending ? "Translation" : "No translation yet. Written"}: ${written.join(this.space) || "ε"}`;
      }
      case "tree": {
        const trees = [];
        for (const { input, children } of moves) {
          const below = trees.splice(trees.length - children.length);
          trees.push(this.labels[input] + (below.length ? `(${below.join(", ")})` : ""));
        }
        if (trees.length === 1) return `${trees[0]} is ${accepts ? "accepted" : "rejected"}.`;
        return trees.length ? `At hand: ${trees.join("; ")}` : "A tree starts at a leaf.";
      }
      default:
        return this.own?.length ? `Its output is ${this.own[place.state]}.` : "";
    }
  }

  // Over all the word's paths, and not only the one that is shown.
  weigh(codes) {
    let weights = new Map(this.start);
    for (const code of codes) {
      const next = new Map();
      for (const [state, before] of weights) {
        for (const { input, target, weight } of this.leaving.get(state) ?? []) {
          if (input === code) next.set(target, (next.get(target) ?? 0) + before * weight);
        }
      }
      weights = next;
    }
    return [...weights].reduce((sum, [state, weight]) => sum + weight * this.final[state], 0);
  }
}
