"""Prints the speed figures of docs/models.md, and exits 1 if one misses its target.

Times are CPU seconds on one thread, with the model, the tagger and the word lists already loaded.
"""

import random
import re
import resource
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from lector.connector.config.loader import load_settings
from lector.connector.offline.course_folder import CourseFolders
from lector.connector.pipeline.refresh.build_matrix import build_matrix
from lector.scoring.slides import Deck, Slide
from tests.conftest import SHARED

_LONG_WORD = re.compile("[A-Za-z]{6,}")


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def edited(decks):
    slides = list(decks[0].slides)
    slides[10] = Slide("Subsumption architecture", f"{slides[10].body}\nLayers of finite automata")
    return [replace(decks[0], slides=tuple(slides)), *decks[1:]]


def reworded(decks, seed):
    """Copy the decks with words of equal length swapped, so that slides and phrases are new to the cache."""
    by_length, swap = defaultdict(list), {}
    for word in sorted(set(_LONG_WORD.findall("\n".join(texts_of(decks))))):
        by_length[len(word)].append(word)
    for words in by_length.values():
        swap.update(zip(words, random.Random(seed).sample(words, len(words)), strict=True))

    def reword(text):
        return _LONG_WORD.sub(lambda word: swap[word[0]], text)

    return [Deck(d.name, tuple(Slide(reword(s.title), reword(s.body)) for s in d.slides)) for d in decks]


def texts_of(decks):
    return [f"{slide.title}\n{slide.body}" for deck in decks for slide in deck.slides]


def keybert_seconds(texts, name):
    """Estimate the time of one call for each slide, from every fifth slide."""
    from tests.benchmarks.topics_peers import KEYWORDS, load_keybert

    model, sample = load_keybert(name), texts[::5]
    model.extract_keywords("A warm start", **KEYWORDS)
    return (
        seconds(lambda: [model.extract_keywords(text, **KEYWORDS) for text in sample])
        * len(texts)
        / len(sample)
    )


def main(scratch):
    options = load_settings(None).model.model_copy(update={"method": "lector", "device": "cpu"})
    decks = CourseFolders(load_settings()).read(SHARED / "courses" / "en-ai" / "materials")[1]
    large = [deck for seed in range(10) for deck in (reworded(decks, seed) if seed else decks)]
    build_matrix([Deck("warm", (Slide("Warm start", "A loaded model"),))], options)
    cold = seconds(lambda: build_matrix(decks, options, cache_dir=scratch / "one"))
    edit = seconds(lambda: build_matrix(edited(decks), options, cache_dir=scratch / "one"))
    tenfold = seconds(lambda: build_matrix(large, options, cache_dir=scratch / "ten"))
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    each = keybert_seconds(texts_of(decks), options.name)
    print(f"Cold matrix, with units, of {len(texts_of(decks))} slides: {cold:.1f} s")
    print(f"KeyBERT, slide by slide: {each:.1f} s, {each / cold:.1f} times as long (target: 12 or more)")
    print(f"After one edit: {edit:.2f} s, {edit / cold:.1%} of the cold time (target: 3% at most)")
    print(f"Ten times the slides: {tenfold:.1f} s, {tenfold / cold:.1f} times as long (target: 12 at most)")
    print(f"Peak memory by then: {gigabytes:.2f} GB (target: under 3)")
    return each >= 12 * cold and edit <= 0.03 * cold and tenfold <= 12 * cold and gigabytes < 3


if __name__ == "__main__":
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        sys.exit(0 if main(Path(folder)) else 1)
