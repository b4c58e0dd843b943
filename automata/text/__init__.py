"""Sets of characters, and the alphabets of systems and models that take any string."""

from querist.automata.text.alphabets import TEXT, CharacterClasses, is_characters
from querist.automata.text.ranges import CodeSet

__all__ = ["TEXT", "CharacterClasses", "CodeSet", "is_characters"]
