"""The discourse tree as the page shows it: flattened, and with relations in plain words."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from ..document.layout import BlockKind, Document, Span
from ..parsing.analysis import OutlineNode

RELATIONS = {
    "span": "Main point",
    "adversative-antithesis": "Rejected view",
    "adversative-concession": "Concession",
    "adversative-contrast": "One side of a contrast",
    "attribution-negative": "Who denies it",
    "attribution-positive": "Who says so",
    "causal-cause": "Cause",
    "causal-result": "Consequence",
    "context-background": "Background",
    "context-circumstance": "When or where",
    "contingency-condition": "Condition",
    "elaboration-additional": "More detail",
    "elaboration-attribute": "Description",
    "evaluation-comment": "Comment",
    "explanation-evidence": "Evidence",
    "explanation-justify": "Why it is said",
    "explanation-motivation": "Reason to act",
    "joint-disjunction": "Alternative",
    "joint-list": "One of a list",
    "joint-other": "Separate point",
    "joint-sequence": "Step in a sequence",
    "mode-manner": "How",
    "mode-means": "By what means",
    "organization-heading": "Introduction",
    "organization-phatic": "Small talk",
    "organization-preparation": "Lead-in",
    "purpose-attribute": "What it is for",
    "purpose-goal": "Purpose",
    "restatement-partial": "In other words",
    "restatement-repetition": "Repetition",
    "same-unit": "Part of one statement",
    "topic-question": "Question",
    "topic-solutionhood": "Problem",
}


def tree_rows(document: Document, outline: Sequence[OutlineNode]) -> Iterator[tuple[int, str, bool, Span]]:
    """The depth, name, nuclearity and span of each node, in pre-order."""
    starts = [block.start for block in document.blocks]
    for depth, node in _flattened(outline):
        block = document.blocks[bisect_right(starts, node.span[0]) - 1]
        if block.kind is BlockKind.VERBATIM and node.span[1] <= block.end:
            name = _verbatim_name(document.text[block.start : block.end])
        elif block.kind is BlockKind.HEADING and node.span == (block.body, block.end):
            name = "Heading"
        else:  # a tree from a file brings its own relations
            name = RELATIONS.get(node.relation) or node.relation.replace("-", " ").capitalize() or "Part"
        yield depth, name, node.nucleus, node.span


def _verbatim_name(text: str) -> str:
    if text.lstrip().startswith(("```", "~~~")):
        return "Code"
    if all("|" in line or "\t" in line.strip() for line in text.splitlines()):
        return "Table"
    return "Code" if text.startswith(("    ", "\t")) else "Table or code"


def _flattened(outline: Sequence[OutlineNode]) -> Iterator[tuple[int, OutlineNode]]:
    """Each node with its depth, as RST is drawn: a nucleus stands beside all of its satellites, and the
    members of a list beside each other. Binary nesting alone can be as deep as the document is long."""
    depth_below: list[int] = []
    for index, node in enumerate(outline):
        depth = depth_below[node.parent] if node.parent >= 0 else 0
        same_list = (
            not node.is_edu and outline[index + 1].nucleus and outline[index + 1].relation == node.relation
        )
        merges = not node.is_edu and (
            node.parent < 0 or (node.nucleus and (node.relation == "span" or same_list))
        )
        depth_below.append(depth + (not merges))
        if not merges:
            yield depth, node
