"""Regular expressions, to and from tables of transitions. `regex` and `DFA` build on these."""
