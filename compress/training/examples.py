"""Every corpus as one kind of example: tokens with whichever labels that corpus has."""

import random
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..document.tokenizer import tokenize
from .corpora import records, sentence_pairs
from .gum import GumDocument
from .treebank import read_bracketing

Labels = list[str | None]


@dataclass
class Example:
    tokens: list[str]
    labels: dict[str, Labels]  # by task; None where unknown
    heads: list[int] | None = None
    spans: dict[tuple[int, int], str] | None = None
    sentence_starts: list[int] = field(default_factory=lambda: [0])

    def followed_by(self, other: "Example") -> "Example":
        shift = len(self.tokens)
        moved_spans = {
            (start + shift, end + shift): label for (start, end), label in (other.spans or {}).items()
        }
        return Example(
            self.tokens + other.tokens,
            {task: labels + other.labels[task] for task, labels in self.labels.items()},
            self.heads and other.heads and self.heads + [head + shift for head in other.heads],
            self.spans and other.spans and self.spans | moved_spans,
            self.sentence_starts + [start + shift for start in other.sentence_starts],
        )

    def as_transcript(self) -> "Example":
        """In lower case and without punctuation, so that boundaries must be found from the words."""
        kept = [index for index, token in enumerate(self.tokens) if any(map(str.isalnum, token))]
        place = {old: new for new, old in enumerate(kept)}
        if not all(start in place for start in self.sentence_starts):
            return self
        return Example(
            [self.tokens[index].lower() for index in kept],
            {task: [labels[index] for index in kept] for task, labels in self.labels.items()},
            self.heads and [place.get(self.heads[index], place[index]) for index in kept],
            None,
            [place[start] for start in self.sentence_starts],
        )


def gum_examples(document: GumDocument) -> list[Example]:
    examples = []
    seen_entities: set[int] = set()
    for sentence in document.sentences:
        size = len(sentence.tokens)
        own_units = {number for _, number, _ in sentence.edus.values()}
        relations: Labels = []
        attachments: Labels = []
        relation = attachment = None
        for index in range(size):
            if index in sentence.edus:
                relation, number, parent = sentence.edus[index]
                attachment = "outside" if parent not in own_units else "left" if parent < number else "right"
            relations.append(relation)
            attachments.append(attachment)
        entities: Labels = ["none"] * size
        refers_back: Labels = ["no"] * size
        own_entities: set[int] = set()
        for index, (entity, kind) in sorted(sentence.mentions.items()):
            if index < size:
                entities[index] = kind
                refers_back[index] = "yes" if entity in seen_entities - own_entities else "no"
                own_entities.add(entity)
        seen_entities |= own_entities
        labels: dict[str, Labels] = {
            "tag": list(sentence.tags),
            "function": list(sentence.functions),
            "edu_start": ["yes" if index in sentence.edus else "no" for index in range(size)],
            "relation": relations,
            "attachment": attachments,
            "entity": entities,
            "refers_back": refers_back,
        }
        aligned = len(sentence.brackets.tokens) == size
        examples.append(
            Example(sentence.tokens, labels, sentence.heads, sentence.brackets.spans if aligned else None)
        )
    return examples


def treebank_examples(corpus: Path, name: str) -> list[Example]:
    examples = []
    for record in records(corpus, f"trees/{name}"):
        tree = read_bracketing(record["tree"])
        if tree.spans:
            # These treebanks tag every "to" as TO, where GUM tags the preposition IN.
            tags: Labels = [None if tag == "TO" else tag for tag in tree.tags]
            roles = [tree.roles.get(index) if name == "masc" else None for index in range(len(tags))]
            examples.append(Example(tree.tokens, {"tag": tags, "role": roles}, spans=tree.spans))
    return examples


def pair_examples(corpus: Path, name: str, task: str) -> list[Example]:
    return [
        Example(pair.tokens, {task: ["yes" if kept else "no" for kept in pair.kept]})
        for pair in sentence_pairs(corpus, name, "train")
    ]


def degraded_pair_examples(corpus: Path, count: int, rng: random.Random) -> list[Example]:
    """Google's lower-cased pairs, with capitals guessed from the tags and digits drawn for `##`."""
    examples = []
    pairs = list(records(corpus, "sentence_pairs/google_train_lower"))
    for record in rng.sample(pairs, min(count, len(pairs))):
        columns = record["text"].split(), record["keep"], record["pos"].split(), record["dep"].split()
        if len(set(map(len, columns))) > 1:
            continue
        example = Example([], {"keep_headline": [], "news_tag": [], "news_function": []})
        for word, keep, tag, function in zip(*columns, strict=True):
            word = re.sub("#+", lambda _: str(rng.randrange(2, 10 ** rng.randint(1, 3))), word)
            if word != "<unk>" and (tag.startswith("NNP") or not example.tokens):
                word = word.capitalize()
            parts = tokenize(word) if "-" in word[1:-1] else [word]
            example.tokens += parts
            example.labels["keep_headline"] += ["yes" if keep == "1" else "no"] * len(parts)
            example.labels["news_tag"] += [None] * (len(parts) - 1) + [tag]
            example.labels["news_function"] += [None] * (len(parts) - 1) + [function]
        examples.append(example)
    return examples


def vary(examples: list[Example], join_rate: float, rng: random.Random) -> list[Example]:
    """Neighbours joined, and some text recased or unpunctuated, as the encoder will meet it."""
    varied = []
    position = 0
    while position < len(examples):
        example = examples[position]
        position += 1
        spoken = example.heads is not None and rng.random() < 0.04
        while position < len(examples) and len(example.tokens) < 50:
            unsure = example.tokens[-1] not in (".", "?", "!")
            if rng.random() > (0.85 if spoken else join_rate * (2 if unsure else 1)):
                break
            example = example.followed_by(examples[position])
            position += 1
        if spoken:
            example = example.as_transcript()
        elif (draw := rng.random()) < 0.03:
            example = replace(
                example, tokens=list(map(str.upper if draw < 0.015 else str.lower, example.tokens))
            )
        varied.append(example)
    return varied
