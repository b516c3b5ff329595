"""Has the Linux kernel deny a process and its children the network and other people's files.

Neither needs a privilege or a namespace, so both work in a container and under systemd. Each is skipped
where the system lacks it, so ask `is_available` first.
"""

import ctypes
import errno
import os
import socket
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_PR_SET_NO_NEW_PRIVS = 38
# From linux/landlock.h. The calls have these numbers on every architecture that Debian builds for but MIPS.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_BENEATH = 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_FILE, _MAKE_SOCKET = 1, 2, 4, 8, 32, 512
_EVERYTHING = 2**13 - 1
# From seccomp.h.
_ALLOW, _FAIL_WITH, _NOT_EQUAL = 0x7FFF0000, 0x00050000, 1

_SYSTEM = (
    *("/usr", "/bin", "/lib", "/lib64", "/etc/fonts", "/etc/libreoffice"),
    *("/var/lib/libreoffice", "/var/spool/libreoffice", "/var/cache/fontconfig", "/sys/devices/system/cpu"),
)
_SYSTEM_FILES = ("/etc/ld.so.cache", "/etc/nsswitch.conf", "/etc/passwd", "/etc/localtime", "/dev/urandom")


def confine(writable: Path, program: Path) -> None:
    """Confine this process, for good, to the system's programs and fonts and to these two folders."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        _deny_network()
        _allow_only(
            [
                *((folder, _EXECUTE | _READ_FILE | _READ_DIR) for folder in (*_SYSTEM, program)),
                *((file, _READ_FILE) for file in _SYSTEM_FILES),
                ("/dev/null", _READ_FILE | _WRITE_FILE),
                ("/tmp", _MAKE_SOCKET | _REMOVE_FILE),  # LibreOffice does not start without its socket there.
                (writable, _EVERYTHING),
            ]
        )


def is_available() -> bool:
    """Check that this system can deny both the network and files."""
    if sys.platform != "linux" or _seccomp() is None:
        return False
    return bool(ctypes.CDLL(None).syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1) > 0)


def _seccomp() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return None


def _deny_network() -> None:
    if (seccomp := _seccomp()) is None:
        return
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(_ALLOW))
    not_local = struct.pack("IIQQ", 0, _NOT_EQUAL, socket.AF_UNIX, 0)
    for call, condition in ((b"socket", not_local), (b"connect", None), (b"io_uring_setup", None)):
        number = seccomp.seccomp_syscall_resolve_name(call)
        if seccomp.seccomp_rule_add_array(
            rules, _FAIL_WITH | errno.EACCES, number, bool(condition), condition
        ):
            raise OSError("seccomp refused a rule.")
    if seccomp.seccomp_load(rules):
        raise OSError("seccomp refused the rules.")


def _allow_only(rights: Iterable[tuple[str | Path, int]]) -> None:
    syscall = ctypes.CDLL(None).syscall
    ruleset = syscall(_CREATE_RULESET, struct.pack("Q", _EVERYTHING), ctypes.c_size_t(8), 0)
    if ruleset < 0:
        return
    for path, access in rights:
        with suppress(FileNotFoundError, PermissionError):
            opened = os.open(path, os.O_PATH)
            syscall(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", access, opened), 0)
            os.close(opened)
    if syscall(_RESTRICT_SELF, ruleset, 0):
        raise OSError("Landlock refused the rules.")
