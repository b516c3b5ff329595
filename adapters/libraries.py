"""Says in one line which library cannot be imported, and what to install."""

import sys
from importlib import import_module
from traceback import walk_tb

from lector.scoring.errors import LectorError

# The packages whose names differ from those of their modules.
_PACKAGES = {
    **{"PIL": "pillow", "pptx": "python-pptx", "sklearn": "scikit-learn", "yaml": "pyyaml"},
    **{"kafka": "kafka-python", "markdown_it": "markdown-it-py", "psycopg": "psycopg[binary]"},
    **{"snappy": "python-snappy", "python_multipart": "python-multipart", "dynet": "dynet38"},
}
_CHECKED = (
    *("numpy", "scipy.sparse", "pandas", "sklearn", "torch", "transformers", "huggingface_hub", "wordfreq"),
    *("nagisa", "textblob", "pypdfium2", "pptx", "PIL.Image", "lxml.etree", "nh3", "markdown_it", "yaml"),
    *("mdit_py_plugins", "latex2mathml", "pygments", "kafka", "crc32c", "lz4", "snappy", "zstandard"),
    *("psycopg", "alembic", "fastapi", "uvicorn", "jinja2", "jwcrypto.jwk", "itsdangerous", "apscheduler"),
    *("prometheus_client", "python_multipart", "tincan", "filelock", "openpyxl"),
    *("simplemma", "stopwordsiso"),
)


class BrokenLibrary(LectorError):
    """A library cannot be imported. That is the installation's fault, and never a deck's or a course's."""


def broken_library(error: BaseException) -> BrokenLibrary | None:
    """Return the error to show, if this one or its cause arose because a library cannot be imported."""
    if isinstance(error, BrokenLibrary):
        return error
    frames = (frame for frame, _ in walk_tb(error.__traceback__) if frame.f_code.co_name == "<module>")
    modules = [frame.f_globals.get("__name__", "") for frame in frames]
    if isinstance(error, ImportError):
        modules.append(error.name or "")
    own = {"", "lector", "__main__", *sys.stdlib_module_names}
    library = next((name for one in reversed(modules) if (name := one.partition(".")[0]) not in own), None)
    if library is None:
        return broken_library(error.__cause__) if error.__cause__ else None
    cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    package = _PACKAGES.get(library, library.replace("_", "-"))
    return BrokenLibrary(
        f"The library {library} cannot be imported ({cause}). "
        f'Install it with: pip install --force-reinstall "{package}"'
    )


def raise_if_broken_library(error: BaseException) -> None:
    if broken := broken_library(error):
        raise broken from None


def broken_libraries() -> list[str]:
    """Import every library, which takes some seconds, and return a line about each that fails."""
    lines = []
    for module in _CHECKED:
        try:
            import_module(module)
        except Exception as error:  # A library may raise anything while it is imported.
            lines.append(str(broken_library(error) or f"{module} cannot be imported: {error}"))
    return list(dict.fromkeys(lines))
