"""Trees from other nested things: Python's syntax trees, XML or HTML elements, and lists."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import Any

from verbkern.errors import VerbkernError
from verbkern.syntax.tree import MAX_NODES, Tree

_LATE = ("type_ignores", "type_params")  # These lists of ast are rare, and their nodes name them.
_EMPTY_LABEL = '""'  # stands for the empty string, which cannot be a label


def unfolded(root: Any, expand: Callable[[Any], tuple[str, Sequence[Any]]]) -> Tree:
    """Build a tree of any depth, given a function from a node to its label and its children."""
    labels, arities, pending = list[str](), list[int](), [root]
    # Stop just past the limit, which `Tree` then reports. A list that holds itself has no end.
    while pending and len(labels) <= MAX_NODES:
        label, children = expand(pending.pop())
        labels.append(label or _EMPTY_LABEL)
        arities.append(len(children))
        pending += reversed(children)
    return Tree.from_preorder(labels, arities)


def tree_from_lists(nested: Any) -> Tree:
    """Make a tree from nested lists or tuples, each of which is a label and then its children.

    Parameters
    ----------
    nested : list or tuple
        The tree. A `Tree` in it is a subtree, and anything else is a leaf, labelled by `str`. A
        label may hold any characters, including brackets and spaces.

    Returns
    -------
    Tree
        The tree.

    Raises
    ------
    VerbkernError
        If a list is empty, or starts with another list in place of a label.

    Examples
    --------
    >>> vk.tree_from_lists(["+", 1, ["f(x)", "a b"]]).labels
    ('+', '1', 'f(x)', 'a b')
    """

    def expand(node: Any) -> tuple[str, Sequence[Any]]:
        if isinstance(node, Tree):
            return node.label, node.children
        if not isinstance(node, list | tuple):
            return str(node), ()
        if not node or isinstance(node[0], list | tuple | Tree):
            raise VerbkernError('each nested list must start with a label, as in ["NP", "dog"]')
        return str(node[0]), node[1:]

    return unfolded(nested, expand)


def tree_from_ast(code: ast.AST | str, *, values: bool = True) -> Tree:
    """Make a tree from Python code.

    A node is labelled by its class in `ast`, such as ``BinOp``. The markers ``Load``, ``Store``
    and ``Del`` are left out, as a node's place implies them. Where the order of the children would
    not tell their fields apart, as with ``body`` and ``orelse``, each field has a node of its own.

    Parameters
    ----------
    code : ast.AST or str
        A node of a syntax tree, or source code, which is parsed but never run.
    values : bool, default=True
        Keep names and constants as leaves. Without them, code that differs only in those gives
        the same tree.

    Returns
    -------
    Tree
        The tree.

    Raises
    ------
    VerbkernError
        If the source code has a syntax error.

    Examples
    --------
    >>> print(vk.tree_from_ast("x + 1"))
    (Module(Expr(BinOp(Name(x))(Add)(Constant(1)))))
    """

    def expand(node: ast.AST | str | tuple[str, list[Any]]) -> tuple[str, Sequence[Any]]:
        if isinstance(node, str | tuple):
            return (node, ()) if isinstance(node, str) else node
        if isinstance(node, ast.Constant):
            return "Constant", [repr(node.value)] if values else []
        fields, children = list(ast.iter_fields(node)), list[Any]()
        has_lists = sum(isinstance(value, list) for name, value in fields if name not in _LATE) > 1
        for name, value in fields:
            listed = value if isinstance(value, list) else [value]
            own = [n for n in listed if isinstance(n, kept) and not isinstance(n, ast.expr_context)]
            is_named = isinstance(node, ast.Slice | ast.arguments) or (
                has_lists and listed is value
            )
            children += [(name, own)] if own and is_named else own
        return type(node).__name__, children

    kept = (ast.AST, str) if values else ast.AST
    if not isinstance(code, ast.AST | str):
        raise VerbkernError(f"expected source code or a node of ast, not {type(code).__name__}")
    try:
        return unfolded(ast.parse(code) if isinstance(code, str) else code, expand)
    except SyntaxError as error:
        raise VerbkernError(f"this is not Python: {error}") from None


def tree_from_element(element: Any, *, text: bool = True, attributes: bool = True) -> Tree:
    """Make a tree from an XML or HTML element.

    A node is labelled by its tag. Comments and processing instructions are left out.

    Parameters
    ----------
    element : object
        An element or a whole document of `xml.etree.ElementTree`, lxml or Beautiful Soup.
    text : bool, default=True
        Keep each run of text as a leaf, with its white space tidied.
    attributes : bool, default=True
        Keep each attribute, in alphabetical order, as a node ``@name`` over its value.

    Returns
    -------
    Tree
        The tree.

    Examples
    --------
    >>> from xml.etree.ElementTree import fromstring
    >>> vk.tree_from_element(fromstring('<p id="a">Hi <b>you</b></p>')).labels
    ('p', '@id', 'a', 'Hi', 'b', 'you')
    """

    def expand(node: Any) -> tuple[str, Sequence[Any]]:
        if isinstance(node, str | tuple):
            return (node, ()) if isinstance(node, str) else (node[0], node[1:])
        tag, named, content = _parts(node)
        below: list[Any] = [(f"@{key}", named[key]) for key in sorted(named)] if attributes else []
        run = ""  # A comment does not divide the text around it.
        for each in [*content, None]:
            if isinstance(each, str):
                run += each
                continue
            below += [" ".join(run.split())] if text and run.strip() else []
            below += [] if each is None else [each]
            run = ""
        return tag, below

    if not is_element(element):
        raise VerbkernError(
            f"expected a parsed element, not {type(element).__name__}; "
            "xml.etree.ElementTree.fromstring or lxml.html.fromstring makes one"
        )
    return unfolded(element.getroot() if hasattr(type(element), "getroot") else element, expand)


def is_element(item: object) -> bool:
    """Tell whether an object is an element or a document of ElementTree, lxml or Beautiful Soup."""
    return any(hasattr(type(item), name) for name in ("itertext", "getroot", "find_all"))


def _parts(element: Any) -> tuple[str, dict[str, str], list[Any]]:
    """Return an element's tag, its attributes, and its texts and elements in order."""
    if hasattr(type(element), "find_all"):
        # Beautiful Soup splits `class` into a list, and gives comments as strings with a prefix.
        named = {k: v if isinstance(v, str) else " ".join(v) for k, v in element.attrs.items()}
        kept = [n for n in element.children if not (isinstance(n, str) and _is_markup(n))]
        return element.name, named, kept
    content = [element.text or ""]
    for child in element:
        content += [child] * isinstance(child.tag, str) + [child.tail or ""]
    return element.tag, dict(element.attrib), content


def _is_markup(string: Any) -> bool:
    return string.PREFIX not in ("", "<![CDATA[")
