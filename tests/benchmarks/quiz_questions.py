"""How often a quiz question is matched to the right unit, beside TF-IDF.

`questions/` holds model-written questions for the shared courses, model-labelled with the pages that teach
them. A unit is right if it holds one of those pages. The questions have no names, and quote no slide. A
`named` one uses the term that it asks about, and a `described` one gives only a description or an example.
"""

import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from lector.connector.config.loader import load_settings
from lector.connector.offline.course_folder import CourseFolders
from lector.connector.pipeline.refresh.build_matrix import open_encoder
from lector.scoring.quizzes.matching import match_questions
from lector.scoring.slides import Slide
from tests.benchmarks.load import verdict
from tests.conftest import SHARED

TUNED_ON = ("en-ai", "en-data-mining-pptx", "ja-security")
UNRELATED = {
    "en-ai": "en-data-management-pptx",
    "en-data-mining-pptx": "en-research-design",
    "ja-security": "ja-git-pptx",
    "en-research-design": "en-data-mining-pptx",
    "en-data-management-pptx": "en-ai",
    "ja-git-pptx": "ja-security",
    "de-morphology": "en-ai",
}
"""Each course, with another whose questions should all be left open in it."""
PARTS = ("all", "named", "described", "tuned on", "held out")


class Question(NamedTuple):
    kind: str
    text: str
    taught_on: list[tuple[str, int]]


def questions_of(course):
    with (Path(__file__).with_name("questions") / f"{course}.csv").open(encoding="utf-8", newline="") as file:
        return [
            Question(row["kind"], row["question"], pages_in(row["taught_on"])) for row in csv.DictReader(file)
        ]


def pages_in(text):
    runs = (run.split(":") for run in text.split())
    ends = ((deck, pages.split("-")) for deck, pages in runs)
    return [(deck, page) for deck, both in ends for page in range(int(both[0]), int(both[-1]) + 1)]


def tfidf(documents, questions):
    """Character n-grams serve all three languages, and did better than words."""
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    known = vectors.fit_transform(documents)
    return (vectors.transform([one.text for one in questions]) @ known.T).toarray().argmax(axis=1)


def measure(name, decks, matrix, encoder, language):
    """Return, by method, whether each question's unit is right and is sure; and the sure unrelated ones."""
    units = [(deck, unit) for deck, cut in zip(decks, matrix.units, strict=True) for unit in cut]
    unit_of = {(deck.name, page): n for n, (deck, unit) in enumerate(units) for page in unit.pages}
    texts = [f"{slide.title}\n{slide.body}" for deck in decks for slide in deck.slides]
    owners, questions = np.array(list(unit_of.values())), questions_of(name)

    def ours(quizzes, used=encoder):
        asked = [[Slide("", one.text) for one in quiz] for quiz in quizzes]
        found = match_questions(decks, matrix, asked, used, language=language, cache=encoder.cache)
        return {
            one.text: (unit_of[decks[match.deck].name, match.page], match.sure) if match else (None, False)
            for quiz, matches in zip(quizzes, found, strict=True)
            for one, match in zip(quiz, matches, strict=True)
        }

    def always_sure(chosen):
        return {one.text: (unit, True) for one, unit in zip(questions, chosen, strict=True)}

    by_deck = defaultdict(list)
    for one in questions:
        by_deck[one.taught_on[0][0]].append(one)
    whole = ["\n".join(texts[n] for n in np.flatnonzero(owners == unit)) for unit in range(len(units))]
    alone = [[one] for one in questions]
    methods = {
        "Lector, each question alone": ours(alone),
        "Lector, a quiz on each deck": ours(list(by_deck.values())),
        "Lector, one quiz on the course": ours([questions]),
        "Lector without the encoder, alone": ours(alone, None),
        "TF-IDF, nearest unit": always_sure(tfidf(whole, questions)),
        "TF-IDF, nearest slide": always_sure(owners[tfidf(texts, questions)]),
    }
    marks = {
        method: [
            (found[q.text][0] in {unit_of[at] for at in q.taught_on}, found[q.text][1]) for q in questions
        ]
        for method, found in methods.items()
    }
    unrelated = [[one] for one in questions_of(UNRELATED[name])]
    strays = {
        used is not None: [sure for _, sure in ours(unrelated, used).values()] for used in (encoder, None)
    }
    return marks, strays


def main():
    settings, counts, strays = load_settings(), defaultdict(Counter), defaultdict(list)
    folders, encoder = CourseFolders(settings), open_encoder(settings.model, settings.cache_dir)
    for name in UNRELATED:
        course, decks = folders.read(SHARED / "courses" / name / "materials")
        matrix = folders.matrix(course, decks)
        marks, unrelated = measure(name, decks, matrix, encoder, course.language)
        for with_encoder, sure in unrelated.items():
            strays[with_encoder] += sure
        for method, some in marks.items():
            for question, (right, sure) in zip(questions_of(name), some, strict=True):
                for part in ("all", question.kind, "tuned on" if name in TUNED_ON else "held out"):
                    counts[method].update({part: 1, (part, "right"): right})
                counts[method].update({"sure": sure, "sure and right": sure and right})
        shares = " ".join(f"{np.mean([right for right, _ in some]):.0%}" for some in marks.values())
        print(f"{name}, {sum(map(len, matrix.units))} units: {shares}", flush=True)
    first = next(iter(counts.values()))
    print(
        "method", *(f"{part} ({first[part]})" for part in PARTS), "left open", "right if not open", sep=" | "
    )
    for method, count in counts.items():
        shares = [count[part, "right"] / count[part] for part in PARTS]
        shares += [1 - count["sure"] / count["all"], count["sure and right"] / count["sure"]]
        print(method, *(f"{share:.1%}" for share in shares), sep=" | ")
    print(f"Unrelated questions left open: {1 - np.mean(strays[True]):.1%} of {len(strays[True])}", end="")
    print(f", and {1 - np.mean(strays[False]):.1%} without the encoder")
    share = first["all", "right"] / first["all"]
    return verdict("The right unit first, each question alone", f"{share:.1%}", "80%", share >= 0.8)


if __name__ == "__main__":
    sys.exit(not main())
