"""The sites that the benchmarks put under load: one real course, and the simulated campus."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lector.connector.admin.copy_database import copy_store
from lector.connector.pipeline.refresh.course_sources import CourseSources
from lector.scoring.progress import silent
from lector.scoring.simulation.session import Behaviour
from tests.conftest import SHARED
from tests.connector.campus import Campus
from tests.connector.running import settings_of
from tests.connector.site import Site
from tests.connector.streams import copy_course

COURSES = 300
EVENTS_A_LEARNER = 8
"""About how many a short run of the campus gives."""
HABITS = Behaviour(unclosed=False, two_decks=False, idle_breaks=False, midnight=False)
"""Every reading session is closed, so that its statements are due within seconds."""


@contextmanager
def real_site(database=None):
    """The shared course en-ai under the default method."""
    with TemporaryDirectory() as folder, Site(Path(folder), database or f"{folder}/lector.db") as site:
        copy_course(site, SHARED / "courses/en-ai/materials")
        site.configure(model={}, cache_dir=Path("~/.cache/lector").expanduser())
        site.runner.apply_settings()
        site.runner.refresh(CourseSources(site.settings).discover()[0])
        yield site


@contextmanager
def new_campus(learners, database=None, courses=COURSES, **reading):
    with TemporaryDirectory() as folder, Site(Path(folder), database or f"{folder}/lector.db") as site:
        yield Campus(site, courses=courses, learners=learners, **reading)


@contextmanager
def copy_of(site, postgres, level):
    """A site with a copy of a SQLite site's store, on this PostgreSQL server if one is given."""
    with TemporaryDirectory() as folder:
        database = postgres.new_database() if postgres else f"{folder}/lector.db"
        if not postgres:
            with site.store.connect() as db:
                db.exec_driver_sql("VACUUM INTO ?", (database,))
        with Site(Path(folder), database, statements={"level": level}) as copy:
            if postgres:
                copy_store(site.store, copy.store, silent)
            yield copy


def same_model(site, **groups):
    """A settings file with the site's method and cache, so that a service builds no matrix again."""
    model = {"method": site.settings.model.method}
    return settings_of(site, cache_dir=site.settings.cache_dir, model=model, **groups)


def verdict(name, figure, target, met):
    print(f"{name}: {figure} (target: {target}){'' if met else ' MISSED'}", flush=True)
    return met
