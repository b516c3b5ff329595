from random import Random

import pytest

from lector.adapters.encoder.pretrained import PretrainedEncoder
from lector.scoring.matrix import Matrix, Topic, Unit
from lector.scoring.quizzes.match import Match
from lector.scoring.quizzes.matching import match_questions
from lector.scoring.slides import Deck, Slide
from lector.scoring.topics.normalize import topic_key
from lector.scoring.topics.options import ModelOptions

TAUGHT = [
    {
        "Volcanoes": "Molten lava erupts from a crater, and ash covers the land.",
        "Earthquakes": "Tectonic plates slip along a fault, and the ground trembles.",
        "Erosion": "Wind and rain wear rock away.",
    },
    {},
    {
        "Tides": "The moon's gravity raises the sea twice a day.",
        "Glaciers": "Thick ice creeps downhill and carves valleys by erosion.",
        "Deserts": "Dunes of sand form where it hardly rains.",
    },
]
DECKS = [Deck(f"{n}.md", tuple(Slide(*one) for one in deck.items())) for n, deck in enumerate(TAUGHT)]
NAMES = [name for deck in TAUGHT for name in deck]
MATRIX = Matrix(
    tuple(Topic(name, topic_key(name), 1, "en") for name in NAMES),
    tuple(tuple(((NAMES.index(name), 1.0),) for name in deck) for deck in TAUGHT),
    tuple(tuple(Unit(page, page, name) for page, name in enumerate(deck, 1)) for deck in TAUGHT),
)


def matched(*texts, encoder=None):
    return match_questions(DECKS, MATRIX, [Slide("", text) for text in texts], encoder)


def test_shared_words_find_the_slide_and_its_topic():
    assert matched("Which plate moves at a fault?", "Why are there two tides a day?") == [
        Match(0, 2, NAMES.index("Earthquakes"), True),
        Match(2, 1, NAMES.index("Tides"), True),
    ]


@pytest.mark.parametrize("text", ["", "?!", "Which of the following is it?", "Who wrote Hamlet?", "\udcff"])
def test_a_question_about_nothing_in_the_course_is_left_open(text):
    (match,) = matched(text)
    assert match is None or not match.sure


def test_a_match_is_a_page_of_the_course_and_depends_on_no_other_question():
    random, words = Random(1), " ".join(text for deck in TAUGHT for text in deck.values()).split()
    for _ in range(20):
        texts = [" ".join(random.sample(words, random.randrange(6))) for _ in range(random.randrange(5))]
        found = matched(*texts)
        assert found == [matched(text)[0] for text in texts]
        assert all(1 <= one.page <= len(DECKS[one.deck].slides) for one in found if one)


def test_a_course_without_text_matches_nothing():
    blank = Matrix((), (((),),), ((Unit(1, 1, "1"),),))
    question = [Slide("", "What is lava?")]
    assert match_questions([Deck("a.pdf", (Slide("", ""),))], blank, question, None) == [None]
    assert match_questions([], Matrix((), ()), question, None) == [None]


@pytest.mark.slow
def test_the_encoder_finds_a_paraphrase_in_any_language():
    asked = ["Why does the ocean rise and fall?", "地震はなぜ起こるのか。", "Who composed the opera Carmen?"]
    *found, other = matched(*asked, encoder=PretrainedEncoder(ModelOptions()))
    assert [(NAMES[one.topic], one.sure) for one in found] == [("Tides", True), ("Earthquakes", True)]
    assert not other.sure
