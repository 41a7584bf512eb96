"""The best compression at every length, and the n best at one."""

import numpy as np

from ..document.render import Renderer
from ..document.result import RUN, Result, Variant
from ..numeric.arrays import Ints, ints
from . import kernels
from .forest import MARK, NONE, TOKEN, Forest

Runs = np.typing.NDArray[np.void]


class Chart:
    """`lengths` are those that some compression has, and `scores` the best at each."""

    def __init__(self, forest: Forest, renderer: Renderer) -> None:
        self._forest, self._renderer = forest, renderer
        weights = forest.terms.sum(1)
        table, scores, winners = kernels.inside(forest.edges, forest.edge_bounds, weights)
        self._arrays = (forest.edges, winners, weights, table, scores)
        lengths = np.arange(table[-1, kernels.SHORTEST], table[-1, kernels.LONGEST] + 1)
        at_root = scores[table[-1, kernels.OFFSET] :]
        # Keeping nothing is a derivation too, and may write a mark.
        nothing = len((renderer.gap_mark or "").split()) if len(renderer.lines) > 1 else 0
        possible = np.isfinite(at_root) & ((lengths > nothing) | (lengths == lengths[-1]))
        self.lengths, self.scores = ints(lengths[possible]), at_root[possible]

    def runs(self, lengths: Ints) -> tuple[list[Variant], Runs]:
        """The best compressions at increasing `lengths`, in the form that `Compressions` describes."""
        renderer = self._renderer
        rows = kernels.trace(
            *self._arrays, self._forest.passages, lengths, renderer.lines, renderer.paragraphs
        )
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        keys = rows[:, 1].astype(np.int64) << 32 | rows[:, 2]
        _, firsts, item_of_row = np.unique(keys, return_index=True, return_inverse=True)
        ranges, range_bounds = kernels.kept_ranges(*self._arrays, ints(rows[firsts, 1:3]))
        stretches, edges = ranges.tolist(), range_bounds.tolist()
        numbers: dict[Variant, int] = {}
        variant_of_item = [
            numbers.setdefault(renderer.write(passage, stretches[start:end][::-1]), len(numbers))
            for passage, start, end in zip(rows[firsts, 0].tolist(), edges, edges[1:], strict=False)
        ]
        runs = np.empty(len(rows), RUN)
        runs["position"], runs["variant"] = rows[:, 0], ints(variant_of_item)[item_of_row]
        runs["gap"], runs["shortest"], runs["longest"] = rows[:, 3:].T
        return list(numbers), runs

    def components(self, length: int) -> dict[str, float]:
        return self._components(
            kernels.best_derivations(*self._arrays, self._forest.edge_bounds, length, 1)[0]
        )

    def _components(self, derivation: Ints) -> dict[str, float]:
        return dict(zip(self._forest.term_names, self._forest.terms[derivation].sum(0).tolist(), strict=True))

    def derivations(self, length: int, count: int) -> list[Result]:
        """The best sets of tokens to keep, best first. Two of them may read alike."""
        results = []
        for derivation in kernels.best_derivations(*self._arrays, self._forest.edge_bounds, length, count):
            kept = np.sort(self._forest.edges[derivation][:, [TOKEN, MARK]], None)
            written, components = self._renderer.write_all(kept[kept != NONE]), self._components(derivation)
            results.append(Result(written.text, length, sum(components.values()), written.spans, components))
        return results

    def n_best(self, length: int, count: int) -> list[Result]:
        """The best different texts."""
        for attempt in range(6):
            wanted = count * 4**attempt
            results = self.derivations(length, wanted)
            distinct = list({result.text: result for result in reversed(results)}.values())
            if len(distinct) >= count or len(results) < wanted:
                break
        return sorted(distinct, key=lambda result: -result.log_prob)[:count]
