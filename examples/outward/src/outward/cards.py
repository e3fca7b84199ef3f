"""The deck, and which cards fit on the table."""

from collections.abc import Collection
from typing import Annotated, Literal

from msgspec import Meta, Struct

Colour = Literal["blue", "green", "red", "yellow"]
COLOURS: tuple[Colour, ...] = ("blue", "green", "red", "yellow")
MIDDLE, HIGHEST = 5, 9


class Card(Struct, frozen=True, order=True):
    colour: Colour
    number: Annotated[int, Meta(ge=1, le=HIGHEST)]

    def __str__(self) -> str:
        return f"{self.colour} {self.number}"


DECK = tuple(Card(colour, number) for colour in COLOURS for number in range(1, HIGHEST + 1))


def fits(card: Card, table: Collection[Card]) -> bool:
    inward = card.number + (1 if card.number < MIDDLE else -1)
    return card.number == MIDDLE or Card(card.colour, inward) in table


def behind(card: Card) -> list[Card]:
    """The cards that cannot be laid until this one has been."""
    lower = range(1, card.number) if card.number <= MIDDLE else ()
    higher = range(card.number + 1, HIGHEST + 1) if card.number >= MIDDLE else ()
    return [Card(card.colour, number) for number in (*lower, *higher)]
