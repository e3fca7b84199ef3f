"""A race. Each roll of a die takes a player on, and the first to reach the goal ends it."""

from worlds.contract.rng import Rng
from worlds.contract.settings import Settings
from worlds.contract.world import Refused, Role, Standing, State, World


class RaceSettings(Settings, frozen=True):
    goal_steps: int = 20


class RaceState(State, kw_only=True):
    settings: RaceSettings
    places: dict[str, int] = {}


class Race(World):
    version = 1
    state_type = RaceState

    @classmethod
    def create(cls, settings, seed, expected_players=0):
        return cls(RaceState(rng=Rng(seed), settings=settings))

    @property
    def ready(self):
        return bool(self.state.places)

    def join(self, name, role):
        seat = next((seat for seat in "AB" if seat not in self.state.places), None)
        if seat is None:
            raise Refused("the race is full")
        self.state.places[seat] = 0
        return seat, ()

    def leave(self, seat):
        del self.state.places[seat]
        return () if self.state.places else self.end()

    def step(self, actions):
        state = self.state
        state.tick += 1
        for seat, _ in actions:
            state.places[seat] += 1 + state.rng.below(6)
        state.over = max(state.places.values()) >= state.settings.goal_steps
        return [(seat, self.view(seat)) for seat in state.places]

    def view(self, seat):
        return dict(self.state.places)

    def seats(self):
        return dict.fromkeys(self.state.places, Role.PLAYER)

    def standings(self):
        return [Standing(seat, seat, place) for seat, place in self.state.places.items()]
