"""The best compression at every length, in a form that grows with the text and not with its square."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import overload

import numpy as np
from numpy.typing import NDArray

from .budget import nothing_fits
from .grounds import Grounds
from .layout import Span

GAPS = ("", " ", "\n", "\n\n")
RUN = np.dtype([(name, np.int32) for name in ("position", "variant", "gap", "shortest", "longest")])


@dataclass(frozen=True)
class Cut:
    """A deleted stretch of the source. `risk` is the chance that it leaves the text broken or misleading."""

    start: int
    end: int
    kind: str
    reason: str
    risk: float | None = None


Need = tuple[Span, Span]  # a kept sentence, and another kept one that it needs
Explainer = Callable[[Sequence[Span]], tuple[tuple[Cut, ...], tuple[Need, ...]]]


@dataclass(frozen=True)
class Result:
    """One compression. `components` are the named terms that add up to `log_prob`."""

    text: str
    words: int
    log_prob: float
    spans: tuple[Span, ...]
    components: Mapping[str, float] = field(default_factory=dict, compare=False)
    risk: float | None = field(default=None, compare=False)  # the highest among its cuts
    cuts: tuple[Cut, ...] = field(default=(), compare=False, repr=False)
    needs: tuple[Need, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Variant:
    """One way to write one sentence."""

    text: str
    spans: tuple[Span, ...]


@dataclass(frozen=True, eq=False)
class Compressions(Sequence[Result]):
    """Results by length, shortest first. The longest is the source, unchanged.

    A run says that every length from `shortest` to `longest` has `GAPS[gap] + variants[variant].text` at
    `position`. The text of a length is its runs, joined in order of position; `runs` is in that order.
    """

    source_words: int
    lengths: NDArray[np.int32]
    log_probs: NDArray[np.float64]
    chosen: int  # the length of the automatic summary
    variants: Sequence[Variant]
    runs: NDArray[np.void]
    components_at: Callable[[int], Mapping[str, float]]
    notes: tuple[str, ...] = ()  # fallbacks and unmet wishes that the user should hear of
    keep: tuple[str, ...] = ()  # the terms that every length holds
    risks: NDArray[np.float64] | None = None  # by length; None where the model has no calibrated risk
    explain: Explainer | None = None
    grounds: Callable[["Compressions"], Grounds] | None = None  # given these very compressions

    def __len__(self) -> int:
        return len(self.lengths)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        words = int(self.lengths[index])
        spans = tuple(span for _, variant in self._parts(index) for span in variant.spans)
        cuts, needs = self.explain(spans) if self.explain else ((), ())
        return Result(
            text=self.text(index),
            words=words,
            log_prob=float(self.log_probs[index]),
            spans=spans,
            components=self.components_at(words),
            risk=None if self.risks is None else float(self.risks[index]),
            cuts=cuts,
            needs=needs,
        )

    def _parts(self, index: int) -> list[tuple[str, Variant]]:
        words = self.lengths[index]
        runs = self.runs.compress((self.runs["shortest"] <= words) & (words <= self.runs["longest"]))
        return [(GAPS[gap], self.variants[variant]) for _, variant, gap, _, _ in runs.tolist()]

    def text(self, index: int) -> str:
        """Without the cost of explaining it."""
        return "".join(gap + variant.text for gap, variant in self._parts(index))

    @cached_property
    def chars(self) -> NDArray[np.int64]:
        """The size of each length's text, from where the runs begin and end."""
        runs = self.runs
        sizes = np.array([len(variant.text) for variant in self.variants], np.int64)[runs["variant"]]
        sizes += np.array([len(gap) for gap in GAPS])[runs["gap"]]
        steps = np.zeros(runs["longest"].max(initial=self.lengths[-1]) + 2, np.int64)
        np.add.at(steps, runs["shortest"], sizes)
        np.subtract.at(steps, runs["longest"] + 1, sizes)
        return steps.cumsum()[self.lengths]

    def within(self, max_words: int) -> Result:
        """The longest compression of at most `max_words`."""
        index = int(np.searchsorted(self.lengths, min(max_words, self.source_words), "right")) - 1
        if index < 0:
            raise nothing_fits(max_words, "word", int(self.lengths[0]), self[0], self.keep)
        return self[index]

    def summary(self) -> Result:
        return self.within(self.chosen)

    def only(self, budgets: Iterable[int]) -> "Compressions":
        """Just the chosen length and the longest within each budget."""
        limits = [min(budget, self.source_words) for budget in (*budgets, self.chosen)]
        indices = np.unique(np.searchsorted(self.lengths, limits, "right") - 1)
        return self.at(indices[indices >= 0])

    def at(self, indices: NDArray[np.intp]) -> "Compressions":
        """Some of the lengths, with only the runs and variants that they use."""
        lengths = self.lengths[indices]
        first = np.searchsorted(lengths, self.runs["shortest"])
        runs = self.runs.compress(first < np.searchsorted(lengths, self.runs["longest"], "right"))
        is_used = np.bincount(runs["variant"], minlength=len(self.variants)) > 0
        runs["variant"] = (np.cumsum(is_used) - 1)[runs["variant"]]
        variants = list(compress(self.variants, is_used.tolist()))
        log_probs, risks = self.log_probs[indices], None if self.risks is None else self.risks[indices]
        return replace(self, lengths=lengths, log_probs=log_probs, variants=variants, runs=runs, risks=risks)
