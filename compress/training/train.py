"""Every training step, in order."""

import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..errors import UsageError
from ..models.bundle import Bundle, load_bundle
from ..models.manifest import FAST, model_folder, write_manifest
from ..parsing.encoder.layout import WIDTH
from . import discourse, document, safety
from .bigram import train_bigram
from .corpora import sentence_pairs
from .document import export_document_network, labelled_lesson, summarised_lesson, train_document_network
from .encoded import Encodings, Report
from .encoder import train_encoder
from .export import export_network
from .fast.distil import WORDS_AN_EPOCH, train_fast
from .focus import train_focus, training_questions
from .grammar import analyse_pairs, train_grammar
from .gum import GumDocument, read_gum
from .importance import train_importance
from .network import PRETRAINED
from .parser_scores import parser_scores
from .safety import cut_lessons, train_safety
from .sources import importance_sets, labelled_texts, summarised_genres, tuning_sets
from .tuning import summary_scale, tune

_NEEDED = (
    "gum/splits.md",
    *(f"trees/{name}.jsonl.gz" for name in ("masc", "craft")),
    *(
        f"sentence_pairs/{name}.jsonl.gz"
        for name in ("google_cased", "google_train_lower", "clarke_lapata_written")
    ),
    *(f"documents/{name}.jsonl.gz" for name in ("bbc", "cnn", "summeval", "scitldr_train")),
    "text",
)
_TEMPLATE_PAIRS = 3000
_CALIBRATING = 200  # documents
_CHECKED = 20  # one summarised document in so many only checks the training


def train_default_model(
    corpus: Path, gum: list[GumDocument], encodings: Encodings, seed: int, report: Report
) -> None:
    """Word importance, both networks and the weights, over the parsers of the folder that they go in."""
    train_importance(importance_sets(corpus, gum), encodings, seed)
    documents, sentences = labelled_texts(corpus)
    lessons = cut_lessons([*documents, *sentences], encodings)
    train_safety(lessons, encodings.bundle.folder, seed, safety.EPOCHS, report)
    labelled = [labelled_lesson(text, encodings) for text in documents]
    genres = [
        [
            summarised_lesson(example, encodings, number % _CHECKED == _CHECKED - 1)
            for number, example in enumerate(examples)
        ]
        for examples in summarised_genres(corpus)
    ]
    network = train_document_network(labelled, genres, seed, document.EPOCHS, report)
    export_document_network(network, encodings.bundle.folder)
    news, others, *pairs = tuning_sets(corpus, gum)
    held_out = [text for text in documents if text.split == "tune" and text.sentences][:_CALIBRATING]
    tune(
        held_out,
        [pair for own in pairs for pair in own],
        summary_scale([news, others, *pairs]),
        encodings,
        report,
    )


def train_above_encoder(
    corpus: Path, folder: Path, seed: int, provenance: dict[str, Any], report: Report
) -> None:
    """All that follows the encoder, which `folder` must already hold."""
    torch.set_num_threads(1)  # these networks are too small to share out
    gum = read_gum(corpus, "train")
    discourse.train_discourse(gum, folder, seed, discourse.EPOCHS, report)
    report("bigram model")
    train_bigram(corpus, folder)
    np.save(folder / "salience.npy", np.zeros((2, WIDTH), np.float32))  # until importance is learned
    bundle = Bundle(folder)
    report("grammars and expansion templates")
    pairs = sentence_pairs(corpus, "google_cased", "train")[:_TEMPLATE_PAIRS]
    pairs += sentence_pairs(corpus, "clarke_lapata_written", "train")
    train_grammar(corpus, gum, analyse_pairs(pairs, bundle), bundle)
    train_default_model(corpus, gum, Encodings(bundle, report), seed, report)
    if questions := training_questions(corpus):
        report("focus")
        train_focus(questions, Encodings(bundle, report).analysis, bundle, seed)
    scores = parser_scores(read_gum(corpus, "dev"), bundle)
    report("F1 on GUM dev: " + ", ".join(f"{name} {score}" for name, score in scores.items()))
    (folder / "MODEL_CARD.md").write_bytes(files(__package__).joinpath("model_card.md").read_bytes())
    write_manifest(
        folder, provenance | {"pretrained": PRETRAINED, "licences": "MODEL_CARD.md", "f1_on_gum_dev": scores}
    )


def _copy_teacher(model: str, folder: Path) -> None:
    teacher = load_bundle(model_folder(model))
    if not teacher.has_networks:
        raise UsageError(f"{model} is a model folder of format 1, which lacks the networks that fast shares")
    shutil.copytree(teacher.folder, folder, ignore=shutil.ignore_patterns(FAST), dirs_exist_ok=True)


def train(
    corpus: Path, folder: Path, seed: int, epochs: int, report: Report, teacher: str | None = None
) -> None:
    """With a `teacher`, all but the fast encoder is copied from that model."""
    if missing := [name for name in _NEEDED if not (corpus / name).exists()]:
        raise UsageError(f"the corpus folder {corpus} lacks {', '.join(missing)}")
    if folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty: name a new folder for the model")
    if teacher is None:
        folder.mkdir(parents=True, exist_ok=True)
        export_network(*train_encoder(corpus, seed, epochs, report), folder)
        train_above_encoder(corpus, folder, seed, {"seed": seed, "epochs": epochs}, report)
    else:
        _copy_teacher(teacher, folder)
    train_fast(corpus, folder, seed, epochs * WORDS_AN_EPOCH, report)
