import pandas as pd
import pytest

from lector.connector.library import LectorError, UsageError, matrix, topic_times


def test_every_second_goes_to_a_topic_or_is_unassigned(sqlite_site):
    sqlite_site.deck("a.md", ["Recursion", ""])
    weights = matrix(sqlite_site.courses / "c", method="titles", topics=["Recursion", ["Heap", "heaps"]])
    rows = [("ann", "https://r.example.org/a", 1, 10.0), ("ann", "a.md", 2, 20.0), ("bob", 7, 1, 5.0)]
    times = pd.DataFrame(rows, columns=["learner", "material", "page", "seconds"])
    assert topic_times(times, weights).values.tolist() == [
        ["ann", "", 20],
        ["ann", "Recursion", 10],
        ["bob", "", 5],
    ]
    with pytest.raises(UsageError, match="several decks"):
        topic_times(times, pd.concat([weights, weights.assign(material="a.pdf")]))


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(LectorError, match="nowhere"):
        matrix(tmp_path / "nowhere")
