"""Sends statements to an LRS, each once, however that LRS treats a repeat."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any

import httpx
import msgspec

from lector.adapters.lrs.client import LrsClient, microseconds
from lector.adapters.lrs.connection import LrsConnection
from lector.adapters.lrs.settings import LrsSettings
from lector.adapters.sinks.base import Batching, OutgoingStatement
from lector.adapters.xapi.outgoing.base import VOIDED
from lector.adapters.xapi.outgoing.topic_time import STUDIED

_REFUSALS = (400, 409, 413, 422)
_FORBIDDEN = (401, 403)
_MAX_MESSAGE = 1000
# How far we look after a statement for the rest of the batch that it was stored with.
_STORING_US = 2 * 10**6
_MOST_NEIGHBOURS = 5000


class LrsSink:
    """Posts statements to an LRS.

    LRSs differ in which ids they return, so only the status counts. One bad or repeated statement can fail
    a whole batch, so what the LRS already has is left out of a refused batch, and the rest is split in
    halves until that statement is found.
    """

    name = "lrs"

    def __init__(self, settings: LrsSettings, at_once: int = 1) -> None:
        self.batching = Batching(settings.batch_size, at_once)
        self._connection = LrsConnection(settings)
        self._settings, self._batch_size = settings, settings.batch_size

    def send(self, batch: Sequence[OutgoingStatement]) -> dict[str, str]:
        refused: dict[str, str] = {}
        for start in range(0, len(batch), self._batch_size):
            refused |= self._deliver(batch[start : start + self._batch_size])
        return refused

    def read_back(self) -> Iterator[bytes]:
        with closing(LrsClient(self._settings)) as client:
            for verb in (STUDIED, VOIDED):
                yield from (row.body for rows in client.rows(0, verb=verb) for row in rows)

    def read_voided(self, ids: Iterable[str]) -> Iterator[bytes]:
        """Yield those of these statements that the LRS holds but hides, because they are voided."""
        with closing(LrsClient(self._settings)) as client:
            yield from filter(None, map(client.voided, ids))

    def close(self) -> None:
        self._connection.close()

    def _deliver(self, batch: Sequence[OutgoingStatement]) -> dict[str, str]:
        body = b"[%b]" % b",".join(statement.body for statement in batch)
        reply = self._connection.request(self._connection.statements_url, body, expect=_REFUSALS)
        if reply.is_success:
            # A sign-in page before the LRS also answers 200, and has stored nothing.
            if reply.status_code != 204 and not isinstance(self._json(reply), list):
                raise self._connection.not_xapi()
            return {}
        held = self._held(batch) if reply.status_code in (400, 409) else set()
        if held is None and reply.status_code == 409:
            # An id is a hash of its statement, so a conflict is a repeat. Only asking for each finds them.
            parts = [[statement] for statement in batch if len(batch) > 1]
        elif len(batch) == 1 and not held:
            return {batch[0].id: f"{reply.status_code}: {reply.text[:_MAX_MESSAGE]}".replace("\0", "")}
        else:
            rest = [statement for statement in batch if not held or statement.id not in held]
            parts = [rest[: len(rest) // 2], rest[len(rest) // 2 :]]
        return {key: error for part in parts if part for key, error in self._deliver(part).items()}

    def _held(self, batch: Sequence[OutgoingStatement]) -> set[str] | None:
        """Find the batch's first statement in the LRS, and those stored with it. None if we may not read."""
        # A 400 for a plain look-up means that the LRS refuses everything, which is no statement's fault.
        reply = self._get("statementId", batch[0].id, (*_FORBIDDEN, 404))
        if reply.status_code in _FORBIDDEN:
            return None
        first = self._statement(reply, batch[0].id) or self._statement(
            self._get("voidedStatementId", batch[0].id, (400, *_FORBIDDEN, 404, 501)), batch[0].id
        )
        if first is None:
            return set()
        stored = [first]
        if len(batch) > 1 and (stored_us := microseconds(str(first.get("stored")))):
            with closing(LrsClient(self._settings)) as client:
                rows = chain.from_iterable(client.rows(stored_us, stored_us + _STORING_US))
                stored += (msgspec.json.decode(row.body) for row in islice(rows, _MOST_NEIGHBOURS))
        ours = {statement.id: _essentials(msgspec.json.decode(statement.body)) for statement in batch}
        return {one["id"] for one in stored if ours.get(one.get("id", "")) == _essentials(one)}

    def _get(self, parameter: str, statement_id: str, absent: tuple[int, ...]) -> httpx.Response:
        url = self._connection.statements_url.copy_set_param(parameter, statement_id)
        return self._connection.request(url, expect=absent)

    def _statement(self, reply: httpx.Response, statement_id: str) -> dict[str, Any] | None:
        if not reply.is_success:
            return None
        if not isinstance(found := self._json(reply), dict):
            raise self._connection.not_xapi()
        # Ralph answers with a list, and for a voided id with unrelated statements.
        return next((one for one in found.get("statements", [found]) if one.get("id") == statement_id), None)

    def _json(self, reply: httpx.Response) -> Any:
        try:
            return msgspec.json.decode(reply.content)
        except msgspec.DecodeError:
            raise self._connection.not_xapi() from None


def _essentials(statement: dict[str, Any]) -> tuple[object, ...]:
    """Return the parts of a statement that no LRS respells."""
    return (
        statement.get("verb", {}).get("id"),
        statement.get("object", {}).get("id"),
        statement.get("result", {}).get("extensions"),
    )
