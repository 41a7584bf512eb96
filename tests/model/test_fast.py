"""The fast model, and the distillation that makes one."""

import json
import shutil
from itertools import islice

import numpy as np
import pytest
from promises import EXAMPLES, check_cuts, check_result

from dropleaf import Compressor, DropleafError
from dropleaf.compress.document.tokens import read_tokens
from dropleaf.compress.models.bundle import Bundle, load_bundle
from dropleaf.compress.models.manifest import FAST, SHIPPED, model_folder, write_manifest
from dropleaf.compress.options import Options
from dropleaf.compress.readers.plain import read_text
from dropleaf.compress.stages import model_version

SOURCE = (EXAMPLES / "harbour.txt").read_text("utf-8")


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "model")


def variance_missed(bundle):
    tokens = read_tokens(read_text(SOURCE))
    wanted, found = (own.encoder.encode(tokens).vectors for own in (load_bundle(SHIPPED), bundle))
    return np.mean((found - wanted) ** 2) / wanted.var(0).mean()


def test_it_has_an_encoder_of_its_own_that_gives_nearly_the_same_vectors():
    assert 0.01 < variance_missed(load_bundle(model_folder(FAST))) < 0.3


def test_it_takes_every_option_that_default_does():
    result = Compressor(FAST).compress(SOURCE, 60, focus="When is the regatta?", max_risk=0.15, gaps="[...]")
    assert "regatta" in result.text and "[...]" in result.text and result.risk <= 0.15
    result = Compressor(FAST).compress(SOURCE, 60, keep=["south quay"])
    check_result(SOURCE, result)
    check_cuts(SOURCE, result)
    assert "south quay" in result.text


def test_a_parse_by_default_is_refused():
    with pytest.raises(DropleafError, match="parse it again"):
        Compressor(FAST).compress(Compressor().parse(SOURCE), 60)


def test_its_version_follows_the_files_that_it_shares(copy):
    (copy / "tuning.json").write_text(json.dumps(json.loads((copy / "tuning.json").read_bytes())))
    write_manifest(copy, {})
    shipped, changed = (model_version(Options(model)) for model in (FAST, str(copy / FAST)))
    assert shipped.startswith("fast-") and changed.startswith("fast-") and shipped != changed


def test_a_damaged_shared_file_is_named(copy):
    (copy / "syntax.npz").write_bytes(b"")
    with pytest.raises(DropleafError, match="syntax.npz is missing or damaged"):
        Compressor(copy / FAST).candidates(SOURCE)


def test_a_user_s_model_folder_named_fast_still_comes_first(copy, monkeypatch):
    monkeypatch.chdir(copy.parent)
    assert model_folder(FAST) == SHIPPED / FAST
    renamed = copy.rename(copy.with_name(FAST))
    assert model_folder(FAST) == renamed.resolve()


def test_distilling_brings_a_pruned_encoder_nearer_to_its_teacher(tmp_path):
    torch = pytest.importorskip("torch", reason="needs the train extra")
    from dropleaf.compress.training.export import export_encoder
    from dropleaf.compress.training.fast.distil import distil
    from dropleaf.compress.training.fast.lessons import taught_chunks
    from dropleaf.compress.training.fast.pruning import Size
    from dropleaf.compress.training.labels import written_cuts

    torch.set_num_threads(1)
    chunks = taught_chunks([SOURCE, *(own.text for own in islice(written_cuts(), 5))], load_bundle(SHIPPED))

    def missed(passes):
        student = distil(chunks, SHIPPED, [Size(1, 16)] * 6, passes, 0, print)
        export_encoder(student, tmp_path / "encoder.onnx")
        return variance_missed(Bundle(SHIPPED, own_folder=tmp_path))

    assert missed(8) < missed(0) < 1
