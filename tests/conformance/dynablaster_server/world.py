"""The rules of a second Dynablaster, which shares no code with ours or with the checker."""

from dataclasses import dataclass

MOVES = {"ACT_LEFT": (-1, 0), "ACT_RIGHT": (1, 0), "ACT_UP": (0, -1), "ACT_DOWN": (0, 1)}


@dataclass
class Player:
    id: int
    type: str
    home: tuple
    at: tuple
    born: float
    capacity: int
    score: int = 0
    died: float | None = None
    moved: float = -1


@dataclass
class Bomb:
    owner: Player
    dead: float  # When it turns DEAD.


class World:
    def __init__(self, switches, chance):
        self.on, self.chance, self.now = switches, chance, 0.0
        on, right, bottom = switches, switches.width - 1, 10
        self.points = [(x, y) for y in range(bottom + 1) for x in range(right + 1)]
        self.walls = {(x, y) for x, y in self.points if x % 2 and y % 2} ^ set(on.odd_walls)
        homes = [(0, 0), (right, 0), (0, bottom), (right, bottom)]
        if on.any_corner:
            chance.shuffle(homes)
        homes[3] = on.last_home or homes[3]
        self.barriers = {
            (x, y)
            for x, y in self.points
            if (x, y) not in self.walls
            and all(abs(x - a) + abs(y - b) > on.room for a, b in homes)
            and (chance.random() if on.random_barriers else (x + y) % 3 / 3) < on.barrier_share
        }
        self.players = [
            Player(n + 1, "AIPlayer" if n else "Player", home, home, 0, on.first_bombs)
            for n, home in enumerate(homes[: on.bots + 1])
        ]
        self.bombs, self.fire, self.rubble = {}, {}, set()

    def act(self, player, command):
        on = self.on
        if player.died is not None and command not in on.dead_obey:
            return
        if command == "ACT_BOMB":
            may_set = self._out(player) < min(player.capacity + on.spare_bombs, on.most_bombs)
            if may_set and player.at not in self.bombs:
                self.bombs[player.at] = Bomb(player, self.now + on.fuse_s)
        elif self.now - player.moved >= on.step_s - 1e-6:
            dx, dy = MOVES[on.swapped.get(command, command)]
            to = player.at[0] + dx * on.stride, player.at[1] + dy * on.stride
            to = (to[0] % on.width, to[1] % 11) if on.wraps else to
            if to in self.points and not self._blocks(to):
                player.at, player.moved = to, self.now

    def _blocks(self, at):
        on = self.on
        return (
            (at in self.walls and on.walls_block)
            or (at in self.barriers and on.barriers_block)
            or (at in self.bombs and on.bombs_block)
            or (on.players_block and any(one.at == at for one in self.players))
        )

    def _out(self, player):
        return sum(bomb.owner is player for bomb in self.bombs.values())

    def tick(self, now):
        on, self.now = self.on, now
        for at in [at for at, (_, out) in self.fire.items() if out <= now]:
            del self.fire[at]
            self.barriers -= self.rubble & {at}
        for bot in self.players[1:] if on.bots_play else ():
            self.act(
                bot, "ACT_BOMB" if self.chance.random() < 0.04 else self.chance.choice([*MOVES])
            )
        while due := [at for at, bomb in self.bombs.items() if bomb.dead + on.dead_s <= now]:
            self._explode(due[0])
        if on.barriers_rot and self.barriers and self.chance.random() < 0.2:
            self.barriers.remove(min(self.barriers, key=lambda at: abs(at[0] - 6)))
        for player in self.players:
            self._age(player)

    def _age(self, player):
        on, now = self.on, self.now
        if player.died is None and player.at in self.fire and on.fire_kills:
            player.died = now
        elif player.died is not None and now >= player.died + on.death_s:
            player.died = None
            if "place" in on.resets:
                player.at = player.home
            if "bombs" in on.resets:
                player.capacity, player.born = on.first_bombs, now
            if "score" in on.resets:
                player.score = 0
        if now >= player.born + on.growth_s:
            player.capacity, player.born = player.capacity + on.growth, now

    def _explode(self, centre):
        on, owner, burnt = self.on, self.bombs.pop(centre).owner, [centre]
        for dx, dy in MOVES.values():
            for n in range(1, on.reach + 1):
                at = centre[0] + dx * n, centre[1] + dy * n
                if at in self.walls and on.fire_passes_walls:
                    continue
                if at not in self.points or (at in self.walls and not on.walls_burn):
                    break
                burnt.append(at)
                if at in self.barriers and not on.fire_passes_barriers:
                    break
        for at in burnt:
            self.fire[at] = owner, self.now + on.fire_s
            if at in self.barriers and on.barriers_burn:
                owner.score += 5
                self.rubble.add(at)
            if at in self.bombs and on.chains:
                self.bombs[at].dead = self.now - on.dead_s
        self.walls -= set(burnt)
        if not on.barriers_linger:
            self.barriers -= self.rubble

    def cells(self):
        """Those that are not empty."""
        on, name = self.on, self.on.id_type
        cells = {at: [{"type": "Wall", "state": "LIVE"}] for at in self.walls}
        for at in self.barriers:
            state = on.rubble_state if at in self.rubble else "LIVE"
            cells[at] = [{"type": on.barrier_type, "state": state}]
        for one in self.players:
            count = one.capacity - (self._out(one) if on.counts_bombs_in_hand else 0)
            state = "LIVE" if one.died is None else "DEAD"
            player = {"type": one.type, "state": state, "id": name(one.id), "bombCount": count}
            cells.setdefault(one.at, []).append(player | {on.score_key: one.score})
        for at, bomb in self.bombs.items():
            state = "DEAD" if bomb.dead <= self.now else "LIVE"
            thing = {"type": "Bomb", "state": state, on.owner_key: name(bomb.owner.id)}
            cells.setdefault(at, []).append(thing)
        for at, (owner, _) in self.fire.items():
            thing = {"type": "Fire", "state": "LIVE", "owner": name(owner.id)}
            cells.setdefault(at, []).append(thing)
        return cells
