import os
import resource
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lector.adapters.sinks.base import MAX_BATCH, SinkUnavailable
from lector.adapters.sinks.file import FileSink
from tests.services.statements import outgoing, statement


def some(count):
    return outgoing(statement() for _ in range(count))


def lines(batch):
    return b"".join(one.body + b"\n" for one in batch)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 3), st.integers(1, 4), st.integers(0, 2), st.data())
def test_a_batch_cut_at_any_byte_is_completed(earlier, interrupted, newer, data):
    earlier, interrupted, newer = some(earlier), some(interrupted), some(newer)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "out.jsonl"
        path.write_bytes(
            lines(earlier) + lines(interrupted)[: data.draw(st.integers(0, len(lines(interrupted))))]
        )
        assert FileSink(path).send(interrupted + newer) == {}
        assert path.read_bytes() == lines(earlier + interrupted + newer)


def test_the_largest_batch_can_be_repeated(tmp_path):
    path, earlier, batch = tmp_path / "new/out.jsonl", some(50), some(MAX_BATCH)
    for again in (earlier, batch, batch, []):
        FileSink(path).send(again)
    assert path.read_bytes() == lines(earlier + batch)


@pytest.mark.parametrize("theirs", [b'{"a": 1}', b"notes\r\nmore notes", b"\xef\xbb\xbf"])
def test_a_users_unended_line_is_kept(tmp_path, theirs):
    path, batch = tmp_path / "out.jsonl", some(2)
    path.write_bytes(theirs)
    FileSink(path).send(batch)
    assert path.read_bytes() == theirs + b"\n" + lines(batch)


def test_rotation_by_renaming_or_truncating(tmp_path):
    path, first, second, third = tmp_path / "out.jsonl", some(2), some(2), some(2)
    sink = FileSink(path)
    sink.send(first)
    rotated = path.rename(tmp_path / "out.1")
    sink.send(second)
    assert (rotated.read_bytes(), path.read_bytes()) == (lines(first), lines(second))
    os.truncate(path, 0)
    sink.send(third)
    assert path.read_bytes() == lines(third)


def test_a_write_that_runs_out_of_room_leaves_no_torn_line(tmp_path):
    path, first, second = tmp_path / "out.jsonl", some(2), some(5)
    sink = FileSink(path)
    sink.send(first)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 500, limits[1]))
    try:
        with pytest.raises(SinkUnavailable, match=r"out\.jsonl"):
            sink.send(second)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == lines(first)
    sink.send(second)
    assert path.read_bytes() == lines(first + second)


def test_a_pipe_is_only_written_to(tmp_path):
    path, batch = tmp_path / "pipe", some(2)
    os.mkfifo(path)
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        FileSink(path).send(batch)
        assert reader.read() == lines(batch)
