"""What is encoded again, and what happens when the cache or the model is broken."""

import shutil
import time

import pytest
import torch

from lector.adapters.encoder import inference
from lector.adapters.encoder.cache import DiskCache
from lector.connector.pipeline.refresh.build_matrix import build_matrix
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.topics.options import ModelOptions
from tests.scoring.topics.small import STRUCTURES, deck


@pytest.fixture
def model(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


@pytest.fixture
def build(model, tmp_path):
    def build(decks=STRUCTURES, **options):
        return build_matrix(
            decks, ModelOptions(**{"name": str(model)} | options), cache_dir=tmp_path / "cache"
        )

    return build


@pytest.fixture
def encoded(monkeypatch):
    """The texts that have gone to the network."""
    texts, cut_windows = [], inference.cut_windows
    monkeypatch.setattr(
        inference, "cut_windows", lambda new, *rest: texts.extend(new) or cut_windows(new, *rest)
    )
    return texts


@pytest.mark.parametrize("method", ["lector", "paper", "attentionrank"])
def test_only_a_changed_slide_is_encoded_again(build, encoded, method):
    cold = build(method=method)
    encoded.clear()
    assert (build(method=method), encoded) == (cold, [])
    build([*STRUCTURES, deck("Trie")], method=method)
    assert set(encoded) == {"Trie"}


def test_changed_weights_or_precision_are_another_model(build, encoded, model):
    build()
    cold = len(encoded)
    build(precision="bfloat16")
    (model / "model.safetensors").touch()
    build()
    assert len(encoded) == 3 * cold > 0


def test_a_damaged_cache_gives_the_same_matrix_and_one_warning(build, tmp_path, caplog):
    sound = build()
    (tmp_path / "cache" / "slides.sqlite").write_bytes(b"no database" * 100)
    assert build() == sound
    assert caplog.text.count("Working without the cache") == 1


def test_entries_go_after_half_a_year(tmp_path, monkeypatch):
    cache, start = DiskCache(tmp_path), time.time()
    for day in (0, 100, 200):
        monkeypatch.setattr(time, "time", lambda day=day: start + day * 86_400)
        cache.put({b"%d" % day: b"value"})
    assert list(cache.get([b"0", b"100", b"200"])) == [b"100", b"200"]


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
@pytest.mark.parametrize("harm", [lambda file: file.unlink(), lambda file: file.write_text("cut sh")])
def test_a_broken_model_folder_is_named_with_a_remedy(build, model, name, harm):
    harm(model / name)
    with pytest.raises(LectorError, match=rf"The model {model} cannot be loaded: .*Set model\.name"):
        build()


def test_a_missing_folder_matters_only_to_methods_with_a_model(build, tmp_path):
    with pytest.raises(LectorError, match="there is no such folder"):
        build(name=str(tmp_path / "absent"))
    assert build(name=str(tmp_path / "absent"), method="titles").topics


def test_a_gpu_that_is_not_there_is_a_wrong_setting(build, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(UsageError, match="finds no GPU"):
        build(device="cuda")
