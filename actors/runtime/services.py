"""What all the games of one kind share."""

import trio
from msgspec import Struct

from actors.runtime.bots import BotThreads
from actors.runtime.events import Event
from actors.runtime.kind import GameKind
from actors.runtime.metrics import KindMetrics, Metrics
from actors.runtime.metronome import Metronome
from actors.runtime.spare_time import SpareTime
from actors.storage.unsaved import Progress


class Services(Struct, frozen=True):
    kind: GameKind
    metronome: Metronome
    metrics: Metrics
    kind_metrics: KindMetrics
    spare: SpareTime
    bot_threads: BotThreads
    saves: trio.MemorySendChannel[Progress]  # To the store writer.
    events: trio.MemorySendChannel[Event]  # To the log of events.
