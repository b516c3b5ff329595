"""The changes that a teacher makes to a course's topics."""

from lector.scoring.settings_base import SettingsGroup


class TopicChoices(SettingsGroup):
    """Topics to pin and to hide, and groups to merge under their first phrase."""

    pin: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    merge: tuple[tuple[str, ...], ...] = ()
