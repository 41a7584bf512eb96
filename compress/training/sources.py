"""The documents with summaries that training and tuning read."""

from pathlib import Path

from .corpora import Split, records, split_of, split_records
from .gum import GumDocument
from .importance import Summarised

_ABSTRACTS = 400


def summarised_documents(corpus: Path, gum: list[GumDocument], split: Split) -> dict[str, list[Summarised]]:
    """GUM's training documents are divided again, so that tuning sees some that importance did not."""
    evaluated = {record["id"].split("-")[-1] for record in records(corpus, "documents/summeval")}
    news = [record for record in split_records(corpus, "documents/cnn", split) if record["id"] not in evaluated]
    abstracts = split_records(corpus, "documents/scitldr_train", split)[:_ABSTRACTS]
    genres = [source for source in gum if (split_of({"id": source.name}) == "held-out") == (split == "tune")]
    return {
        "news": [Summarised(record["text"], record["summaries"]) for record in news],
        "abstracts": [Summarised(record["text"], record["summaries"], 0.4) for record in abstracts],
        "genres": [Summarised(source.text_and_offsets()[0], source.summaries, 4.0) for source in genres],
    }
