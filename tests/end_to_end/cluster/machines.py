"""Machines made of namespaces. They reach only each other, and leave nothing behind."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest

from harness import run

NAMESPACES = "--net --uts --mount --time"

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="namespaces need root")


class Machine:
    """Has a name, a network, mounts and a monotonic clock of its own."""

    def __init__(self, name, folder, clock_offset=0):
        self.name, self.folder = name, folder
        script = f"hostname {name} && ip link set lo up && mount -t sysfs none /sys && mount -t tmpfs none /dev/shm"
        self.keeper = subprocess.Popen(
            ["unshare", *NAMESPACES.split(), f"--monotonic={clock_offset}", "--fork",
             "sh", "-c", f"{script} && echo $$ && read line"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.pid = int(self.keeper.stdout.readline())
        self.enter = f"nsenter --target {self.pid} {NAMESPACES}"

    def run(self, command, *arguments, **keywords):
        return run(f"{self.enter} --wdns={Path.cwd()} {command}", *arguments, **keywords)

    def replace_file(self, path, text):
        copy = self.folder / f"{self.name}-{Path(path).name}"
        copy.write_text(text)
        self.run(f"mount --bind {copy} {path}")

    def stop(self):
        """Ends all that runs on it."""
        own = os.readlink(f"/proc/{self.pid}/ns/uts")
        assert own != os.readlink("/proc/self/ns/uts")
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.readlink(process / "ns/uts") == own:
                    os.kill(int(process.name), signal.SIGKILL)
        self.keeper.communicate()
