"""What the tasks of one `lector run` share."""

import os
import socket
from dataclasses import dataclass, field
from functools import cached_property

from lector.connector.config.settings import Settings
from lector.connector.service.metrics import Metrics
from lector.connector.service.pace import Pace
from lector.connector.service.supervisor import Supervisor
from lector.connector.store.database import Store


@dataclass(frozen=True)
class ServiceContext:
    store: Store
    settings: Settings
    metrics: Metrics
    supervisor: Supervisor = field(default_factory=Supervisor)
    name: str = field(default_factory=lambda: f"{socket.gethostname()}:{os.getpid()}")
    owns_settings: bool = True
    """False where other settings filled the store, whose aliases and reading rule are then left alone."""

    @cached_property
    def pace(self) -> Pace:
        return Pace(self.store, self.name)
