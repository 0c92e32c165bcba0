"""The cube_* commands: exact values on made-up profiles, and Cube's own texts where its tools are on PATH."""

import csv
import io
import json
import os
import random
import re
import shutil
import struct
import subprocess
import tarfile
from pathlib import Path

import pytest

from cubex_reader import Cubex
from cubex_writer import write_cubex
from harness import BUILD, SHARED, needs_shared, run

PATHS = [(0, "main"), (1, "solve"), (2, "solve"), (3, "MPI_Wait"), (1, "io")]
METRICS = {"time": [[1, 2], [4, 8], [16, 32], [0.5, 0], [0, 0.25]], "visits": [[1, 1], [2, 2], [3, 4], [7, 0], [0, 9]],
           "min_time": [[9, 8], [7, 6], [5, 4], [0.5, 0], [0, 0.25]]}
PUBLIC = sorted((SHARED / "public/cubex").glob("*/*.cubex"))


def lines(command):
    return [line.rstrip() for line in run(command).stdout.splitlines()]


def write_archive(path, members):
    with tarfile.open(path, "w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def write_typed(dtype, layout, values, order="<", kind="EXCLUSIVE"):
    """t.cubex has the metric m for main and its callee f, on two ranks."""
    write_cubex("t.cubex", [(0, "main"), (1, "f")], {"m": [[1, 1], [1, 1]]}, ranks=2)
    anchor = re.sub(rb"<dtype>\w*", b"<dtype>" + dtype.encode(), Cubex("t.cubex").members["anchor.xml"])
    write_archive("t.cubex", {
        "anchor.xml": anchor.replace(b"EXCLUSIVE", kind.encode()),
        "0.index": b"CUBEX.INDEX" + struct.pack(order + "IHBIII", 1, 0, 1, 2, 0, 1),
        "0.data": b"CUBEX.DATA" + b"".join(struct.pack(order + layout, *value) for value in values)})


@pytest.fixture(autouse=True)
def profiles(in_empty_folder):
    write_cubex("a.cubex", PATHS, METRICS, ranks=2)
    write_cubex("b.cubex", [(0, "main"), (1, "new"), (1, "solve")],
                {"visits": [[1, 1, 1], [5, 0, 0], [3, 2, 1]], "bytes": [[0, 0, 0], [0, 0, 6], [0, 0, 0]]}, ranks=3)


def test_stat():
    assert lines("cube_stat -m time,visits a") == [
        "Routine,time,visits", "INCL(main),63.75,29", "EXCL(main),3.00000,2", "solve,60.5000,18", "io,0.250000,9", ""]
    assert lines("cube_stat -% -r io a.cubex")[1] == \
        "time,LEAF(io),2,0.25,0.125000,0.0312500,0.00000,,0.125000,,0.250000"
    assert lines("cube_stat -t 2 a.cubex")[1:] == ['"solve",11,60.0000,60.5000', '"main",2,3.00000,63.7500']
    assert lines("cube_stat -p a.cubex")[2] == "  EXCL(main)     3.000000"


def test_stat_sums_extremes_as_cube_does():
    assert lines("cube_stat -m min_time a")[1:4] == ["INCL(main),39.75", "EXCL(main),17.0000", "solve,22.5000"]


@pytest.mark.parametrize("data, is_valid", [(b"ZCUBEX.DATA" + bytes(8), True), (b"CUBEX.DATA" + bytes(8), False)])
def test_an_index_without_a_count_stands_for_no_values(data, is_valid):
    members = Cubex("b.cubex").members
    members.update({"1.index": members["1.index"][:18], "1.data": data})
    write_archive("c.cubex", members)
    result = run("cube_stat -m visits,bytes c", status=0 if is_valid else 1)
    assert "INCL(main),14,0.0" in result.stdout if is_valid else "damaged" in result.stderr


def test_calltree():
    assert lines("cube_calltree -m visits -c -a -t 32 a.cubex") == [
        "11              main             COM:/main",
        "4                 + solve        COM:/main/solve",
        "14                |   + solve    COM:/main/solve/solve"]
    assert lines("cube_calltree -m time -i -p -f a.cubex")[-1].split() == ["0.25", "(0.3922%)", "+", "io"]


@pytest.mark.parametrize("options, expected", [
    ("-m time,visits -c 3,1 -t 0", ["Cnode ID, Thread ID,visits,time", "3,0,7,0.5", "1,0,2,4"]),
    ("-m time -c level=1 -z incl", ["Cnode ID, Thread ID,time", "1,0,20.5", "1,1,40", "4,0,0", "4,1,0.25"]),
    ("-m all -c leafs -t aggr", ["Cnode ID,time,visits,min_time", "3,0.5,7,0", "4,0.25,9,0.25"]),
    ("-m min_time -c roots -z incl", ["Cnode ID, Thread ID,min_time", "0,0,0", "0,1,0"]),
    ("-m min_time -c 1 -z incl -t 0", ["Cnode ID, Thread ID,min_time", "1,0,0.5"]),
    ("-m min_time -c 0 -t aggr", ["Cnode ID,min_time", "0,8"]),
    ("-m time -c name=/^so|io/ -r -t aggr", ["Region ID,time,Subroutines", "1,60,0.5", "3,0.25,0."])])
def test_dump(options, expected):
    assert lines(f"cube_dump -s csv2 {options} a.cubex") == expected


TUPLES = [(1, 2, 2, 2, 4), (2, 1, 3, 4, 10), (1, 5, 5, 5, 25), (0, 9, 0, 0, 0)]
PAIRS = [(1, 2), (3, 4), (5, 6), (6, 8)]
HISTOGRAMS = [(0, 4, 1, 1), (0, 4, 2, 2), (1, 3, 4, 0), (0, 8, 0, 8)]
FUNCTIONS = [(1, 0, 2, 1, 1, 0), (1, 0, 3, 1, 2, 1), (1, 0, 4, 1, 2, 1), (1, 0, 5, 0, 1, 2)]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype, layout, values, total, number", [
    ("TAU_ATOMIC", "I4d", TUPLES, "(3,1,5):3,1.63299", "9"),
    ("RATE", "2d", PAIRS, "0.777777777778[(14)/(18)]", "2.83333"),
    ("COMPLEX", "2d", PAIRS, "(14) +i(18)", "25.0463"),
    ("NDOUBLES(2)", "2d", PAIRS, "(14, 18)", "35"),
    ("HISTOGRAM(2)", "4d", HISTOGRAMS, "0:(6, 10):8", "18"),
    ("SCALE_FUNC", "IIdiIi820x", FUNCTIONS, "7*x**(1.0/2.0)*log(x) + 5*log(x)**(2.0)", "2004.01"),
    ("UINT16", "H", [[65535], [1], [2], [3]], "5", "65541")])
def test_value_types(order, dtype, layout, values, total, number):
    write_typed(dtype, layout, values, order)
    run("cube_merge t")
    for name in "t", "merge":
        assert lines(f"cube_dump -m m -c 0 -t aggr -z incl -s csv2 {name}")[1] == f"0,{total}"
        assert lines(f"cube_stat -m m {name}")[1] == f"INCL(main),{number}"


def test_a_counter_that_ran_backwards():
    write_typed("UINT64", "Q", [[5], [9], [7], [4]], kind="INCLUSIVE")
    assert lines("cube_dump -m m -c 0 -s csv2 t")[1:] == ["0,0,0", "0,1,5"]
    assert lines("cube_stat -m m t")[1] == "INCL(main),16"
    run("cube_mean t t")
    assert lines("cube_dump -m m -c 0 -z incl -s csv2 mean")[1:] == ["0,0,6", "0,1,8"]


def test_structure():
    text = lines("cube_dump -w a")
    assert [line.split("  [ ( id=")[0] for line in text if "[ ( id=" in line] == [
        "main", "  |-solve", "  |  |-solve", "  |    |-MPI_Wait", "  |-io"]
    assert [line for line in text if "rank=" in line][1:3] == [
        "  |  |-Thread 0 (id=0, type=thread, rank=0)", "  |-MPI Rank 1 (id=1, type=process, rank=1 )"]


@pytest.mark.parametrize("seed", range(3))
def test_values_with_callees_are_the_sums_of_subtrees(seed):
    chance = random.Random(seed)
    depths = [0]
    for _ in range(400):
        depths.append(max(1, depths[-1] + chance.choice([1, 1, 1, 0, -2])))
    rows = [[chance.randrange(100), chance.randrange(100)] for _ in depths]
    write_cubex("r.cubex", [(depth, f"f{chance.randrange(3)}") for depth in depths], {"visits": rows}, ranks=2)
    run("cube_merge -o twice r r")
    ends = [next((j for j in range(i + 1, 401) if depths[j] <= depths[i]), 401) for i in range(401)]
    for name in "r", "twice":
        assert lines(f"cube_dump -m visits -z incl -s csv2 {name}")[1:] == [
            f"{i},{place},{sum(row[place] for row in rows[i:end])}" for i, end in enumerate(ends) for place in (0, 1)]


def test_deep_tree():
    write_cubex("deep.cubex", [(depth, "f") for depth in range(100_000)], {"visits": [[1]] * 100_000})
    assert "recursive calls" in run("cube_cut -r f deep", status=1).stderr
    run("cube_diff deep a")
    assert lines("cube_dump -m visits -z incl -t 0 -s csv2 diff")[1:100_001] == [
        f"{i},0,{100_000 - i}" for i in range(100_000)]


def test_the_tree_of_tasks_is_a_callee_like_any_other():
    write_cubex("t.cubex", [(0, "main"), (1, "job"), (1, "TASKS"), (2, "job")], {"time": [[1], [2], [0], [2]]})
    assert lines("cube_stat t")[1] == "INCL(main),5"
    run("cube_cut -p TASKS t")
    assert Cubex("cut.cubex").values("time") == {"": 3, "job": 2}


def test_diff_matches_paths_by_name_and_locations_by_rank():
    run("cube_diff a b")
    result = Cubex("diff.cubex")
    assert result.values("visits", rank=0) == {"solve": -1, "solve/solve": 3, "solve/solve/MPI_Wait": 7, "new": -5}
    assert result.values("visits", rank=2) == {"": -1, "solve": -1}
    assert result.values("bytes") == {"new": -6}


def test_mean_rounds_each_count_down():
    run("cube_mean -C -o m.cubex a b")
    assert Cubex("m.cubex").values("visits", rank=1) == {"solve": 2, "solve/solve": 2, "io": 4}


def test_merge_takes_the_last_value():
    run("cube_merge a b")
    result = Cubex("merge.cubex")
    assert result.values("visits") == {"": 3, "solve": 6, "solve/solve": 7, "solve/solve/MPI_Wait": 7, "io": 9,
                                       "new": 5}
    assert (result.values("time"), result.values("bytes")) == (Cubex("a.cubex").values("time"), {"new": 6})


@needs_shared
def test_merge_counts_a_folded_callee_once():
    shutil.copy(SHARED / "public/cubex/pycubexr-kripke/profile.cubex", "whole.cubex")
    run("cube_cut -p LTimes whole")
    run("cube_merge whole cut")
    assert lines("cube_calltree -m time merge") == lines("cube_calltree -m time whole")


@pytest.mark.parametrize("command", ["cube_dump -m time", "partitur export -f csv", "partitur diff b.cubex",
                                     "partitur model"])
def test_no_output_replaces_a_profile(command):
    before = Path("a.cubex").read_bytes()
    Path("link").symlink_to("a.cubex")
    Path("renamed").write_bytes(before)
    for name in "a.cubex", "link", "renamed":
        assert "part of a measurement" in run(f"{command} -o {name} {name}", status=1).stderr
        assert Path(name).read_bytes() == before


def test_cut():
    run("cube_cut -r solve -p MPI_Wait a")
    assert lines("cube_dump -m time -t aggr -s csv2 cut")[1:] == ["0,12", "1,0", "2,48.5"]
    run("cube_cut -p solve a")
    result = Cubex("cut.cubex")
    assert result.values("visits") == {"": 20, "io": 9}
    assert lines("cube_dump -m min_time -c 0 -s csv2 cut")[1:] == ["0,0,0.5", "0,1,0"]


def test_names_stay_text():
    write_cubex("n.cubex", [(0, "main"), (1, "=cmd()"), (1, '"x",y')], {"time": [[3], [2], [1]], "visits": [[1]] * 3})
    for options in "", "-t inf":
        assert [row[0] for row in csv.reader(lines(f"cube_stat {options} n")) if row][-2:] == ["'=cmd()", '"x",y']


@pytest.mark.parametrize("command, cause", [
    ("cube_dump -y -m time a", "-y is not supported"), ("cube_dump -s R -m time a", "-s R is not supported"),
    ("cube_dump -m metric::time()*2 a", "CubePL"), ("cube_dump -m time -c 3-x a", "'3-x'"),
    ("cube_dump -m time -o b.cubex a", "b.cubex is part of a measurement"), ("cube_stat -m nope a", "'nope'"),
    ("cube_stat a -t", "-t lacks its value"), ("cube_calltree -t 5 a", "needs a metric"),
    ("cube_cut -r nope a", "nope"), ("cube_diff a", "two profiles"), ("cube_mean a absent", "absent")])
def test_refusals(command, cause):
    result = run(command, status=1)
    assert cause in result.stderr and not result.stdout
    assert sorted(os.listdir()) == ["a.cubex", "b.cubex"]


def real_tools():
    for folder in os.get_exec_path():
        found = shutil.which("cube_dump", path=folder)
        if found and Path(found).resolve().name != "partitur":
            return Path(folder)
    pytest.skip("Cube's tools are not on PATH")


def words(tools, command):
    tool, *arguments = command.split()
    result = subprocess.run([tools / tool, *arguments], capture_output=True, encoding="latin1")
    # On the example of value types, Cube's tools crash when they have printed everything.
    assert result.returncode == 0 or tools != BUILD / "bin", result.stderr
    found = re.split(r"[\s,()%]+", result.stdout.replace('"', ""))
    return [float(word) if re.fullmatch(r"-?\d[\d.]*(e[-+]\d+)?", word) else word for word in found]


@needs_shared
@pytest.mark.parametrize("profile", PUBLIC, ids=lambda path: path.parent.name)
def test_cube_gives_the_same(profile):
    theirs, ours = real_tools(), BUILD / "bin"
    metrics = list(json.loads(run(["partitur", "export", "-f", "json", profile]).stdout)["call_paths"][0]["exclusive"])
    metric = next((name for name in ("time", "DOUBLE") if name in metrics), metrics[0])
    commands = [f"cube_calltree -m {metric} -i -p -c -t 1", f"cube_dump -m {metric} -t aggr -z incl -c 0-200",
                f"cube_dump -m {metric} -x excl -s csv2 -c 0-40", f"cube_stat -m {metric}", f"cube_stat -% -m {metric}"]
    commands += [f"cube_dump -m all -s csv2 -c 0-20 {options}" for options in ("-t 0", "-t aggr -z incl")]
    for command in commands + ["cube_stat -t 3 -p"] * ("visits" in metrics):
        assert words(ours, f"{command} {profile}") == pytest.approx(words(theirs, f"{command} {profile}"), 2e-5, 1e-9)
    if "time" not in metrics:
        return
    callee = lines(["cube_calltree", profile])[1].split("+ ", 1)[1]
    run([theirs / "cube_cut", "-p", callee, profile])
    command = f"cube_stat -m {','.join(name for name in metrics if name.endswith('time'))} cut.cubex"
    assert words(ours, command) == pytest.approx(words(theirs, command), 2e-5, 1e-9)
    results = []
    for tools in ours, theirs:
        run([tools / "cube_cut", "-p", callee, profile])
        run([tools / "cube_diff", "-c", profile, "cut.cubex"])
        run([tools / "cube_mean", "-c", profile, "cut.cubex"])
        run([tools / "cube_merge", "-c", "mean.cubex", profile])
        results.append([word for name in ("cut", "diff", "mean", "merge")
                        for word in words(theirs, f"cube_dump -m all -s csv2 -c 0-20 -t aggr {name}.cubex")])
    assert results[0] == pytest.approx(results[1], 2e-5, 1e-7)
