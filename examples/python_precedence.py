"""Recover the grammar of Python's arithmetic, precedence included, by asking its parser."""

import ast

import querist

OPERATORS = {ast.Add: "+", ast.Mult: "*", ast.Pow: "**"}


def skeleton(node: ast.expr) -> querist.Tree:
    if isinstance(node, ast.BinOp):
        return querist.Tree(
            None, skeleton(node.left), querist.Tree(OPERATORS[type(node.op)]), skeleton(node.right)
        )
    if isinstance(node, ast.Name):
        return querist.Tree(node.id)
    raise SyntaxError("not a binary operation")


def is_derivation(tree: querist.Tree) -> bool:
    """The structural query: does Python group these tokens in just this way?"""
    try:
        return skeleton(ast.parse(" ".join(tree.leaves()), mode="eval").body) == tree
    except SyntaxError:
        return False


parser = querist.TreeSystem.of_skeletons(is_derivation, ["x", *OPERATORS.values()], longest_rule=3)

if __name__ == "__main__":
    result = querist.learn(parser, learner="sakakibara", effort=0.5)
    print(result, result.model.to_lark(), sep="\n\n")
