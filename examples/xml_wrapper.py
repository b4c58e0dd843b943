"""Wrapper induction: learn which nodes of an XML document to select.

The teacher is shown a document with one node marked, and says whether that node is wanted. Here
an existing scraper plays the teacher. An element may have any number of children, so a document is
encoded as a binary tree in which ``@(element, child)`` appends one child.
"""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import querist

TAGS = ["table", "tr", "td", "a"]
PAGE = """<table>
  <tr><td><a>Lamp</a></td><td><a>buy lamp</a><a>rent lamp</a></td><td><a>help</a></td></tr>
  <tr><td><a>Desk</a></td><td><a>buy desk</a></td></tr>
</table>"""


def scraper(root: Element) -> list[Element]:
    return root.findall("tr/td[2]/a")


def encode(element: Element, marked: Element) -> querist.Tree:
    tree = querist.Tree(element.tag + "!" * (element is marked))
    for child in element:
        tree = querist.Tree("@", tree, encode(child, marked))
    return tree


def is_wanted(tree: querist.Tree) -> bool:
    stack, marked = list[Element](), []
    for label, _ in tree:
        if label == "@":
            child = stack.pop()
            stack[-1].append(child)
        else:
            stack.append(Element(label.rstrip("!")))
            marked += stack[-1:] * label.endswith("!")
    return len(marked) == 1 and marked[0] in scraper(stack[0])


def select(wrapper: querist.TreeAutomaton, root: Element) -> list[Element]:
    return [node for node in root.iter() if wrapper.accepts(encode(root, node))]


def learn_wrapper() -> querist.Result:
    labels = {"@": 2} | {tag + mark: 0 for tag in TAGS for mark in ("", "!")}
    shown = ElementTree.fromstring("<table><tr><td/><td><a/></td></tr></table>")
    example = encode(shown, marked=shown[0][1][0])
    system = querist.TreeSystem(is_wanted, labels)
    return querist.learn(system, learner="tree", examples=[example], effort=0.3)


if __name__ == "__main__":
    result = learn_wrapper()
    print(result)
    print("Selected:", [node.text for node in select(result.model, ElementTree.fromstring(PAGE))])
