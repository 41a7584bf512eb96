"""Which texts with references teach importance, and which tune the weights."""

from itertools import islice
from pathlib import Path

from ..evaluation.examples import Example, read_examples, split_of
from .corpora import records
from .gum import GumDocument

_ABSTRACTS = 400
_HEADLINE_STEP = 5
_TUNING_PAIRS = 300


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
