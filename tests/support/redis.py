"""A real redis-server on loopback, set up as the docs ask."""

import socket
import subprocess

from tests.support.ports import free_port
from tests.support.programs import need
from tests.support.waiting import eventually


class RedisServer:
    def __init__(self, folder, *options, config=()):
        need("redis-server")
        self.port, self._folder, self._options = free_port(), folder, options
        self._config = config
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        flags = f"--bind 127.0.0.1 --port {self.port} --appendonly yes --dir {self._folder}"
        command = ["redis-server", *self._config, *flags.split(), "--save", "", *self._options]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        eventually(self._answers)

    def _answers(self):
        try:
            return self.say("PING").startswith(("+PONG", "-NOAUTH"))
        except OSError:
            return False

    def say(self, command):
        with socket.create_connection(("127.0.0.1", self.port), timeout=10) as sock:
            sock.sendall(command.encode() + b"\r\n")
            return sock.recv(1 << 20).decode()

    def kill(self):
        self.process.kill()
        self.process.wait()
