"""Machines in Graphviz's DOT language, as automata learning tools exchange them."""
