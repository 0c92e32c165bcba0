"""Every command, given a cut or damaged file, either works or names the file and exits with status 1."""

import gzip
import io
import os
import random
import shutil
import tarfile
import zlib
from pathlib import Path

import pytest

from harness import ROOT, run
from measuring import TRACING, build

ROUNDS = int(os.environ.get("DAMAGE_ROUNDS", 12))
FILTER = "SCOREP_REGION_NAMES_BEGIN EXCLUDE void\\ f(int*,\\ T<a>) INCLUDE MANGLED m* SCOREP_REGION_NAMES_END\n"


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    build("--user mpicc.openmpi", ROOT / "tests/fuzz/programs/seed.c", "-fopenmp", output=folder / "seed")
    for name, arguments in ("finished", []), ("aborted", ["abort"]):
        run(["mpirun.openmpi", "-np", "2", folder / "seed", *arguments], status=len(arguments),
            SCOREP_EXPERIMENT_DIRECTORY=folder / name, OMP_WAIT_POLICY="passive", **TRACING)
    (folder / "finished/rules.filter").write_text(FILTER)
    return folder


def damaged_copies(original, name):
    """Makes `experiment` anew for each round, with that one file cut or a few of its bytes changed."""
    chance = random.Random(name)
    contents = (original / name).read_bytes()
    for _ in range(ROUNDS):
        shutil.rmtree("experiment", ignore_errors=True)
        shutil.copytree(original, "experiment")
        damaged = bytearray(contents)
        if chance.random() < 0.3:
            del damaged[chance.randrange(len(damaged)):]
        else:
            for place in chance.sample([place for place, byte in enumerate(contents) if byte], chance.randint(1, 3)):
                damaged[place] ^= chance.choice([1, 2, 4, 128, 255])
        Path("experiment", name).write_bytes(damaged)
        yield


@pytest.mark.parametrize("name, command", [
    ("profile.cubex", "scorep-score -r experiment/profile.cubex"),
    ("profile.cubex", "square experiment/profile.cubex"),
    ("rules.filter", "scorep-score -f experiment/rules.filter experiment/profile.cubex"),
    ("traces.otf2", "scout experiment"),
    ("traces.def", "scout experiment"),
    ("traces/1.def", "scout experiment"),
    ("traces/1.evt", "scout experiment"),
])
def test_damage_is_named_or_harmless(originals, name, command):
    reported = 0
    for _ in damaged_copies(originals / "finished", name):
        result = run(command, status=None, timeout=20)
        is_named = Path(name).name in result.stdout + result.stderr
        assert result.returncode == 0 or (result.returncode == 1 and (is_named or "traces." in result.stderr)), result
        reported += is_named
    assert reported


def test_any_damage_leaves_a_piece_out(originals):
    for _ in damaged_copies(originals / "aborted", "pieces/0.piece"):
        result = run("partitur recover experiment")
        assert "0.piece: " in result.stderr and "nothing of rank 0" in result.stdout
        assert Path("experiment/pieces/0.piece").exists()


def test_a_small_piece_cannot_ask_for_a_large_group():
    group_of_sixteen_million = b"\x08\x04\x00\x80\x80\x80\x08\x00\x01\x80\x80\x80\x08"
    piece = b"Partitur piece\0\x01" + group_of_sixteen_million + b"\0"
    Path("pieces").mkdir()
    Path("pieces/0.piece").write_bytes(piece + zlib.crc32(piece).to_bytes(4, "little"))
    assert "0.piece: the piece's groups and grids exceed the limit" in run("partitur recover .", status=1).stderr


def test_a_small_definition_cannot_ask_for_a_large_group(originals):
    shutil.copytree(originals / "finished", "experiment")
    definitions = Path("experiment/traces.def")
    group_of_four_billion = b"\x12\x08\0\0\0\x04\xfe\xff\xff\xff"
    definitions.write_bytes(definitions.read_bytes()[:-2] + group_of_four_billion + b"\x02\x01")
    assert "traces.def: a group has more members than its record can hold" in run("scout experiment", status=1).stderr


@pytest.mark.parametrize("anchor, cause", [
    (lambda: gzip.compress(b" " * (17 << 20)), "expands beyond the limit"),
    (lambda: b"<cube>" + b"<metric/>" * 10001, "more metrics than the limit"),
    (lambda: b'<cube><region id="0"/><cnode calleeId="0"><a><cnode calleeId="0"/>', "not its child"),
])
def test_hostile_anchors_are_refused(anchor, cause):
    member = tarfile.TarInfo("anchor.xml")
    member.size = len(contents := anchor())
    with tarfile.open("hostile.cubex", "w") as archive:
        archive.addfile(member, io.BytesIO(contents))
    message = run("scorep-score hostile.cubex", status=1).stderr
    assert "hostile.cubex" in message and cause in message
