"""The `[materials]` group of settings."""

from pathlib import Path

from pydantic import Field

from lector.adapters.materials.course_config import CourseDescription
from lector.scoring.settings_base import SettingsGroup


class MaterialSettings(SettingsGroup):
    """Where courses come from, besides Moodle, and what holds for all of them."""

    folders: tuple[Path, ...] = Field(
        default=(), description="Course folders, each holding one course's decks."
    )
    roots: tuple[Path, ...] = Field(
        default=(), description="Folders in which every subfolder is a course folder."
    )
    manifest: Path | None = Field(
        default=None,
        description="A CSV file of decks for the whole site: course, contents_id, version, file.",
    )
    timetable: Path | None = Field(
        default=None, description="A CSV file of lectures for the whole site: course, start, end."
    )
    encoding: str = Field(
        default="utf-8", description="The encoding of CSV files, such as cp932 for Shift_JIS."
    )
    refresh_s: float = Field(default=300, gt=0, description="Seconds between scans for changed materials.")
    overrides: dict[str, CourseDescription] = Field(
        default={}, description="Whatever course.toml can say, by course id, for courses that have no folder."
    )
