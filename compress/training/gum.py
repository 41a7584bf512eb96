"""GUM's aligned layers: tokens, dependencies, brackets, entities, discourse units and summaries."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..document.layout import Document
from ..parsing.discourse.tree import GivenTree
from ..parsing.discourse.tree_files import read_tree
from ..readers.plain import read_text
from .treebank import Bracketing, read_bracketing

_MENTION_OPENING = re.compile(r"\((\d+)-(\w+)-[^-]*-[^-]*-[^-]*-(\d+)")
_DISCOURSE = re.compile(r"Discourse=([\w-]+?)(?:_m)?:(\d+)(?:->(\d+))?")


@dataclass
class GumSentence:
    opens_paragraph: bool
    brackets: Bracketing
    tokens: list[str] = field(default_factory=list)
    space_after: list[bool] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    heads: list[int] = field(default_factory=list)  # the root is its own head
    functions: list[str] = field(default_factory=list)
    edus: dict[int, tuple[str, int, int]] = field(default_factory=dict)  # start: relation, id, parent's id
    mentions: dict[int, tuple[int, str]] = field(default_factory=dict)  # head token: entity, type


@dataclass
class GumDocument:
    name: str
    sentences: list[GumSentence]
    summaries: list[str]
    rst_path: Path

    def text_and_offsets(self) -> tuple[str, list[tuple[int, int]]]:
        text, offsets = "", []
        for sentence in self.sentences:
            if text:
                text = text.rstrip() + ("\n\n" if sentence.opens_paragraph else " ")
            for token, space in zip(sentence.tokens, sentence.space_after, strict=True):
                offsets.append((len(text), len(text) + len(token)))
                text += token + " " * space
        return text.rstrip(), offsets

    def with_tree(self) -> tuple[Document, GivenTree]:
        """The running text, and the annotators' tree over it."""
        text, offsets = self.text_and_offsets()
        opens_edu = [
            index in sentence.edus for sentence in self.sentences for index in range(len(sentence.tokens))
        ]
        starts = [start for (start, _), opens in zip(offsets, opens_edu, strict=True) if opens]
        return read_text(text), GivenTree(starts, read_tree(self.rst_path)[1].tree)


def _read_sentence(block: str, tree: str) -> GumSentence:
    sentence = GumSentence("# newpar" in block or "# newdoc" in block, read_bracketing(tree))
    joined_until, space_after_joined = 0, True
    for line in block.splitlines():
        if line.startswith("#"):
            continue
        number, form, _, _, tag, _, head, function, _, misc = line.split("\t")
        if "-" in number:
            joined_until, space_after_joined = int(number.split("-")[1]), "SpaceAfter=No" not in misc
        if not number.isdigit():
            continue
        index = len(sentence.tokens)
        sentence.tokens.append(form)
        sentence.tags.append(tag)
        sentence.heads.append(int(head) - 1 if head != "0" else index)
        sentence.functions.append(function)
        if int(number) <= joined_until:
            sentence.space_after.append(int(number) == joined_until and space_after_joined)
        else:
            sentence.space_after.append("SpaceAfter=No" not in misc)
        if unit := _DISCOURSE.search(misc):
            sentence.edus[index] = (unit[1], int(unit[2]), int(unit[3] or 0))
        for entity, kind, head_offset in _MENTION_OPENING.findall(misc.partition("Entity=")[2]):
            sentence.mentions[index + int(head_offset) - 1] = (int(entity), kind)
    return sentence


def read_gum(corpus: Path, split: Literal["train", "dev"]) -> list[GumDocument]:
    folder = corpus / "gum"
    section = (folder / "splits.md").read_text("utf-8").split(f"## {split}\n")[1].split("##")[0]
    documents = []
    for name in sorted(re.findall(r"GUM_\w+", section)):
        path = folder / "dep" / f"{name}.conllu"
        if not path.exists():
            continue
        conllu = path.read_text("utf-8")
        trees = (folder / "const" / f"{name}.ptb").read_text("utf-8").strip().split("\n\n")
        sentences = [_read_sentence(*pair) for pair in zip(conllu.strip().split("\n\n"), trees, strict=True)]
        summaries = re.findall(r"# meta::summary\d* = (?:\([^)]*\) )?(.*)", conllu)
        documents.append(
            GumDocument(name, sentences, summaries, folder / "rst" / "lisp_nary" / f"{name}.dis")
        )
    return documents
