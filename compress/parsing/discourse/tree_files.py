"""Reads RST trees in the bracketed `.dis` format and in rstWeb's `.rs3` and `.rs4`."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from xml.etree import ElementTree

from ...document.layout import Block, BlockKind, Document
from ...errors import DropleafError
from .tree import DiscourseTree, GivenTree

SUFFIXES = (".dis", ".rs3", ".rs4")
_DIS_PART = re.compile(
    r"\(\s*(?P<status>Root|Nucleus|Satellite)\s*\(\s*(?:leaf\s+(?P<leaf>\d+)|span\s+(?P<first>\d+)\s+(?P<last>\d+))\s*\)"
    r"\s*(?:\(\s*rel2par\s+(?P<relation>[^\s)]+)\s*\))?\s*(?:\(\s*text\s+_!(?P<text>.*?)_!\s*\))?",
    re.DOTALL,
)
Child = tuple[int, int, bool, str]  # first EDU, end, nucleus, relation
Boundaries = dict[int, tuple[tuple[int, int], str]]  # by the EDU that follows: rank and label


def _join(children: list[Child], boundaries: Boundaries) -> None:
    """Records one node's boundaries. Satellites attach from the inside out, the right side first."""
    children = sorted(children)
    nuclei = [index for index, child in enumerate(children) if child[2]]
    for index in range(1, len(children)):
        before, child = children[index - 1], children[index]
        if before[1] != child[0]:
            raise ValueError("a unit's parts are not adjacent")
        if index <= nuclei[0]:
            width, label = children[-1][1] - before[0], f"SN:{before[3]}"
        elif index > nuclei[-1]:
            width, label = child[1] - children[nuclei[0]][0], f"NS:{child[3]}"
        else:
            width, label = children[nuclei[-1]][1] - before[0], f"N{'N' if child[2] else 'S'}:{child[3]}"
        boundaries[child[0]] = ((0, -width), label.lower().replace(label[:2].lower(), label[:2], 1))


def _read_dis(source: bytes) -> tuple[list[str], Boundaries]:
    texts: list[str] = []
    boundaries: Boundaries = {}
    open_nodes: list[tuple[int, list[Child]]] = []
    for match in _DIS_PART.finditer(source.decode("utf-8-sig")):
        start, end = int(match["leaf"] or match["first"]) - 1, int(match["leaf"] or match["last"])
        if open_nodes:
            open_nodes[-1][1].append(
                (start, end, match["status"] != "Satellite", match["relation"] or "span")
            )
        if not match["leaf"]:
            open_nodes.append((end, []))
            continue
        texts.append(match["text"].replace("<P>", ""))
        while open_nodes and open_nodes[-1][0] == end:
            _join(open_nodes.pop()[1], boundaries)
    if open_nodes:
        raise ValueError("it ends early")
    return texts, boundaries


def _read_rstweb(source: bytes) -> tuple[list[str], Boundaries]:
    root = ElementTree.fromstring(source)
    multinuclear = {
        relation.get("name") for relation in root.iter("rel") if relation.get("type") == "multinuc"
    }
    segments = list(root.iter("segment"))
    elements = {element.attrib["id"]: element for element in (*segments, *root.iter("group"))}
    dependents = defaultdict(list)
    for name, element in elements.items():
        dependents[element.get("parent") or None].append(name)
    order = list(dependents[None])
    for name in order:
        order.extend(dependents[name])
    spans = {segment.attrib["id"]: (index, index + 1) for index, segment in enumerate(segments)}
    boundaries: Boundaries = {}
    for name in reversed(order):
        children: list[Child] = [(*spans[name], True, "span")] if name in spans else []
        for child in dependents[name]:
            relation = elements[child].get("relname", "span")
            listed = relation in multinuclear and elements[name].get("type") == "multinuc"
            children.append((*spans[child], relation == "span" or listed, relation))
        _join(children, boundaries)
        spans[name] = (min(children)[0], max(children)[1])
    # Unconnected trees, such as a title beside the body, become a list.
    _join([(*spans[name], True, "joint-other") for name in dependents[None]], boundaries)
    return ["".join(segment.itertext()) for segment in segments], boundaries


def read_tree(path: Path) -> tuple[Document, GivenTree]:
    reader: Callable[[bytes], tuple[list[str], Boundaries]] = (
        _read_dis if path.suffix.lower() == ".dis" else _read_rstweb
    )
    try:
        texts, boundaries = reader(path.read_bytes())
        texts = [" ".join(text.split()) for text in texts]
        if not texts or not all(texts):
            raise ValueError("it has no units, or an empty one")
        found = [boundaries[edu] for edu in range(1, len(texts))]
    except OSError as error:
        raise DropleafError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, ElementTree.ParseError) as error:
        raise DropleafError(f"{path} is not a valid discourse tree: {error}") from error
    except (LookupError, AttributeError) as error:
        raise DropleafError(
            f"{path} is not a valid discourse tree: a unit lacks its text, nucleus or parent"
        ) from error
    text = " ".join(texts)
    offsets = list(accumulate((len(unit) + 1 for unit in texts[:-1]), initial=0))
    tree = DiscourseTree.from_ranks([rank for rank, _ in found], [label for _, label in found])
    return Document(text, (Block(BlockKind.PARAGRAPH, 0, 0, len(text)),)), GivenTree(offsets, tree)
