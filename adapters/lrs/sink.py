"""Sends statements to an LRS, each once, however that LRS treats a repeat."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

import httpx
import msgspec

from lector.adapters.lrs.client import LrsClient
from lector.adapters.lrs.connection import LrsConnection
from lector.adapters.lrs.settings import LrsSettings
from lector.adapters.sinks.base import Batching, OutgoingStatement
from lector.adapters.xapi.outgoing.base import VOIDED
from lector.adapters.xapi.outgoing.topic_time import STUDIED

_REFUSALS = (400, 409, 413, 422)
_MAX_MESSAGE = 1000


class LrsSink:
    """Posts statements to an LRS.

    LRSs differ in which ids they return, so only the status counts. One bad or repeated statement can fail
    a whole batch, so a refused batch is split in halves until that statement is found.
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
        if half := len(batch) // 2:
            return self._deliver(batch[:half]) | self._deliver(batch[half:])
        if self._holds(batch[0]):
            return {}
        return {batch[0].id: f"{reply.status_code}: {reply.text[:_MAX_MESSAGE]}".replace("\0", "")}

    def _holds(self, statement: OutgoingStatement) -> bool:
        """Check whether the LRS has this statement already. Credentials that may only write cannot tell."""
        # A 400 for a plain look-up means that the LRS refuses everything, which is no statement's fault.
        stored = self._look_up("statementId", statement.id, (401, 403, 404))
        stored = stored or self._look_up("voidedStatementId", statement.id, (400, 401, 403, 404, 501))
        return stored is not None and _essentials(stored) == _essentials(msgspec.json.decode(statement.body))

    def _look_up(self, parameter: str, statement_id: str, absent: tuple[int, ...]) -> dict[str, Any] | None:
        url = self._connection.statements_url.copy_set_param(parameter, statement_id)
        reply = self._connection.request(url, expect=absent)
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
