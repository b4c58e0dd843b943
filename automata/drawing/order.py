"""The order in which a diagram's nodes are laid out."""

from collections import defaultdict

from querist.automata.drawing.elements import Elements


class NodeOrder:
    """A breadth-first search from the start, and then from whatever that does not reach."""

    def __init__(self, diagram: Elements) -> None:
        self.position: dict[int, int] = {}
        self.before: dict[int, int] = {}
        """The node before each node on a shortest route."""
        self._edges = [edge for edge in diagram.edges if not edge.dashed]
        successors = defaultdict(list)
        for edge in self._edges:
            successors[edge.source].append(edge.target)
        for root in (*diagram.initial, *(node.state for node in diagram.nodes)):
            queue = [] if root in self.position else [root]
            self.position.setdefault(root, len(self.position))
            for state in queue:
                for target in successors[state]:
                    if target not in self.position:
                        self.position[target], self.before[target] = len(self.position), state
                        queue.append(target)

    def span(self) -> int:
        """About how many rows all edges cross together, which decides how long a layout takes."""
        links = [sorted((self.position[e.source], self.position[e.target])) for e in self._edges]
        row = [0] * len(self.position)
        for upper, lower in sorted(links):
            if upper != lower:
                row[lower] = max(row[lower], row[upper] + 1)
        return sum(row[lower] - row[upper] for upper, lower in links)
