"""Simulated reading in bulk, as statements of about 1 KB, on a real course's matrix."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lector.connector.pipeline.refresh.course_sources import CourseSources
from tests.conftest import SHARED
from tests.connector.site import Site
from tests.connector.streams import copy_course


@contextmanager
def real_site(database=None):
    """The shared course en-ai under the default method."""
    with TemporaryDirectory() as folder, Site(Path(folder), database or f"{folder}/lector.db") as site:
        copy_course(site, SHARED / "courses/en-ai/materials")
        site.configure(model={}, cache_dir=Path("~/.cache/lector").expanduser())
        site.runner.apply_settings()
        site.runner.refresh(CourseSources(site.settings).discover()[0])
        yield site


def verdict(name, figure, target, met):
    print(f"{name}: {figure} (target: {target}){'' if met else ' MISSED'}", flush=True)
    return met
