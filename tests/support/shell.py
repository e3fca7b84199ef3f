import os
import subprocess

from tests.support.programs import need


def paste(command, bot, cwd=None):
    """Runs a copied request in a shell, aimed at an `HttpBot`. It returns what that bot got."""
    need("curl")
    before = len(bot.requests)
    env = {"PATH": os.environ["PATH"], "BOT_URL": bot.url}
    subprocess.run(["sh", "-c", command], env=env, cwd=cwd, check=True, capture_output=True)
    (request,) = bot.requests[before:]
    return request
