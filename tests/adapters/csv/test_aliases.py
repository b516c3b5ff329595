import pytest

from lector.adapters.csv.aliases import read_aliases
from lector.scoring.errors import LectorError

HOME = "https://lms.example.org"


@pytest.fixture
def read(tmp_path):
    def aliases(*rows):
        (tmp_path / "aliases.csv").write_text("\n".join(["alias,learner", *rows]))
        return read_aliases(tmp_path / "aliases.csv", HOME)

    return aliases


def test_chains_lead_to_one_learner(read):
    assert read("a@example.org,s1", "s1,Learner:7", "7,7", "a@example.org,7") == {
        "mbox mailto:a@example.org": f"account {HOME} 7",
        f"account {HOME} s1": f"account {HOME} 7",
    }


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["x,a", "a,b", "b,a"], "lines 3, 4: the aliases lead in a circle"),
        (["a,b", "a,c"], "lines 2 and 3: one alias names two learners"),
        (["a,"], "line 2: both"),
        (["sha1 12,b"], "line 2: the mbox_sha1sum"),
    ],
)
def test_faults_are_named_by_line(read, rows, message):
    with pytest.raises(LectorError, match=message):
        read(*rows)
