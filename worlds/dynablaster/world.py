"""Dynablaster's rules.

Whatever changes a cell's content marks the cell, and each tick reports the marked cells. So a
whole view plus the frames after it always equals the next whole view.
"""

from collections.abc import Mapping, Sequence
from typing import Self

from worlds.contract.cells import Cell, Cells, members
from worlds.contract.rng import Rng
from worlds.contract.world import Refused, Role, Seat, Standing, Updates, World
from worlds.dynablaster.board import CORNERS, FLOOR_CELLS, ONLY, fire_from, scatter_barriers
from worlds.dynablaster.forecast import Forecast
from worlds.dynablaster.outlook import Outlook
from worlds.dynablaster.settings import DynablasterSettings, Timing
from worlds.dynablaster.state import Action, Bomb, Death, DynablasterState, Flame, Player
from worlds.dynablaster.view import Frame, change_frame, whole_frame

_DEPARTED_KEPT, _DEATHS_KEPT = 100, 4
_NEVER = 1 << 63
_BOMB = Action.BOMB  # An enum's members are slow to look up.


class Dynablaster(World[DynablasterState, Action, Frame]):
    version = 1
    state_type = DynablasterState
    action_type = Action
    shows_bots_its_state = True

    def __init__(self, state: DynablasterState) -> None:
        super().__init__(state)
        self._timing = Timing.of(state.settings)
        self._changed: set[Cell] = set()
        self._outlook: Outlook | None = None  # Made when a bot asks for it.
        self._standings: list[Standing] | None = None  # None once a score or a seat changes.
        self._humans = self._seats_of(Role.PLAYER)
        # A tick skips the stages that have nothing to do.
        self._next_timer = self._next_fuse = 0  # No player's timer, and no bomb, is due sooner.
        self._holds_moves = True
        self._last_tick = self._timing.round or _NEVER
        self.deaths: tuple[Death, ...] = ()  # The latest, oldest first.

    @classmethod
    def create(cls, settings: DynablasterSettings, seed: int, expected_players: int = 0) -> Self:
        rng = Rng(seed)
        barriers = scatter_barriers(rng, settings.barrier_percent)
        return cls(DynablasterState(rng=rng, settings=settings, barriers=barriers))

    @property
    def ready(self) -> bool:
        return bool(self._humans)

    @property
    def is_full(self) -> bool:
        return len(self._humans) >= self.state.settings.max_humans

    def join(self, name: str, role: Role) -> tuple[Seat, Updates[Frame]]:
        state = self.state
        if self.is_full:
            solo = state.settings.max_humans == 1
            raise Refused("this is a solo game" if solo else "the game is full")
        if len(state.players) == len(CORNERS):
            self._unseat(self._seats_of(Role.BOT)[0])
        seat = self._seat(name, Role.PLAYER)
        self._fill_with_bots()
        if len(self._humans) == 1:
            self._changed.clear()  # The only human gets a whole view, which has all this.
        return seat, ()

    def leave(self, seat: Seat) -> Updates[Frame]:
        state = self.state
        player = self._unseat(seat)
        if player.role is Role.PLAYER:
            state.departed.append(Standing(seat, player.name, player.score))
            del state.departed[:-_DEPARTED_KEPT]
            if self._humans:
                self._fill_with_bots()
            else:
                state.over = True
        return ()

    def _fill_with_bots(self) -> None:
        wanted = min(len(CORNERS), len(self._humans) + self.state.settings.max_bots)
        while len(self.state.players) < wanted:
            self._seat("", Role.BOT)

    def _seat(self, name: str, role: Role) -> Seat:
        state = self.state
        taken = [player.home for player in state.players.values()]
        home = next(corner for corner in CORNERS if corner not in taken)
        state.last_id += 1
        seat = str(state.last_id)
        name = name or f"{role.value} {seat}"
        state.players[seat] = player = Player(name, role, home, home, state.settings.starting_bombs)
        self._humans, self._standings = self._seats_of(Role.PLAYER), None
        self._changed.add(home)
        self._revive(seat, player)
        self._next_timer = 0
        return seat

    def _unseat(self, seat: Seat) -> Player:
        player = self.state.players.pop(seat)
        self._humans, self._standings = self._seats_of(Role.PLAYER), None
        self._changed.add(player.cell)
        return player

    def _seats_of(self, role: Role) -> list[Seat]:
        return [seat for seat, player in self.state.players.items() if player.role is role]

    def step(self, actions: Sequence[tuple[Seat, Action]]) -> Updates[Frame]:
        state = self.state
        state.tick += 1
        if state.flames:
            self._put_out_spent_flames()
        self._move_and_plant(actions, self._make_held_moves() if self._holds_moves else ())
        if state.tick >= self._next_fuse:
            self._count_down_and_explode()
        if state.flames:
            self._burn()
        if state.tick >= self._next_timer:
            self._run_player_timers()
        if state.tick >= self._last_tick:
            state.over = True
        return self._report()

    def _put_out_spent_flames(self) -> None:
        flames = self.state.flames
        while flames and flames[0].out_at <= self.state.tick:
            self._changed.update(members(flames.pop(0).cells))

    def _make_held_moves(self) -> tuple[Seat, ...]:
        """Returns the seats that have moved."""
        moved = []
        for seat, player in self.state.players.items():
            if player.held_move is not None:
                self._move(player, player.held_move)
                player.held_move = None
                moved.append(seat)
        self._holds_moves = False
        return tuple(moved)

    def _move_and_plant(
        self, actions: Sequence[tuple[Seat, Action]], moved: tuple[Seat, ...]
    ) -> None:
        players = self.state.players
        planted: tuple[Seat, ...] = ()
        for seat, action in actions:
            player = players[seat]
            if not player.alive:
                continue
            if action is _BOMB:
                if seat not in planted and self._plant(seat, player):
                    planted += (seat,)
            elif seat in moved:
                player.held_move, self._holds_moves = action, True
            else:
                self._move(player, action)
                moved += (seat,)

    def _move(self, player: Player, move: Action) -> None:
        state, target = self.state, player.cell + move
        if target in FLOOR_CELLS and not (state.barriers & ONLY[target] or target in state.bombs):
            self._changed.add(player.cell)
            self._changed.add(target)
            player.cell = target

    def _plant(self, seat: Seat, player: Player) -> bool:
        state, cell = self.state, player.cell
        if not player.bombs or cell in state.bombs or (state.flames and self._flames_on(cell)):
            return False
        player.bombs -= 1
        state.bombs[cell] = bomb = Bomb(seat, state.tick + self._timing.fuse)
        self._next_fuse = min(self._next_fuse, bomb.dead_at)
        self._changed.add(cell)
        if self._outlook and not self._outlook.add_bomb(cell):
            self._outlook = None
        return True

    def _count_down_and_explode(self) -> None:
        state, tick, detonation = self.state, self.state.tick, self._timing.detonation
        barriers = state.barriers  # Bombs that go off together meet the same barriers.
        self._next_fuse = _NEVER
        for cell, bomb in list(state.bombs.items()):
            if bomb.live and bomb.dead_at <= tick:
                self._detonate(cell, bomb)
            due = bomb.dead_at if bomb.live else bomb.dead_at + detonation
            if due <= tick:
                self._explode(cell, barriers)
            elif due < self._next_fuse:
                self._next_fuse = due

    def _detonate(self, cell: Cell, bomb: Bomb) -> None:
        bomb.live, bomb.dead_at = False, self.state.tick
        self._next_fuse = min(self._next_fuse, bomb.dead_at + self._timing.detonation)
        self._changed.add(cell)
        owner = self.state.players.get(bomb.owner)
        if owner is not None and bomb.on_loan:
            owner.bombs += 1
            self._changed.add(owner.cell)

    def _explode(self, cell: Cell, barriers: Cells) -> None:
        state = self.state
        owner = state.bombs.pop(cell).owner
        fire = fire_from(cell, state.settings.fire_cells, barriers)
        state.flames.append(Flame(owner, fire, state.tick + self._timing.fire))
        self._award(owner, (fire & state.barriers).bit_count() * state.settings.barrier_points)
        state.barriers &= ~fire
        self._changed.update(members(fire))
        if self._outlook:
            self._outlook.remove_bomb(cell)
        for other_cell, other in state.bombs.items():
            if other.live and fire & ONLY[other_cell]:
                self._detonate(other_cell, other)

    def _burn(self) -> None:
        state = self.state
        fire = 0
        for flame in state.flames:
            fire |= flame.cells
        for seat, player in state.players.items():
            if player.alive and fire & ONLY[player.cell]:
                self._kill(seat, player)

    def _kill(self, seat: Seat, victim: Player) -> None:
        victim.alive, victim.held_move = False, None
        victim.timer = self.state.tick + self._timing.respawn
        self._next_timer = min(self._next_timer, victim.timer)
        self._changed.add(victim.cell)
        killers = [flame.owner for flame in self._flames_on(victim.cell) if flame.owner != seat]
        if killers:
            self._award(killers[0], self.state.settings.kill_points)
        killer = self._standing_of(killers[0] if killers else seat)
        death = Death(self.state.tick, Standing(seat, victim.name, victim.score), killer)
        self.deaths = (*self.deaths, death)[-_DEATHS_KEPT:]

    def _standing_of(self, seat: Seat) -> Standing | None:
        player = self.state.players.get(seat)
        return None if player is None else Standing(seat, player.name, player.score)

    def _flames_on(self, cell: Cell) -> list[Flame]:
        return [flame for flame in self.state.flames if flame.cells & ONLY[cell]]

    def _award(self, seat: Seat, points: int) -> None:
        if points and (player := self.state.players.get(seat)):
            player.score += points
            self._standings = None
            self._changed.add(player.cell)

    def _run_player_timers(self) -> None:
        tick = self.state.tick
        for seat, player in self.state.players.items():
            if player.timer > tick:
                continue
            if not player.alive:
                self._revive(seat, player)
            elif self._timing.extra_bomb:
                player.bombs += 1
                player.timer = tick + self._timing.extra_bomb
                self._changed.add(player.cell)
        self._next_timer = min([one.timer for one in self.state.players.values()], default=0)

    def _revive(self, seat: Seat, player: Player) -> None:
        """In a corner that no fire threatens. While there is none, the player stays dead."""
        state = self.state
        doomed = Forecast.of(state, self._timing).doomed(state.tick)
        safe = [corner for corner in (player.home, *CORNERS) if not doomed & ONLY[corner]]
        if not safe:
            return
        occupied = [other.cell for other in state.players.values() if other.alive]
        corner = min(safe, key=occupied.__contains__)
        self._changed.update((player.cell, corner))
        player.cell, player.alive, player.bombs = corner, True, state.settings.starting_bombs
        player.timer = state.tick + self._timing.extra_bomb
        for bomb in state.bombs.values():
            if bomb.owner == seat:
                bomb.on_loan = False

    def _report(self) -> Updates[Frame]:
        if not self._changed:
            return ()
        frame = change_frame(self.state, self._changed)
        self._changed.clear()
        return [(seat, frame) for seat in self._humans]

    def view(self, seat: Seat | None) -> Frame:
        return whole_frame(self.state)

    def observe(self, seat: Seat) -> Outlook:
        if self._outlook is None:
            self._outlook = Outlook(self.state, self._timing)
        return self._outlook

    def seats(self) -> Mapping[Seat, Role]:
        return {seat: player.role for seat, player in self.state.players.items()}

    def standings(self) -> list[Standing]:
        """Those seated; once the game is over, the humans who left as well."""
        state = self.state
        if (seated := self._standings) is None:
            seated = [Standing(seat, one.name, one.score) for seat, one in state.players.items()]
            self._standings = seated
        if not state.over:
            return seated  # Seats are numbered in the order of their joining.
        return sorted(seated + state.departed, key=lambda one: int(one.id))
