import time

import trio

from actors.storage.store import Location, Orphan, StoreError, random_game_id
from actors.storage.table import log_name


class MemoryStore:
    """A store for the mock clock, which threads would upset. It can be made to fail or hang."""

    def __init__(self):
        self.games = {}
        self.trouble = None
        self.batches = []
        self.kept = {}
        self.tables = {}
        self.told = set()

    def new_game_id(self, node_id=""):
        return random_game_id()

    async def write(self, writes):
        while self.trouble == "hangs":  # noqa: ASYNC110
            await trio.sleep(1)
        if self.trouble:
            raise StoreError(self.trouble)
        self.batches.append(len(writes))
        refused = set()
        for write in writes:
            game = self.games.setdefault(write.header.id, {"title": write.header, "chunks": {}})
            if game["title"].epoch != write.header.epoch:
                refused.add(write.header.id)
            elif "result" not in game:
                if write.snapshot:
                    game.update(snapshot=write.snapshot, parts={})
                game["parts"].update(write.parts)
                game["chunks"].update(write.chunks)
                game.update({key: v for key in ("record", "result") if (v := getattr(write, key))})
        return refused

    async def adopt(self, playable=None):
        orphans = []
        for game in [game for game in self.games.values() if "result" not in game]:
            old = game["title"]
            game["title"] = type(old)(old.id, old.number, old.kind, old.epoch + 1)
            parts = [part for _, part in sorted(game["parts"].items())]
            orphans.append(Orphan(game["title"], game["record"], *game["snapshot"], parts))
        return orphans

    async def refused(self, headers):
        known = [one for one in headers if one.id in self.games]
        return {one.id for one in known if self.games[one.id]["title"].epoch != one.epoch}

    async def release(self, game_ids):
        pass

    async def locate(self, game_id):
        live = game_id in self.games and "result" not in self.games[game_id]
        return Location(game_id, "", self.games[game_id]["title"].kind) if live else None

    async def result(self, game_id):
        return self.games.get(game_id, {}).get("result", (None, None))[1]

    async def results(self, query):
        ended = [game for game in self.games.values() if "result" in game]
        return [(game["title"].number, game["result"][1]) for game in ended]

    async def history(self, game_id):
        return [chunk for _, chunk in sorted(self.games[game_id]["chunks"].items())]

    async def prune(self, retention):
        pass

    async def unannounced(self, most):
        ended = [game_id for game_id, game in self.games.items() if "result" in game]
        return [game_id for game_id in ended if game_id not in self.told][:most]

    async def announced(self, game_ids):
        self.told.update(game_ids)

    def table(self, name):
        return self.tables.setdefault(name, MemoryTable(self))

    async def documents(self, prefix):
        return {name: data for name, data in sorted(self.kept.items()) if name.startswith(prefix)}

    async def write_documents(self, changes):
        await self.write([])
        self.kept = {name: data for name, data in {**self.kept, **changes}.items() if data}


class MemoryTable:
    def __init__(self, store):
        self.store, self.rows, self.last = store, {}, 0

    async def _reach(self):
        await trio.lowlevel.checkpoint()
        if self.store.trouble == "hangs":
            await trio.sleep_forever()
        if self.store.trouble:
            raise StoreError(self.store.trouble)

    async def get(self, names):
        await self._reach()
        return [self.rows.get(name) for name in names]

    async def scan(self, span, limit, *, backwards=False):
        await self._reach()
        found = (row for row in self.rows.items() if span.start <= row[0] < span.end)
        return sorted(found, reverse=backwards)[:limit]

    async def count(self, span):
        return len(await self.scan(span, len(self.rows)))

    async def commit(self, changes, *, expected=None, appended=()):
        await self._reach()
        if any(self.rows.get(name) != data for name, data in (expected or {}).items()):
            return False
        for name, data in changes.items():
            self.rows.pop(name, None) if data is None else self.rows.update({name: data})
        for data in appended:
            self.last = max(self.last + 1, time.time_ns() // 1000)
            self.rows[log_name(self.last)] = data
        return True
