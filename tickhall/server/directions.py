"""Tells a newcomer where to connect for each game."""

from protocols.dynablaster.connection import PATH
from protocols.nuggets import connection as nuggets
from protocols.transport.addresses import Addresses


def directions(udp_port: int, cs50_port: int, addresses: Addresses) -> str:
    http = addresses.http
    return f"""\
Tickhall is serving at {http}

  Dynablaster  {addresses.websocket(PATH)}
               tickhall play dynablaster {http}
  Nuggets      udp {addresses.udp(udp_port)}, or {addresses.websocket(nuggets.PATH)}
               (for clients of the cs50 dialect: {addresses.udp(cs50_port)})
               tickhall play nuggets {addresses.udp_host} {udp_port} YOURNAME
  Arena        POST {http}/api/v1/games
               tickhall games create arena --url {http} --bot YOUR_BOT_URL --bot builtin
"""
