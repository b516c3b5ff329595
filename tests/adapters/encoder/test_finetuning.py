import pytest

from lector.adapters.encoder.finetuning import Training, finetune
from lector.connector.pipeline.refresh.build_matrix import open_encoder
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.topics.options import ModelOptions

TEXTS = ["a heap is a binary tree " * count for count in range(1, 9)]


@pytest.fixture
def train(tiny_model, tmp_path):
    def train(out="out", texts=TEXTS, epochs=2, seed=1, **more):
        options = ModelOptions(name=str(tiny_model), device="cpu")
        return finetune(texts, options, tmp_path / out, Training(epochs, 1e-2, seed), **more)

    return train


def test_the_loss_falls_and_the_folder_is_an_encoder_that_has_changed(train, tiny_model, tmp_path):
    steps = []
    losses = train(epochs=20, progress=lambda *step: steps.append(step))
    assert sum(losses[-5:]) < 0.8 * sum(losses[:5])
    assert steps == [("Fine-tuning", done, 20) for done in range(1, 21)]
    before, after = (
        open_encoder(ModelOptions(name=str(folder)), None).embed(["heap"])
        for folder in (tiny_model, tmp_path / "out")
    )
    assert abs(after - before).max() > 0.01


def test_the_seed_fixes_the_model(train, tmp_path):
    for out, seed in (("a", 1), ("b", 1), ("c", 2)):
        train(out, seed=seed)
    a, b, c = ((tmp_path / out / "model.safetensors").read_bytes() for out in "abc")
    assert a == b != c


def test_a_folder_in_use_is_left_alone(train, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "notes.txt").write_text("mine")
    with pytest.raises(UsageError, match="not an empty folder"):
        train()
    assert (tmp_path / "out" / "notes.txt").read_text() == "mine"


def test_an_interrupted_run_leaves_nothing(train, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(progress=interrupt)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("text", [" \n", "\u200b"])
def test_slides_without_text_are_refused(train, text):
    with pytest.raises(LectorError, match="no text"):
        train(texts=[text])
