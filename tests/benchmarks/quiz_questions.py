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
    """Character n-grams need no word breaks, so they serve all three languages."""
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    known = vectors.fit_transform(documents)
    return (vectors.transform([one.text for one in questions]) @ known.T).toarray().argmax(axis=1)


def measure(name, decks, matrix, encoder, language):
    """Count, for each method, the questions of one course and those that it got right or left open."""
    units = [(deck, unit) for deck, cut in zip(decks, matrix.units, strict=True) for unit in cut]
    unit_of = {(deck.name, page): n for n, (deck, unit) in enumerate(units) for page in unit.pages}
    texts = [f"{slide.title}\n{slide.body}" for deck in decks for slide in deck.slides]
    owners, questions = np.array(list(unit_of.values())), questions_of(name)

    def ours(asked, used):
        slides = [Slide("", one.text) for one in asked]
        found = match_questions(decks, matrix, slides, used, language=language, cache=encoder.cache)
        return [(unit_of[decks[m.deck].name, m.page], m.sure) if m else (None, False) for m in found]

    whole = ["\n".join(texts[n] for n in np.flatnonzero(owners == unit)) for unit in range(len(units))]
    asked = questions + questions_of(UNRELATED[name])
    methods = {
        "Lector": ours(asked, encoder),
        "Lector without the encoder": ours(asked, None),
        "TF-IDF, nearest unit": [(unit, True) for unit in tfidf(whole, asked)],
        "TF-IDF, nearest slide": [(unit, True) for unit in owners[tfidf(texts, asked)]],
    }
    counts = {method: Counter() for method in methods}
    for method, found in methods.items():
        for question, (unit, sure) in zip(questions, found, strict=False):
            right = unit in {unit_of[at] for at in question.taught_on}
            for part in ("all", question.kind, "tuned on" if name in TUNED_ON else "held out"):
                counts[method].update({part: 1, (part, "right"): int(right)})
            counts[method].update({"sure": int(sure), "sure and right": int(sure and right)})
        for _, sure in found[len(questions) :]:
            counts[method].update({"unrelated": 1, "unrelated and open": int(not sure)})
    return counts


def main():
    settings, totals = load_settings(), defaultdict(Counter)
    folders, encoder = CourseFolders(settings), open_encoder(settings.model, settings.cache_dir)
    for name in UNRELATED:
        course, decks = folders.read(SHARED / "courses" / name / "materials")
        matrix = folders.matrix(course, decks)
        counts = measure(name, decks, matrix, encoder, course.language)
        for method, count in counts.items():
            totals[method].update(count)
        shares = (f"{count['all', 'right'] / count['all']:.0%}" for count in counts.values())
        print(f"{name}, {sum(map(len, matrix.units))} units:", *shares, flush=True)
    ours = totals["Lector"]
    columns = [*(f"{part} ({ours[part]})" for part in PARTS), "left open", "right if not open"]
    print("method", *columns, f"unrelated left open ({ours['unrelated']})", sep=" | ")
    for method, count in totals.items():
        shares = [count[part, "right"] / count[part] for part in PARTS]
        shares += [1 - count["sure"] / count["all"], count["sure and right"] / count["sure"]]
        shares.append(count["unrelated and open"] / count["unrelated"])
        print(method, *(f"{share:.1%}" for share in shares), sep=" | ")
    share = ours["all", "right"] / ours["all"]
    return verdict("The right unit first", f"{share:.1%}", "80%", share >= 0.8)


if __name__ == "__main__":
    sys.exit(not main())
