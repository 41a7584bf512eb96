"""The part of the forest above passages, where one passage can require another."""

from collections.abc import Sequence

from .forest import NONE, ForestBuilder

Alternative = tuple[int, int, None]
Group = tuple[int, bool]  # a node that keeps at least one word, and whether it must be used
_NOTHING: Group = (NONE, False)


def _any_of(builder: ForestBuilder, groups: Sequence[Group]) -> Group:
    """One or more of the groups. Joining them in a balanced way keeps the chart at n log n."""
    level = [group for group in groups if group != _NOTHING]
    if any(node == NONE for node, _ in level):
        return NONE, True
    while len(level) > 1:
        joined = []
        for (left, needs_left), (right, needs_right) in zip(level[::2], level[1::2], strict=False):
            alternatives: list[Alternative] = [(left, right, None)]
            alternatives += [
                (node, NONE, None) for node, other in ((left, needs_right), (right, needs_left)) if not other
            ]
            joined.append((builder.choice(*alternatives), needs_left or needs_right))
        level = joined + level[2 * len(joined) :]
    return level[0] if level else _NOTHING


def _with(passage: int, below: Group, needs_below: bool) -> list[Alternative]:
    if passage == NONE:
        return []
    alone: list[Alternative] = [] if below[1] or needs_below else [(passage, NONE, None)]
    return alone + ([(passage, below[0], None)] if below[0] != NONE else [])


def join_passages(
    builder: ForestBuilder,
    parents: Sequence[int],
    attached: Sequence[Sequence[int]],
    detached: Sequence[Sequence[int]],
    required: Sequence[bool],
    lead_ins: set[int],
) -> int:
    """Every non-empty choice of passages.

    A passage has two exits, as `add_lattices` gives them, or NONE for one that it lacks. It uses its
    `attached` exits where its parent keeps every watched token, and its `detached` exits elsewhere.
    """
    children: list[list[int]] = [[] for _ in range(len(parents) + 1)]  # the last holds the roots
    for passage, parent in enumerate(parents):
        children[parent].append(passage)
    order = list(children[NONE])
    for passage in order:
        order.extend(children[passage])
    built: dict[int, tuple[Group, Group]] = {}
    for passage in reversed(order):
        supported, unsupported = (
            _any_of(builder, [built[child][side] for child in children[passage]]) for side in (0, 1)
        )
        needed, leads = required[passage] or supported[1], passage in lead_ins
        groups = []
        for complete, partial in (attached[passage], detached[passage])[: 1 + (parents[passage] != NONE)]:
            alternatives = _with(complete, supported, leads) + _with(partial, unsupported, leads)
            if not required[passage] and unsupported[0] != NONE:
                alternatives.append((unsupported[0], NONE, None))
            lone = len(alternatives) == 1 and alternatives[0][1] == NONE
            groups.append(
                (
                    alternatives[0][0] if lone else builder.choice(*alternatives) if alternatives else NONE,
                    needed,
                )
            )
        built[passage] = groups[0], groups[-1]
    return _any_of(builder, [built[root][0] for root in children[NONE]])[0]
