"""Which texts teach each part of the default model, and which tune its weights."""

import random
import re
from itertools import islice
from pathlib import Path

from ..evaluation.examples import Example, read_examples, split_of
from .corpora import records
from .gum import GumDocument
from .labels import (
    LabelledText,
    corpus_cuts,
    corpus_documents,
    endings,
    graded_documents,
    packaged_documents,
    written_cuts,
    written_documents,
)

_ABSTRACTS = 400
_HEADLINE_STEP = 5
_TUNING_PAIRS = 300
# How many documents of each genre in summaries/ are read, to bound the time that encoding takes.
_GENRES = {
    "trials": 300,
    "earnings": 280,
    "papers": 110,
    "meetings": 40,
    "xsum": 200,
    "design": 240,
    "judgments_in": 80,
    "judgments_uk": 16,
    "consultations": 250,
    "cnn_more": 250,
    "wikipedia": 800,
}
_LONGEST_ARTICLE = 6500  # characters, of Wikipedia's
_EXCERPT = 3000  # characters
_PLAIN_SHARES = {"bbc": 3, "cnn_more_train": 4, "wikipedia_train": 3, "consultations_train": 0.3}


def _genres(gum: list[GumDocument], for_tuning: bool) -> list[Example]:
    """GUM's training documents are divided again, so that tuning sees some that importance did not."""
    chosen = [source for source in gum if (split_of({"id": source.name}) == "held-out") == for_tuning]
    return [Example(source.name, source.text_and_offsets()[0], source.summaries) for source in chosen]


def _news(corpus: Path, for_tuning: bool) -> list[Example]:
    evaluated = {
        example.name.split("-")[-1] for example in read_examples(corpus / "documents/summeval.jsonl.gz")
    }
    news = read_examples(corpus / "documents/cnn.jsonl.gz", "tune" if for_tuning else "train")
    return [example for example in news if example.name not in evaluated]


def importance_sets(corpus: Path, gum: list[GumDocument]) -> list[tuple[list[Example], float]]:
    """Each with the weight of one of its documents."""
    abstracts = read_examples(corpus / "documents/scitldr_train.jsonl.gz")[:_ABSTRACTS]
    # Headlines show the plain news order, which CNN's feature openings often lack.
    articles = islice(records(corpus, "documents/bbc"), None, None, _HEADLINE_STEP)
    headlines = [Example(article["id"], article["text"], [article["title"]]) for article in articles]
    return [(_news(corpus, False), 1.0), (headlines, 0.4), (abstracts, 0.3), (_genres(gum, False), 8.0)]


def tuning_sets(corpus: Path, gum: list[GumDocument]) -> list[list[Example]]:
    names = ("google_cased", "clarke_lapata_written")
    pairs = [
        read_examples(corpus / f"sentence_pairs/{name}.jsonl.gz", "tune")[:_TUNING_PAIRS] for name in names
    ]
    return [_news(corpus, True), _genres(gum, True), *pairs]


def _judged(corpus: Path) -> set[str]:
    """The documents behind the development labels, which nothing may learn from. "NAME:7" is an excerpt."""
    files = (f"labels/{name}_dev" for name in ("cuts", "documents"))
    names = {
        record["doc"]
        for file in files
        if (corpus / f"{file}.jsonl.gz").exists()
        for record in records(corpus, file)
    }
    return names | {re.sub(r":\d+$", "", name) for name in names}


def summarised_genres(corpus: Path) -> list[list[Example]]:
    """A corpus folder with no summaries/ makes do with its news and abstracts."""
    genres, judged = [], _judged(corpus)
    for name, most in _GENRES.items():
        if (path := corpus / f"summaries/{name}_train.jsonl.gz").exists():
            examples = [example for example in read_examples(path, "train") if example.name not in judged]
            genres.append(
                [each for each in examples if name != "wikipedia" or len(each.text) < _LONGEST_ARTICLE][:most]
            )
    return genres or [
        _news(corpus, False),
        read_examples(corpus / "documents/scitldr_train.jsonl.gz")[:_ABSTRACTS],
    ]


def labelled_texts(corpus: Path) -> tuple[list[LabelledText], list[LabelledText]]:
    """Documents, and lone sentences. The corpus folder need not have labels of its own."""
    documents = [
        *packaged_documents(corpus),
        *graded_documents(corpus),
        *written_documents(),
        *endings(corpus),
    ]
    sentences = list(written_cuts())
    if (corpus / "labels").is_dir():
        return [*corpus_documents(corpus), *documents], [*corpus_cuts(corpus), *sentences]
    return documents, sentences


def plain_texts(corpus: Path, gum: list[GumDocument], words: int, seed: int) -> list[str]:
    """Excerpts of every genre, from the training split alone, and the made-up sentences with their traps."""
    paths = [
        *corpus.glob("text/*.gz"),
        *corpus.glob("summaries/*_train.*gz"),
        corpus / "documents/bbc.jsonl.gz",
    ]
    shares = {path: _PLAIN_SHARES.get(path.name.split(".")[0], 1) for path in sorted(paths)}
    judged, shuffler = _judged(corpus), random.Random(seed)
    texts = [source.text_and_offsets()[0] for source in gum if source.name not in judged]
    texts += [labelled.text for labelled in (*written_cuts(), *written_documents())]
    for path, share in shares.items():
        excerpts = [
            excerpt
            for example in read_examples(path, "train", with_references=False)
            if example.name not in judged
            for excerpt in re.findall(rf"(?s)\S.{{0,{_EXCERPT}}}(?:[.?!]\s|\Z)", example.text)
        ]
        room = words * share / sum(shares.values())
        for excerpt in shuffler.sample(excerpts, len(excerpts)):
            if (room := room - len(excerpt.split())) < 0:
                break
            texts.append(excerpt)
    return texts
