"""Learn an opponent during one repeated prisoner's dilemma, then play the best response."""

from collections.abc import Callable

import querist

PAYOFF = {("C", "C"): 3, ("C", "D"): 0, ("D", "C"): 5, ("D", "D"): 1}
"""To us, for our move and theirs."""

Strategy = Callable[[str, str], str]
"""Their next move, from our moves so far and their own."""

STRATEGIES: dict[str, Strategy] = {
    "tit for tat": lambda ours, theirs: ours[-1:] or "C",
    "tit for two tats": lambda ours, theirs: "D" if ours.endswith("DD") else "C",
    "two tits for tat": lambda ours, theirs: "D" if "D" in ours[-2:] else "C",
    "win-stay, lose-shift": lambda ours, theirs: "C" if ours[-1:] == theirs[-1:] else "D",
}


class Opponent:
    alphabet = "CD"

    def __init__(self, strategy: Strategy) -> None:
        self._strategy, self._ours, self._theirs = strategy, "", ""

    def reset(self) -> None:
        """An opponent does not forget."""

    def step(self, move: str) -> str:
        reply = self._strategy(self._ours, self._theirs)
        self._ours, self._theirs = self._ours + move, self._theirs + reply
        return reply


def best_response(model: querist.Mealy, discount: float = 0.99) -> list[str]:
    """Our best move in each state of the opponent, by value iteration."""
    states = range(len(model))
    value = [0.0] * len(model)

    def worth(state: int, move: str) -> float:
        payoff = PAYOFF[move, model.output(state, move)]
        return payoff + discount * value[model.successor(state, move)]

    for _ in range(1000):
        value = [max(worth(state, move) for move in "CD") for state in states]
    return ["C" if worth(state, "C") >= worth(state, "D") else "D" for state in states]


def exploit(opponent: Opponent, rounds: int = 100) -> tuple[querist.Mealy, float]:
    """The opponent's model, and our mean payoff as the same game goes on."""
    result = querist.learn(opponent, learner="homing", effort=0.3)
    model, played = result.model, result.observations
    state = model.state_after(model.alphabet.decode(played.word(len(played) - 1)))
    policy, total = best_response(model), 0
    for _ in range(rounds):
        total += PAYOFF[policy[state], opponent.step(policy[state])]
        state = model.successor(state, policy[state])
    return model, total / rounds


if __name__ == "__main__":
    for name, strategy in STRATEGIES.items():
        model, payoff = exploit(Opponent(strategy))
        print(f"{name}: {len(model)} states; the best response earns {payoff:.1f} a round")
