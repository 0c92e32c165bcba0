"""Many real ranks on one machine, and very many simulated ones."""

from pathlib import Path

from analysing import Analysis
from harness import BUILD, run
from staggered import build_for, check_profile, check_waits, on_each_tool
from trace_reader import Trace

RANKS = 128


@on_each_tool
def test_real_ranks(tool):
    build_for(tool, "openmpi")
    output = run(f"{tool} -e experiment mpirun.openmpi -np {RANKS} ./app", timeout=600).stdout
    check_profile(RANKS)
    check_waits(output, RANKS)
    groups = [group.get("members") for group in Trace("experiment").definitions["GROUP"].values()]
    assert [*range(0, RANKS, 2), *range(RANKS - 1, 0, -2)] in groups
    assert len(list(Path("experiment/traces").iterdir())) == 2 * RANKS
    assert not Path("experiment/pieces").exists()
    alone = Analysis("experiment").cube.members
    assert Analysis("experiment", launcher="mpirun.openmpi -np 5").cube.members == alone


def test_simulated_ranks():
    print(run([BUILD / "tests/unit/test_scale", 100000, 40], timeout=1200).stdout)
