"""Makes git repositories for the tests of `check` and `diff --against`."""

import subprocess

from support import flow

_SETTINGS = ("user.name=test", "user.email=test@example.com", "protocol.file.allow=always")


def git(*arguments, folder="."):
    """Runs git, and returns its output."""
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    process = subprocess.run(["git", *settings, *arguments], cwd=folder, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()


def commit_all(folder="."):
    """Commits everything in a folder, which is made a repository if it is none."""
    git("init", "-q", "-b", "main", folder=folder)
    git("add", "--all", folder=folder)
    git("commit", "-q", "--allow-empty", "-m", "change", folder=folder)


def dense_spec(units, top=""):
    """A spec with 5 × units parameters."""
    return flow(4, f"dense: {units}", top=top)
