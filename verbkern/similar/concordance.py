"""The uses in a corpus that are most like a query, as a concordance with the matching words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from sklearn.base import clone

from verbkern import defaults
from verbkern.display.html import Displayable, Markup, join, table, tag
from verbkern.display.tables import printable
from verbkern.errors import VerbkernError, check_choice
from verbkern.kernels.node_matches import MAX_NODES
from verbkern.kernels.tree import TreeKernel
from verbkern.similar.neighbors import TreeNeighbors
from verbkern.syntax import labels
from verbkern.syntax.adapters import (
    as_instances,
    as_items,
    as_parsed,
    as_tree,
    is_from,
    is_one_tree,
)
from verbkern.syntax.arguments import argument_tree
from verbkern.syntax.conversion import in_scheme_of
from verbkern.syntax.representation import Representation
from verbkern.syntax.sentence import NO_HEAD, Instance, Sentence
from verbkern.syntax.tree import Tree
from verbkern.vectors.word_vectors import WordVectors

Item = Instance | Sentence | Tree
Aligned = tuple[Tree, Sequence[int]]  # a tree, and the token of each of its nodes

_DEFAULT_HITS = 5
_LEFT, _RIGHT = 42, 52  # the characters of a concordance line on each side of its verb


class Hit(NamedTuple):
    """A use that is like the query, with the pairs of words that matched."""

    item: Item
    place: int  # of its sentence or tree in the corpus, from 0
    similarity: float
    distance: float
    matches: list[tuple[int, int]]  # a token of the query and one of the hit; nodes, for trees


def _words(item: Item) -> Sequence[str]:
    if isinstance(item, Tree):
        return list(map(labels.untyped, item.labels))
    return (item.sentence if isinstance(item, Instance) else item).forms


def _text(item: Item) -> str:
    return " ".join(item.forms) if isinstance(item, Sentence) else str(item)


@dataclass(frozen=True)
class Concordance(Displayable):
    """The uses that are most like one query. `search` returns one for each query.

    Print it for aligned lines, with the verb in square brackets and the matching words between
    asterisks. In Jupyter it draws itself.

    Parameters
    ----------
    query : Instance, Sentence or Tree
        What was searched for.
    hits : list of Hit
        The nearest first. Each has its `item`, the `place` of that sentence or tree in the corpus,
        the kernel's value as `similarity`, its `distance`, and as `matches` the pairs of a token of
        the query and a token of the hit. For trees those are nodes.
    """

    query: Item
    hits: list[Hit]

    def records(self) -> list[dict[str, Any]]:
        """List the hits as plain data, for a table or for JSON.

        Returns
        -------
        list of dict
            Each hit's ``number`` in the corpus (from 1), its ``text``, the place of its ``target``
            among the tokens (from 0), ``similarity``, ``distance``, and the matching ``words``.
        """
        return [
            {
                "number": hit.place + 1,
                "text": _text(hit.item),
                "target": hit.item.target if isinstance(hit.item, Instance) else None,
                "similarity": hit.similarity,
                "distance": hit.distance,
                "words": self._pairs(hit),
            }
            for hit in self.hits
        ]

    def as_json(self) -> dict[str, Any]:
        """Convert the concordance to plain data that `json.dumps` accepts.

        Returns
        -------
        dict
            The ``query`` as text, and the `records` as ``hits``.
        """
        return {"query": _text(self.query), "hits": self.records()}

    def _pairs(self, hit: Hit) -> list[tuple[str, str]]:
        ours, theirs = _words(self.query), _words(hit.item)
        return [(ours[one], theirs[other]) for one, other in hit.matches]

    def _summary(self, hit: Hit) -> str:
        return ", ".join(a if a.lower() == b.lower() else f"{a} ~ {b}" for a, b in self._pairs(hit))

    def __str__(self) -> str:
        width = len(str(max(hit.place for hit in self.hits) + 1))
        lines = [_text(self.query), ""]
        for hit in self.hits:
            start = f"{hit.similarity:.2f}  {hit.place + 1:>{width}}  "
            lines.append(start + _line(hit))
            if summary := self._summary(hit):
                lines.append(
                    " " * (len(start) + (_LEFT + 1) * isinstance(hit.item, Instance)) + summary
                )
        return printable("\n".join(lines))

    def html(self) -> Markup:
        """Show the hits as a table, with the matching words marked.

        Returns
        -------
        Markup
            The HTML, as a string.
        """
        rows = []
        for hit in self.hits:
            cells: list[object] = [hit.item]
            if not isinstance(hit.item, Tree):
                matched, forms = {token for _, token in hit.matches}, enumerate(_words(hit.item))
                words = [join([tag("mark", w) if n in matched else w, " "]) for n, w in forms]
                cells = [join(words)]
                if isinstance(hit.item, Instance):
                    at = hit.item.target
                    left = tag("div", *words[:at], style="text-align: right")
                    cells = [left, tag("b", _words(hit.item)[at]), join(words[at + 1 :])]
            rows.append((f"{hit.similarity:.2f}", hit.place + 1, *cells, self._summary(hit)))
        middle = ("", "verb", "") if isinstance(self.query, Instance) else ("",)
        header = "kernel", "number", *middle, "matching words"
        return join([tag("h3", _text(self.query)), table(header, rows)])


def _line(hit: Hit) -> str:
    """Return a hit as one line, with its verb at a fixed column."""
    if isinstance(hit.item, Tree):
        return str(hit.item)
    matched, forms = {token for _, token in hit.matches}, _words(hit.item)
    words = [f"*{word}*" if token in matched else word for token, word in enumerate(forms)]
    if isinstance(hit.item, Sentence):
        return " ".join(words)
    at = hit.item.target
    left, right = " ".join(words[:at]), " ".join([f"[{forms[at]}]", *words[at + 1 :]])
    left = left if len(left) <= _LEFT else "…" + left[1 - _LEFT :]
    return f"{left:>{_LEFT}} {right if len(right) <= _RIGHT else right[: _RIGHT - 1] + '…'}"


def search(
    corpus: Iterable[Any],
    queries: Iterable[Any],
    k: int | None = None,
    *,
    vectors: WordVectors | None = None,
    kernel: TreeKernel | None = None,
    tree: str | None = None,
    **pruning: Any,
) -> list[Concordance]:
    """Find the uses of verbs, the sentences or the trees that are most like each query.

    A query that is an `Instance` is compared with every verb of the corpus, by the trees of their
    arguments, in which passives are undone and shared subjects filled in.
    A sentence is compared with whole sentences, and a tree with trees.

    Parameters
    ----------
    corpus : iterable
        Trees; or sentences, instances or spaCy's objects. Of an instance only its target is a hit.
    queries : iterable
        Trees, if the corpus holds trees; or else sentences, instances or spaCy's objects.
    k : int, optional
        The hits for each query. The default is 5, or all if there are fewer.
    vectors : WordVectors, optional
        With these, similar words match too.
    kernel : TreeKernel, optional
        A kernel of your own, in place of SPTK with `vectors`, or PTK without.
    tree : str, optional
        The kind of tree to build from sentences, as for `build_trees`. The default is the tree of
        arguments for a verb, and "grct" for a whole sentence.
    **pruning : dict
        With `tree`: ``prune``, ``depth``, ``ancestors`` and ``lean``, as for `build_trees`.

    Returns
    -------
    list of Concordance
        The hits of each query.

    Raises
    ------
    VerbkernError
        If `k` is more than the corpus holds, or only one side is trees.

    Examples
    --------
    >>> verbs, _ = vk.read_instances("train.conllu", "VerbNet")
    >>> (found,) = vk.search(verbs[1:], verbs[:1], k=3)
    >>> [hit.item.lemma for hit in found.hits]
    ['order', 'order', 'order']
    """
    if not isinstance(kernel, TreeKernel | None):
        raise VerbkernError(f"the kernel must be a TreeKernel, not {kernel!r}; see TreeNeighbors")
    for name in pruning:
        check_choice("an option of search", name, ("prune", "depth", "ancestors", "lean"))
    if kernel is None:
        kind = "ptk" if vectors is None else "sptk"
        kernel = TreeKernel(kind, mu=defaults.MU, vectors=vectors)
    elif vectors is not None:
        kernel = clone(kernel).set_params(vectors=vectors)
    if pruning and not tree:
        raise VerbkernError(f"{', '.join(pruning)}: only for a search with a tree, such as lct")
    is_flat = kernel._definition().is_flat
    representation = Representation("words" if is_flat else tree or "grct", **pruning)

    def aligned(item: Item) -> Aligned:
        if isinstance(item, Tree):
            return item, range(item.size)
        if isinstance(item, Instance) and not tree and not is_flat:
            return argument_tree(item.sentence, item.target)
        return representation.aligned(item)

    items, asked = _items(corpus), _items(queries)
    if len({isinstance(each, Tree) for each in items + asked}) > 1:
        raise VerbkernError("the corpus and the queries must both be trees, or both be sentences")
    asked = _in_scheme_of(asked, items)
    found: dict[int, Concordance] = {}
    for kind_of_query in (Instance, Sentence, Tree):
        if not (own := {n: q for n, q in enumerate(asked) if isinstance(q, kind_of_query)}):
            continue
        searcher = _Searcher(_candidates(items, kind_of_query), kernel, aligned)
        found |= zip(own, searcher.search(list(own.values()), k), strict=True)
    return [found[number] for number in range(len(asked))]


def _items(given: Any) -> list[Item]:
    def converted(item: Any) -> Iterable[Item]:
        is_parsed = isinstance(item, Sentence | Instance) or is_from(
            item, "spacy", "Doc", "Span", "Token"
        )
        if isinstance(item, str) and not item.lstrip().startswith("("):
            raise VerbkernError(
                f"{item[:40]!r} is text and not a tree; vk.parse gives its sentences"
            )
        return as_parsed([item]) if is_parsed else [as_tree(item)]

    return list(
        chain.from_iterable(map(converted, [given] if is_one_tree(given) else as_items(given)))
    )


def _sentence(item: Any) -> Sentence:
    return item.sentence if isinstance(item, Instance) else item


def _in_scheme_of(queries: list[Item], corpus: list[Item]) -> list[Item]:
    """Convert the queries' relations to the corpus's, as when spaCy's parses meet UD's."""
    if not corpus or isinstance(corpus[0], Tree):
        return queries
    names = frozenset().union(*(_sentence(each).relations for each in corpus))
    parses = [in_scheme_of(_sentence(each), names) for each in queries]
    return [
        Instance(parse, each.target, each.key) if isinstance(each, Instance) else parse
        for each, parse in zip(queries, parses, strict=True)
    ]


def _candidates(corpus: list[Item], kind: type) -> list[tuple[int, Item]]:
    """List what a kind of query is compared with, each with its place in the corpus."""
    if kind is Tree:
        return list(enumerate(corpus))
    sentences = {id(_sentence(each)): _sentence(each) for each in corpus}
    if kind is Sentence:
        return list(enumerate(sentences.values()))
    places = {key: place for place, key in enumerate(sentences)}
    return [(places[id(verb.sentence)], verb) for verb in as_instances(corpus)]


class _Searcher:
    """An index of some candidates' trees."""

    def __init__(
        self,
        candidates: list[tuple[int, Item]],
        kernel: TreeKernel,
        aligned: Callable[[Item], Aligned],
    ) -> None:
        trees = [aligned(each)[0] for _, each in candidates]
        # A tree with no fragment is nearer to a query than one that shares only a little with it.
        kept = kernel.diag(trees).nonzero()[0].tolist()
        if not kept:
            raise VerbkernError("the corpus holds nothing to compare with the queries")
        self._candidates, self._kernel, self._aligned = (
            [candidates[n] for n in kept],
            kernel,
            aligned,
        )
        self._index = TreeNeighbors(kernel).fit([trees[n] for n in kept])

    def search(self, queries: list[Item], k: int | None) -> list[Concordance]:
        count = min(_DEFAULT_HITS, len(self._candidates)) if k is None else k
        distances, numbers = self._index.kneighbors([self._aligned(q)[0] for q in queries], count)
        return [
            Concordance(query, [self._hit(query, *each) for each in zip(own, near, strict=True)])
            for query, own, near in zip(queries, numbers.tolist(), distances.tolist(), strict=True)
        ]

    def _hit(self, query: Item, number: int, distance: float) -> Hit:
        place, item = self._candidates[number]
        sides = self._aligned(query), self._aligned(item)
        trees = [tree for tree, _ in sides]
        value = float(self._kernel(trees[:1], trees[1:])[0, 0])
        is_small = max(tree.size for tree in trees) <= MAX_NODES
        return Hit(item, place, value, distance, self._matches(*sides) if is_small else [])

    def _matches(self, *sides: Aligned) -> list[tuple[int, int]]:
        """Pair similar words one to one, those whose nodes add most to the kernel first."""
        found, tokens, words = self._kernel.explain(*(tree for tree, _ in sides)), [], []
        for (tree, owners), compared in zip(sides, (found.first, found.second), strict=True):
            tokens.append(
                [NO_HEAD if n is None else owners[n] for n in self._kernel._compared_nodes(tree)]
            )
            words.append(set(labels.word_nodes(compared.labels, compared.arities)))
        totals, similar = defaultdict[tuple[int, int], float](float), []
        for match in found.matches:
            pair = tokens[0][match.first_node], tokens[1][match.second_node]
            totals[pair] += match.value
            if match.first_node in words[0] and match.second_node in words[1] and match.value > 0:
                similar.append(pair)
        pairs: dict[int, int] = {}
        for ours, theirs in sorted(similar, key=totals.__getitem__, reverse=True):
            if ours not in pairs and theirs not in pairs.values():
                pairs[ours] = theirs
        return sorted(pairs.items())
