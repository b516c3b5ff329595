import pytest

from lector.adapters.csv.graph import MAX_TOPICS, read_graph
from lector.scoring.errors import LectorError


@pytest.fixture
def read(tmp_path):
    def read(weights, labels=None):
        (tmp_path / "w.csv").write_bytes(weights.encode())
        (tmp_path / "l.csv").write_bytes((labels or "").encode())
        return read_graph(tmp_path / "w.csv", labels and tmp_path / "l.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "id1,id2,weight\na,b,2.5\n",
        "id1,id2,weight\nb,a,2.5\na,b,2.5\na,a,9\n",
        "id1,id2,weight\na,b,1\na,b,1\nb,a,3\n",
        "\ufeffMy graph\r\n\r\nWeight;ID 1;ID 2\r\n2,5; a ;b\r\n;;\r\n",
        "id1\tid2\tweight\na\tb\t２５E-1\n",
    ],
)
def test_spellings_of_one_graph(read, text):
    graph = read(text)
    assert (graph.ids, graph.counts.tolist(), graph.labels) == (("a", "b"), [[0, 2.5], [2.5, 0]], None)


def test_a_point_before_three_digits_is_unclear_only_among_semicolons(read):
    assert read("id1,id2,weight\na,b,8.611\n").counts.max() == 8.611
    with pytest.raises(LectorError, match=r"could be 8611 or 8\.6110"):
        read("id1;id2;weight\na;b;8.611\n")


def test_labels_add_topics_that_meet_no_other(read):
    graph = read("id1,id2,weight\nc,a,1\n", 'id,label\nc,温度\nb,"sets, maps"\na,heap\n')
    assert graph.labels == ("heap", "sets, maps", "温度")
    assert graph.counts.tolist() == [[0, 0, 1], [0, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        *((f"a,b,{weight}", None, "line 2: the weight") for weight in ("-1", "nan", "inf", "1e999", "many")),
        ('a,b,"8,611"', None, "could be 8611 or 8.611"),
        ("a,,1", None, "line 2: id2 is empty"),
        ("a,b", None, "line 2: .* cells"),
        ("", None, "no pair"),
        ("a,a,3\na,b,0", None, "no pair"),
        ("a,b,1", "id,label\na,heap", "no label for 1 of the ids .* such as 'b'"),
        ("a,b,1", "id,label\na,heap\na,set", "line 3: 'a' has two labels"),
        pytest.param("\n".join(f"a,{n},1" for n in range(MAX_TOPICS)), None, "over 2,000", id="large"),
    ],
)
def test_a_bad_file_names_its_fault(read, rows, labels, message):
    with pytest.raises(LectorError, match=message):
        read(f"id1,id2,weight\n{rows}\n", labels)
