"""The player classes that scenario.toml names."""

import tickhall


class Camper(tickhall.DynablasterPlayer):
    def choose(self):
        return "ACT_BOMB" if self.place == (2, 0) else super().choose()


class Runner(tickhall.NuggetsPlayer):
    def choose(self):
        key = super().choose()
        return key.upper() if self.random.random() < 0.2 else key
