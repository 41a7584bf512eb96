"""Questions over five passages each, from SQuAD and HotpotQA, for training a focus and for scoring it."""

import gzip
import json
import random
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..document.layout import Span

SOURCES = ("squad", "hotpotqa")
_PASSAGES = 5
_HELD_OUT = 4  # one article or question in so many
_GROUPS_OF_AN_ARTICLE = 4

Place = tuple[int, Span]  # a passage, and a stretch of it


@dataclass(frozen=True)
class Question:
    text: str
    passages: tuple[str, ...]
    answer: str
    answer_places: tuple[Place, ...]  # none for "yes" or "no"
    evidence: tuple[Place, ...]
    held_out: bool


def read_questions(corpus: Path, source: str) -> list[Question]:
    """No passage of a held-out question belongs to a question that is not."""
    with gzip.open(corpus / "questions" / f"{source}.jsonl.gz", "rt", encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    found = list(_squad(records) if source == "squad" else _hotpot(records))
    seen = {passage for question in found if not question.held_out for passage in question.passages}
    return [question for question in found if not question.held_out or seen.isdisjoint(question.passages)]


def _is_held_out(key: str) -> bool:
    return zlib.crc32(key.encode()) % _HELD_OUT == 0


def _squad(records: list[dict[str, Any]]) -> Iterator[Question]:
    """The other passages are neighbours in the same article, which a retriever would also find."""
    articles: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        articles[record["title"]][record["text"]].append(record)
    for title, asked in articles.items():
        texts = list(asked)
        for first in range(0, len(texts) - _PASSAGES + 1, _PASSAGES)[:_GROUPS_OF_AN_ARTICLE]:
            passages = tuple(texts[first : first + _PASSAGES])
            for number, passage in enumerate(passages):
                for record in asked[passage]:
                    answer, start = record["answers"][0], record["answer_start"]
                    if passage.startswith(answer, start):
                        places = ((number, (start, start + len(answer))),)
                        yield Question(
                            record["question"], passages, answer, places, places, _is_held_out(title)
                        )


def _hotpot(records: list[dict[str, Any]]) -> Iterator[Question]:
    """The passages that hold the evidence, and the first of the record's others."""
    for record in records:
        sentences, answer = [sentence.strip() for sentence in record["evidence"]], record["answers"][0]
        texts = sorted(record["text"].split("\n\n"), key=lambda text: not any(s in text for s in sentences))
        passages = texts[:_PASSAGES]
        random.Random(record["id"]).shuffle(passages)
        evidence = [
            (number, (start, start + len(sentence)))
            for sentence in sentences
            for number, passage in enumerate(passages)
            if sentence and (start := passage.find(sentence)) >= 0
        ]
        places = [
            (number, (start, start + len(answer)))
            for number, span in evidence
            if answer not in ("yes", "no") and (start := passages[number].find(answer, *span)) >= 0
        ]
        if len(passages) == _PASSAGES and len(evidence) == len(sentences) > 0:
            held_out = _is_held_out(record["id"])
            yield Question(
                record["question"], tuple(passages), answer, tuple(places), tuple(evidence), held_out
            )
