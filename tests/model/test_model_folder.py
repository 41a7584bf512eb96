"""Model folders, and the export that fills them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from promises import EXAMPLES, check_cuts, check_result

from dropleaf import Compressor, DropleafError, compress_text
from dropleaf.compress.models.bundle import load_bundle
from dropleaf.compress.models.manifest import SHIPPED

TEXT = "The mayor, who took office in May, opened the bridge."


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "model")


def test_the_shipped_weights_are_small_and_hold_no_pickle():
    files = [path for path in SHIPPED.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 40_000_000
    assert {path.suffix for path in files} == {".onnx", ".npy", ".npz", ".json", ".txt", ".md"}
    for path in SHIPPED.glob("*.npz"):
        assert all(array.dtype != object for array in load_bundle(SHIPPED).arrays(path.stem).values())


def test_a_folder_serves_as_a_model(copy):
    assert Compressor(model=str(copy)).candidates(TEXT)[0] == compress_text(TEXT, max_words=5)


def test_a_folder_of_release_0_1_still_compresses(tmp_path):
    """`format_1` has the files that have changed since. The manifest's hashes vouch for all of them."""
    stored = Path(__file__).with_name("format_1")
    for name in ("manifest.json", *json.loads((stored / "manifest.json").read_bytes())["files"]):
        shutil.copy(stored / name if (stored / name).exists() else SHIPPED / name, tmp_path)
    compressor, source = Compressor(tmp_path), (EXAMPLES / "harbour.txt").read_text("utf-8")
    assert compressor.candidates(TEXT)[0].text == "The mayor opened the bridge."
    result = compressor.compress(source, 60)
    check_result(source, result)
    check_cuts(source, result)
    assert result.words > 40 and result.risk is None
    assert sum(result.components.values()) == pytest.approx(result.log_prob)
    assert "regatta" in compressor.compress(source, 40, focus="When is the regatta?").text
    assert compressor.candidates(TEXT, max_risk=0)[0].text == TEXT
    with pytest.raises(DropleafError, match="format 1 gives no risks"):
        compressor.compress(source, max_risk=0.1)


def test_a_damaged_file_is_named(copy):
    (copy / "syntax.npz").write_bytes(b"")
    with pytest.raises(DropleafError, match="syntax.npz is missing or damaged"):
        Compressor(model=str(copy)).candidates(TEXT)


def test_a_later_format_asks_for_an_upgrade(copy):
    (copy / "manifest.json").write_text(json.dumps({"format": 99, "files": {}}))
    with pytest.raises(DropleafError, match="upgrade dropleaf"):
        Compressor(model=str(copy))


@pytest.mark.parametrize("history", ["the", "harbour", "zzyzx"])
def test_bigram_probabilities_sum_to_one(history):
    bigram = load_bundle(SHIPPED).bigram
    words = np.arange(len(bigram.frequencies))
    histories = np.repeat(bigram.numbers([history]), len(words))
    assert np.exp(bigram.log_probs(histories, words)).sum() == pytest.approx(1, abs=0.01)


def test_rule_probabilities_sum_to_one():
    grammar = load_bundle(SHIPPED).grammar
    assert np.allclose(np.exp(grammar.rules).sum(-1), 1, atol=1e-3)
    assert np.allclose(np.exp(grammar.inserted).sum(-1), 1, atol=1e-3)


def test_the_exported_encoder_computes_what_was_trained(tmp_path):
    torch = pytest.importorskip("torch", reason="needs the train extra")
    from dropleaf.compress.parsing.encoder.session import open_session
    from dropleaf.compress.training.export import export_encoder
    from dropleaf.compress.training.network import Body, Layer

    torch.manual_seed(0)
    network = Body([Layer(), Layer(heads=3, hidden=64)], vocabulary_size=50).eval()
    export_encoder(network, tmp_path / "encoder.onnx")
    pieces, shapes = torch.tensor([[5, 9, 7, 3], [8, 4, 0, 0]]), torch.zeros(2, 4, dtype=torch.long)
    feed = {"words": network.words(pieces).numpy(), "shapes": shapes.numpy(), "steps": np.arange(4)}
    states = open_session(tmp_path / "encoder.onnx").run(
        None, feed | {"lengths": np.array([4, 2], np.int32)}
    )[0]
    expected = network(pieces, shapes, torch.arange(6), torch.arange(6)).detach().numpy() / 2
    assert np.abs(states.reshape(8, -1)[:6] - expected).mean() < 0.05
