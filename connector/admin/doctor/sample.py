"""Takes a sample of the source, and says what it is made of."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from lector.adapters.event_files import raw_records
from lector.adapters.kafka import standalone
from lector.adapters.lrs.client import LrsClient
from lector.adapters.parsed_records import Rejected
from lector.adapters.xapi.parser import MOODLE_FILE_VIEW, NOT_READING, UNREADABLE, StatementParser
from lector.connector.admin.doctor.findings import Finding, share
from lector.connector.config.settings import Settings
from lector.scoring.reading.events import DAY, MOVE, Event
from lector.scoring.reading.page_convention import PageConvention, clues, taken_as

_NOT_READING = (MOODLE_FILE_VIEW, NOT_READING, UNREADABLE)
_FEWEST_CLUES = 10
_CLEAR_SHARE = 0.7


@dataclass(slots=True)
class Sample:
    dialects: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    by_learner: dict[str, list[Event]] = field(default_factory=lambda: defaultdict(list))
    dialect_of_move: dict[Event, str] = field(default_factory=dict)


def take_sample(settings: Settings, files: Sequence[Path], size: int, now_us: int) -> Sample:
    """Take a sample from the files if there are any, else from the sources. Raises LectorError."""
    sample, parser = Sample(), StatementParser(settings.readers)
    for record in _records(settings, files, size, now_us):
        names = parser.dialects_of(record)
        sample.dialects.update(names)
        dialect = " or ".join(sorted(set(names).difference(_NOT_READING)))
        # Kafka would date a statement that has no time; a file cannot.
        for parsed in parser.read(record, "", now_us, None if files else now_us):
            if isinstance(parsed, Rejected):
                sample.reasons[parsed.reason] += 1
            elif isinstance(parsed, Event):
                sample.by_learner[parsed.learner].append(parsed)
                if parsed.operation == MOVE:
                    sample.dialect_of_move[parsed] = dialect
    return sample


def check_dialects(sample: Sample) -> Iterator[Finding]:
    total, views = sample.dialects.total(), sample.dialects[MOODLE_FILE_VIEW]
    if not total:
        yield Finding("warning", "Sample", "the source holds no statements yet")
        return
    reading = total - sum(sample.dialects[name] for name in _NOT_READING)
    seen = ", ".join(f"{name} {count:,}" for name, count in sample.dialects.most_common())
    text = f"{total:,} statements, of which {share(reading, total)} are reading. Dialects: {seen}"
    yield Finding("ok" if reading else "warning", "Sample", text)
    if views:
        yield Finding("warning", "Sample", _about_views(views, only=not reading))
    for reason, count in sample.reasons.most_common(5):
        yield Finding("warning", "Rejected", f"{count:,} would be rejected: {reason}")


def check_sense(sample: Sample, idle_limit_us: int) -> Iterator[Finding]:
    """Check which page a page turn names. Jumps are judged apart, since a reader may differ there."""
    votes: dict[tuple[str, bool, PageConvention], Counter[PageConvention]] = defaultdict(Counter)
    for events in sample.by_learner.values():
        for move, sense in clues(events, idle_limit_us):
            dialect = sample.dialect_of_move[move]
            is_jump = dialect.startswith("bookroll") and None in (move.left, move.shown)
            votes[dialect, is_jump, taken_as(move)][sense] += 1
    for (dialect, is_jump, taken), counts in sorted(votes.items()):
        yield _verdict(f"{dialect} {'jumps' if is_jump else 'page turns'}", is_jump, taken, counts)
    if sample.dialect_of_move and not votes:
        yield Finding("ok", "Pages", "nothing in the sample tells the page left from the page shown")


def _verdict(what: str, is_jump: bool, taken: PageConvention, counts: Counter[PageConvention]) -> Finding:
    ((likely, votes),) = counts.most_common(1)
    basis = f"{votes:,} of {counts.total():,} clues"
    if counts.total() < _FEWEST_CLUES or votes < _CLEAR_SHARE * counts.total():
        return Finding(
            "ok", "Pages", f"{what} are read as the page {taken}; the sample is too thin to confirm it"
        )
    if likely == taken:
        return Finding("ok", "Pages", f"{what} look like the page {likely}, and are read so ({basis})")
    text = f"{what} look like the page {likely}, but are read as the page {taken} ({basis})"
    if is_jump:
        return Finding("warning", "Pages", text, ("[readers]", f'jump_page = "{likely}"'))
    return Finding(
        "warning", "Pages", f'{text}; describe the reader in readers.described, with page_is = "{likely}"'
    )


def _about_views(views: int, *, only: bool) -> str:
    lead = (
        "This site sends only page-less views of files"
        if only
        else "Some statements are page-less views of files"
    )
    return (
        f"{lead} ({views:,}). Moodle does not say which page of a PDF is read, or for how long, so these "
        "give no slide times, and early warning only counts the files. Let students read PDFs in the reader "
        "of `lector serve`, or in an e-book reader."
    )


def _records(settings: Settings, files: Sequence[Path], size: int, now_us: int) -> Iterable[bytes]:
    if files:
        encoding = settings.materials.encoding
        each = (
            raw_records(f, time_zone=settings.time_zone, home_page=settings.home_page, encoding=encoding)
            for f in files
        )
        return chain.from_iterable(islice(records, size) for records in each)
    records = standalone.sample(settings.kafka, size) if settings.kafka.servers else []
    if settings.lrs_source.url:
        since_us = now_us - round(settings.lrs_source.look_back_days * DAY)
        with closing(LrsClient(settings.lrs_source)) as client:
            records += islice(chain.from_iterable(client.statements(since_us=since_us)), size)
    return records
