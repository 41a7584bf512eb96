"""Training and tuning above the encoder, on a tiny corpus."""

import gzip
import json
import shutil
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from dropleaf import Compressor  # noqa: E402
from dropleaf.compress.evaluation.cuts import labelled_ranges  # noqa: E402
from dropleaf.compress.evaluation.examples import Example  # noqa: E402
from dropleaf.compress.models.bundle import Bundle  # noqa: E402
from dropleaf.compress.models.default.notes import take_notes  # noqa: E402
from dropleaf.compress.models.default.reading import Reading  # noqa: E402
from dropleaf.compress.models.default.weights import Weights  # noqa: E402
from dropleaf.compress.models.manifest import SHIPPED, write_manifest  # noqa: E402
from dropleaf.compress.training import document, labels, safety, tuning  # noqa: E402
from dropleaf.compress.training.encoded import Encodings  # noqa: E402
from dropleaf.compress.training.importance import train_importance  # noqa: E402

PAIR = Example(
    "pair", "The mayor, who took office in May, opened the bridge.", ["The mayor opened the bridge."], True
)


def quiet(message):
    pass


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    torch.set_num_threads(1)
    folder = shutil.copytree(SHIPPED, tmp_path_factory.mktemp("trained") / "model")
    for pattern in ("safety*", "document*", "links*", "tuning*", "word_importance*"):
        for path in folder.glob(pattern):
            path.unlink()
    encodings = Encodings(Bundle(folder), quiet)
    sentences, documents = (
        list(islice(labels.written_cuts(), 40)),
        list(islice(labels.written_documents(), 12)),
    )
    documents = [replace(text, labeller=labels.Labeller.PACKAGED) for text in documents]
    summarised = [
        Example(str(at), text.text, [text.text[: text.sentences[0][1]]]) for at, text in enumerate(documents)
    ]
    train_importance([(summarised, 1.0)], encodings, 0)
    cuts = safety.cut_lessons(
        [*sentences, *(replace(text, split="tune") for text in sentences[:8])], encodings
    )
    judge = safety.train_safety(cuts, folder, 0, 25, quiet)
    lessons = [document.labelled_lesson(text, encodings) for text in documents]
    strays = [float(at == 1) for at in range(len(documents[0].sentences))]
    graded = replace(documents[0], labeller=labels.Labeller.GRADED, strays=strays, hangs=[2])
    ending = labels.LabelledText(graded.text, labels.Labeller.ENDING, "train", outcomes=graded.sentences[2:3])
    lessons += [document.labelled_lesson(text, encodings) for text in (graded, ending)]
    genres = [[document.summarised_lesson(example, encodings, False) for example in summarised]]
    reader = document.train_document_network(lessons, genres, 0, 40, quiet)
    document.export_document_network(reader, folder)
    tuning.tune(documents[:4], [PAIR], 1.9, encodings, quiet)
    write_manifest(folder, {})
    return encodings, sentences[0], judge, documents[0], reader


def read(text, encodings):
    analysis = encodings.analysis(text)
    notes = take_notes(analysis.document, analysis.discourse, encodings(text).vectors, encodings.bundle)
    analysis.discourse.notes.update(notes.arrays())
    return Reading(analysis, encodings.bundle)


def test_the_trained_folder_compresses(trained):
    results = Compressor(trained[0].bundle.folder).candidates(PAIR.text, max_risk=1)
    assert PAIR.references[0] in [result.text for result in results]


def test_the_exported_safety_head_computes_what_was_trained(trained):
    encodings, text, judge, *_ = trained
    reading = read(text.text, encodings)
    ranges, usable = labelled_ranges(reading.parse, [cut[:2] for cut in text.cuts])
    expected = judge(safety.cut_lessons([text], encodings)).softmax(1).detach().numpy()
    assert np.ptp(expected[:, 0]) > 0.05
    assert reading.judge(ranges[usable]) == pytest.approx(expected, abs=0.02)


def test_the_exported_document_network_computes_what_was_trained(trained):
    encodings, *_, text, reader = trained
    notes, lesson = read(text.text, encodings).notes, document.labelled_lesson(text, encodings)
    scores, links = (values.detach() for values in reader([lesson]))
    assert notes.scores == pytest.approx(scores.numpy(), abs=0.02)
    expected = dict(
        zip(map(tuple, lesson.evidence.pairs.tolist()), links.sigmoid()[:, 0].tolist(), strict=True)
    )
    assert len(notes.links)
    assert notes.chance("needs") == pytest.approx([expected[a, b] for a, b in notes.links.tolist()], abs=0.01)


def test_tuning_moves_a_weight_only_while_that_helps():
    def scores(weights):
        return np.full(5, -abs(np.log(weights.need / (1.6**2 * Weights().need))))

    tuned = tuning.ascend(Weights(), ("jump", "need"), scores, quiet)
    assert (tuned.need, tuned.jump) == (pytest.approx(1.6**2 * Weights().need), Weights().jump)


def test_packaged_labels_find_their_texts_in_a_corpus(tmp_path):
    first = json.loads(
        gzip.decompress((SHIPPED.parent / "training/labelled.jsonl.gz").read_bytes()).splitlines()[0]
    )
    path = tmp_path / f"{first['file']}.jsonl.gz"
    path.parent.mkdir()
    path.write_bytes(gzip.compress(json.dumps({"id": first["doc"], "text": "x" * first["end"]}).encode()))
    found = next(labels.packaged_documents(tmp_path))
    assert (len(found.text), found.top) == (first["end"] - first["start"], first["top"])


def test_every_graded_sentence_has_both_digits():
    for line in gzip.decompress((SHIPPED.parent / "training/graded.jsonl.gz").read_bytes()).splitlines():
        record = json.loads(line)
        assert len(record["value"]) == len(record["fit"]) == len(record["sentences"])
        assert set(record["value"] + record["fit"]) <= set("0123")


def test_the_network_learns_which_sentences_stray_hang_and_conclude(trained):
    encodings, *_, text, reader = trained
    notes = read(text.text, encodings).notes
    assert [notes.score(name).argmax() for name in ("strays", "hangs", "outcome")] == [1, 2, 2]


def test_every_written_example_is_well_formed():
    assert not any({"{", "}"} & set(text.text) for text in labels.written_cuts())
    for text in labels.written_documents():
        assert all(a != b and b < len(text.sentences) for a, b in text.needs + text.misleads), text.text
