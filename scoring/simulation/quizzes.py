"""Simulates a quiz on each deck. Able learners, and those who have read a question's slide, do better."""

import math
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

from lector.scoring.reading.events import SECOND
from lector.scoring.simulation.semester import REST_US, Simulation
from lector.scoring.simulation.session import ReadingSession
from lector.scoring.simulation.students import traits_of
from lector.scoring.slides import Deck

_QUESTIONS = 6
_TURNOUT = 0.9
_READ_US = 10 * SECOND
_UNREAD_ODDS, _READ_ODDS = -0.6, 1.2
"""The log odds that an average learner gets an average question right."""


class SimulatedQuestion(NamedTuple):
    name: str
    text: str
    page: int


class SimulatedQuiz(NamedTuple):
    name: str
    questions: Sequence[SimulatedQuestion]


class Attempt(NamedTuple):
    """`number` counts the course's quizzes from 1, and `right` has a value for each question."""

    learner: str
    time_us: int
    number: int
    quiz: SimulatedQuiz
    right: tuple[bool, ...]


def quiz_on(deck: Deck) -> SimulatedQuiz:
    """Make true-or-false questions that quote slides from all over a deck."""
    slides = [(page, slide) for page, slide in enumerate(deck.slides[1:], 2) if slide.title and slide.body]
    chosen = slides[:: math.ceil(len(slides) / _QUESTIONS) or 1]
    questions = [
        SimulatedQuestion(slide.title, f"True or false? {max(slide.body.splitlines(), key=len)}", page)
        for page, slide in chosen
    ]
    return SimulatedQuiz(f"Simulated quiz on {deck.name}", questions)


def attempts(reading: Simulation, quizzes: Mapping[str, SimulatedQuiz]) -> Iterator[Attempt]:
    """Yield each learner's attempts. A material's quiz is taken late in that deck's part of the course."""
    part_us = (reading.end_us - reading.start_us) // len(reading.decks)
    for learner in reading.learners:
        sessions, ability = list(reading.sessions(learner)), traits_of(learner, reading.seed).ability
        for number, (material, _) in enumerate(reading.decks, 1):
            random = Random(f"quiz {reading.seed} {learner} {material.id}")
            planned_us = reading.start_us + round((number - random.uniform(0, 0.2)) * part_us)
            time_us = _away_from(sessions, planned_us // SECOND * SECOND)
            quiz = quizzes.get(material.id)
            if quiz and quiz.questions and time_us < reading.end_us and random.random() < _TURNOUT:
                read = _pages_read(sessions, material.id, time_us)
                odds = (_log_odds(one, one.page in read) + ability for one in quiz.questions)
                right = tuple(random.random() < 1 / (1 + math.exp(-one)) for one in odds)
                yield Attempt(learner, time_us, number, quiz, right)


def _away_from(sessions: Sequence[ReadingSession], time_us: int) -> int:
    """Put a quiz off until the learner has rested, since any statement would end a page that is open."""
    for session in sessions:
        if session.events[0].time_us <= time_us < session.now_us + REST_US:
            return session.now_us + REST_US - SECOND
    return time_us


def _pages_read(sessions: Sequence[ReadingSession], material: str, before_us: int) -> set[int]:
    views = (view for session in sessions for view in session.views if view.material == material)
    return {view.page for view in views if view.start_us + _READ_US <= view.end_us <= before_us}


def _log_odds(question: SimulatedQuestion, read: bool) -> float:
    return (_READ_ODDS if read else _UNREAD_ODDS) + Random(question.text).gauss(0, 0.8)
