"""Numbers in the margin, as on a manuscript, a bill or a pleading."""

from collections import Counter
from itertools import pairwise

from .fragments import Fragment, run_on

_MIN_NUMBERS = 3


def without_line_numbers(fragments: list[Fragment]) -> list[Fragment]:
    numbers = [each for each in fragments if each.text.isdecimal() and len(each.text) <= 5]
    stacks: list[list[Fragment]] = []
    for number in sorted(numbers, key=lambda each: each.left):
        if stacks and number.left < stacks[-1][0].right + number.height:
            stacks[-1].append(number)
        else:
            stacks.append([number])
    dropped = {id(number) for stack in stacks if _numbers_lines(stack, fragments) for number in stack}
    return [each for each in fragments if id(each) not in dropped]


def _numbers_lines(stack: list[Fragment], page: list[Fragment]) -> bool:
    """They count evenly, in a strip that no text enters, beside prose. A table's first column is not."""
    if len(stack) < _MIN_NUMBERS:
        return False
    downwards = sorted(stack, key=lambda number: -number.bottom)
    steps = Counter(int(lower.text) - int(upper.text) for upper, lower in pairwise(downwards))
    step, times = steps.most_common(1)[0]
    if step not in (1, 2, 3, 5, 10) or times < 0.7 * steps.total():
        return False
    own = set(map(id, stack))
    left, right = min(each.left for each in stack), max(each.right for each in stack)
    others = [each for each in page if id(each) not in own and not each.text.isdecimal()]
    if sum(each.left < right and left < each.right for each in others) > max(2, len(others) / 20):
        return False
    beside = []
    for number in stack:
        level = [each for each in others if abs(each.bottom - number.bottom) < 0.6 * each.height]
        if level:
            beside.append(min(level, key=lambda each: max(each.left - right, left - each.right)))
    if step > 1:  # too few lines are numbered to judge by
        beside = others
    # Numbered clauses have unnumbered lines among them, and each opens with a capital.
    return run_on([each.text for each in beside])
