"""Windows and pooling, against the library's own output for one text at a time."""

import numpy as np
import pytest
import torch
import transformers
from pytest import approx

from lector.adapters.encoder.chunking import batches, cut_windows
from lector.adapters.encoder.pretrained import PretrainedEncoder
from lector.scoring.slides import Slide
from lector.scoring.topics.options import ModelOptions
from lector.scoring.topics.tagging import tag_slide

STORED = {"rel": 2e-3, "abs": 2e-3}


@pytest.fixture
def tokenizer(tiny_model):
    return transformers.AutoTokenizer.from_pretrained(tiny_model)


@pytest.fixture
def encoder(tiny_model):
    return PretrainedEncoder(ModelOptions(name=str(tiny_model), precision="float32"))


@pytest.fixture
def plain_run(tiny_model, tokenizer):
    network = transformers.AutoModel.from_pretrained(tiny_model, attn_implementation="eager")

    @torch.no_grad()
    def run(text):
        output = network(**tokenizer(text, return_tensors="pt"), output_attentions=True)
        return output.last_hidden_state[0].numpy(), torch.cat(output.attentions).numpy()

    return run


@pytest.mark.parametrize(("tokens", "lengths"), [(0, []), (12, [12]), (13, [6, 7]), (30, [10, 10, 10])])
def test_every_token_is_in_one_window(tokenizer, tokens, lengths):
    words = (["heap", "stack", "tree"] * 10)[:tokens]
    windows = list(cut_windows([" ".join(words)], tokenizer, 12))
    assert [len(window.ids) for window in windows] == lengths
    assert [" ".join(words)[start:end] for window in windows for start, end in window.offsets] == words


def test_a_special_token_on_a_slide_is_plain_text(tokenizer):
    (window,) = cut_windows(["[CLS] heap [SEP]"], tokenizer, 12)
    assert not {tokenizer.cls_token_id, tokenizer.sep_token_id} & set(window.ids)


def test_batches_hold_every_window_once_and_little_padding(tokenizer):
    windows = list(cut_windows(["heap " * (1 + n * 37 % 100) for n in range(500)], tokenizer, 100))
    groups = list(batches(windows))
    assert sorted(window.passage for batch in groups for window in batch) == list(range(500))
    padded = sum(len(batch) * max(len(window.ids) for window in batch) for batch in groups)
    assert padded < 1.05 * sum(len(window.ids) for window in windows)


def test_attention_to_a_word_is_summed_and_from_it_averaged(encoder, plain_run):
    short, long = tag_slide(Slide("sorting", "binary heaps")), tag_slide(Slide("heap " * 11, ""))
    _, found = encoder.encode([long, short])
    vectors, attention = plain_run(short.text)
    # [CLS] sort ##ing binary heap ##s [SEP], by the word's place among words and line ends.
    tokens = {0: [1, 2], 2: [3], 3: [4, 5]}
    for word, own in tokens.items():
        assert found.vectors[word] == approx(vectors[own].mean(axis=0), **STORED)
        for received, layers in ((found.upper, attention[2:]), (found.last, attention[3:])):
            mean = layers.mean(axis=(0, 1))
            given = [mean[np.ix_(other, own)].sum() / len(other) for other in tokens.values() if other != own]
            assert received[word] == approx(sum(given), **STORED)
    assert not found.vectors[[1, 4]].any()


def test_no_word_of_a_long_slide_is_dropped(encoder):
    passage = tag_slide(Slide("heap", "binary trees sorting " * 20))
    found, blank = encoder.encode([passage, tag_slide(Slide("", ""))])
    assert (found.upper > 0).tolist() == [bool(word.key) for word in passage.words]
    assert not blank.vectors.any()


def test_a_text_is_the_mean_of_its_tokens_through_all_windows(encoder, plain_run):
    halves = ["a heap is a binary tree root", "the root of the stack is queue"]
    short, long = encoder.embed(["heap", " ".join(halves)])
    assert short == approx(plain_run("heap")[0].mean(axis=0), **STORED)
    assert long == approx(np.vstack([plain_run(half)[0] for half in halves]).mean(axis=0), **STORED)
