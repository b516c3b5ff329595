"""The process that runs LibreOffice or Tesseract confined, and ends it when its own parent is gone.

It leads a process group. Its arguments are the folder to work in, the memory limit in bytes, and the command.
"""

import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from lector.adapters.documents.office.confinement import confine


def _restrict(folder: Path, memory_bytes: int, program: Path) -> None:
    with suppress(ValueError):  # The limit is lower already.
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    confine(folder, program.parents[1])


def _end_with_parent(folder: Path) -> None:
    os.read(0, 1)  # The parent never writes, so this returns when it has died.
    shutil.rmtree(folder, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def _main(folder: Path, memory_bytes: int, command: list[str]) -> int:
    office = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        preexec_fn=lambda: _restrict(folder, memory_bytes, Path(command[0])),  # Safe: no thread runs yet.
    )
    threading.Thread(target=_end_with_parent, args=(folder,), daemon=True).start()
    return office.wait()


if __name__ == "__main__":
    sys.exit(_main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]))
