"""One learner under several identifiers, and teachers."""

from hashlib import sha1

from msgspec.structs import replace

from lector.connector.pipeline.ingest.files import SourceWithExtras
from lector.connector.pipeline.refresh.course_sources import folder_source
from tests.connector.site import HOME, sitting, told

START = "2024-04-10T09:00"
MBOX = "mbox mailto:ann@example.org"
HASHED = f"sha1 {sha1(b'mailto:ann@example.org').hexdigest()}"


def alternating(*identifiers):
    """One sitting of 10, 20 and 30 seconds, whose events come under these identifiers in turn."""
    events = sitting("", "a.md", START, [10, 20, 30])
    return [replace(event, learner=identifiers[n % len(identifiers)]) for n, event in enumerate(events)]


def totals(site):
    found = {}
    for (learner, *_), seconds in site.slide_times().items():
        found[learner] = found.get(learner, 0) + seconds
    return found


def test_an_address_takes_over_its_hash_whichever_comes_first(site):
    site.deck("a.md", ["Recursion", "Closures", "Monads"])
    events = alternating(HASHED, MBOX)
    site.process(events[::2])
    assert list(totals(site)) == [HASHED.split()[1]]
    site.process(events[1::2])
    assert totals(site) == {"ann@example.org": 60}
    assert told(site.statements()) == (site.to_tell(), site.to_tell())


def test_an_alias_counts_for_the_past_and_can_be_taken_back(site):
    site.deck("a.md", ["Recursion", "Closures", "Monads"])
    site.process(alternating(f"account {HOME} ann", MBOX, HASHED))
    apart = site.slide_times()
    assert set(totals(site)) == {"ann", "ann@example.org"}
    aliases = site.folder / "aliases.csv"
    aliases.write_text("Alias;Learner\nann@example.org;ann\n")
    site.configure(learners={"home_page": HOME, "aliases": aliases})
    site.process()
    assert totals(site) == {"ann": 60}
    assert told(site.statements()) == (site.to_tell(), site.to_tell())
    site.configure()
    site.process()
    assert site.slide_times() == apart
    assert told(site.statements()) == (site.to_tell(), site.to_tell())


def test_equivalent_home_pages_hold_the_same_accounts(site):
    site.deck("a.md", ["Recursion", "Closures", "Monads"])
    site.configure(learners={"same_home_pages": {"http://Old.example.org/": HOME}})
    site.process(alternating("account http://old.example.org 7", f"account {HOME} 7"))
    assert totals(site) == {"7": 60}
    assert {one["actor"]["account"]["homePage"] for one in site.statements()} == {HOME}


def test_a_teachers_reading_is_left_out_for_as_long_as_the_roster_says_so(site):
    def enrol(role):
        roster = site.folder / "roster.csv"
        roster.write_text(f"userid,role\nann,student\nbob,{role}\n")
        source = folder_source(site.courses / "c", site.settings)
        site.refresh([SourceWithExtras(source, site.settings, roster=roster)])
        site.derive()

    site.deck("a.md", ["Recursion"])
    site.process(sitting("ann", "a.md", START, [10]), sitting("bob", "a.md", START, [20]))
    enrol("editingteacher")
    assert totals(site) == {"ann": 10}
    assert told(site.statements()) == (site.to_tell(), site.to_tell())
    enrol("student")
    assert totals(site) == {"ann": 10, "bob": 20}
