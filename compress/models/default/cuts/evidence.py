"""What the safety head is told of a stretch, besides the states of its tokens."""

from dataclasses import dataclass

import numpy as np

from ....numeric.arrays import Floats, Ints, Singles, ints
from ...bigram import BOUNDARY, Bigram
from ..inputs import one_hot
from ..parse import Parse
from .kernels import AFTER, BEFORE, GOVERNOR, TOP, crossed, structure


@dataclass(frozen=True)
class Evidence:
    roles: Ints  # [stretch, ROLES]
    sentences: Ints  # rows of start and end
    columns: Singles


def _constituency(parse: Parse, starts: Ints, ends: Ints) -> list[Floats]:
    """Whether the other parser sees the stretch as one phrase, and whether it sees one that crosses it."""
    words_before = np.append(0, np.cumsum(~parse.punctuation))
    firsts, limits = words_before[parse.analysis.syntax.brackets[:, :2].T]
    firsts, limits = firsts[firsts < limits], limits[firsts < limits]
    own_firsts, own_limits = words_before[starts], words_before[ends]
    phrases = set((firsts << 32 | limits).tolist())
    is_phrase = np.array([key in phrases for key in (own_firsts << 32 | own_limits).tolist()], np.bool_)
    crosses = crossed(ints(firsts), ints(limits), ints(own_firsts), ints(own_limits), int(words_before[-1]))
    return [is_phrase | (own_limits - own_firsts == 1), crosses]


def association(bigram: Bigram, numbers: Ints, before: Ints, after: Ints) -> Floats:
    """How much likelier one word is after another than anywhere. `numbers` end with the boundary's."""
    return bigram.log_probs(numbers[before], numbers[after]) - bigram.frequencies[numbers[after]]


def word_numbers(parse: Parse, bigram: Bigram) -> Ints:
    """In the bigram model, with the boundary last, where NONE indexes it."""
    return ints(np.append(bigram.numbers(parse.words), BOUNDARY))


def gather_evidence(
    parse: Parse, stretches: Ints, bigram: Bigram, functions: list[str], numbers: Ints | None = None
) -> Evidence:
    """`functions` are the labels that the head was trained with. `numbers` saves finding them again."""
    analysis, (starts, ends) = parse.analysis, stretches.T
    marks, syntax, annotations = analysis.marks, analysis.syntax, analysis.discourse.annotations
    sentence_of = np.searchsorted(analysis.sentence_bounds, starts, "right") - 1
    sentences = ints(np.stack([analysis.sentence_bounds[sentence_of + side] for side in (0, 1)], 1))
    skipped = ints(np.where(marks.separates, 1, 2 * parse.punctuation))
    roles, counts = structure(stretches, sentences, ints(parse.heads), skipped)
    top, governor = roles[:, TOP], roles[:, GOVERNOR]
    numbers = word_numbers(parse, bigram) if numbers is None else numbers
    separates, opens_edu = np.append(marks.separates, False), np.zeros(parse.size + 1, np.bool_)
    opens_edu[analysis.discourse.segments.edu_bounds] = True
    sizes, widths = sentences[:, 1] - sentences[:, 0], ends - starts
    columns = [
        np.log(widths) / 2,
        widths / sizes,
        np.log(np.maximum(sizes - widths, 1)) / 3,
        (starts - sentences[:, 0]) / sizes,
        (sentences[:, 1] - ends) / sizes,
        separates[starts - 1],
        separates[ends],
        opens_edu[starts],
        opens_edu[ends] | opens_edu[np.minimum(ends + 1, parse.size)],
        top < governor,
        np.log1p(np.abs(top - governor)) / 2,
        syntax.subtree_confidence[top],
        syntax.function_confidence[top],
        annotations.chance("argument")[starts],
        *np.log1p(counts.T),
        *_constituency(parse, starts, ends),
        *(
            association(bigram, numbers, before, after) / 3
            for before, after in (
                (roles[:, BEFORE], roles[:, AFTER]),
                (governor, starts),
                (ends - 1, roles[:, AFTER]),
            )
        ),
    ]
    for name in ("keep_headline", "keep_edited"):
        sums = np.concatenate(([0], np.cumsum(keep := annotations.chance(name))))
        columns += [(sums[ends] - sums[starts]) / widths, keep[top], keep[governor]]
    for tokens in (top, governor):
        columns.append(one_hot([parse.functions[token] for token in tokens.tolist()], functions).T)
    return Evidence(roles, sentences, np.vstack(columns, dtype=np.float32).T.copy())
