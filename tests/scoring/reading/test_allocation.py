from random import Random

from lector.scoring.reading.allocation import UNASSIGNED, share


def test_shares_add_up_to_the_microsecond():
    random = Random(1)
    assert share(7, ()) == [(UNASSIGNED, 7)]
    for _ in range(500):
        raw = sorted((random.random() for _ in range(random.randint(1, 5))), reverse=True)
        weights = tuple((topic, weight / sum(raw)) for topic, weight in enumerate(raw, 1))
        time_us = random.randrange(10 ** random.randint(1, 11))
        parts = dict(share(time_us, weights))
        assert sum(parts.values()) == time_us
        assert all(abs(parts[topic] - time_us * weight) < 5 for topic, weight in weights)
