"""The analysis and the report of a real MPI and OpenCL run, in which rank 1 has a slow kernel."""

import pytest

from analysing import Analysis
from harness import run
from measuring import TRACING
from test_findings import diagnose
from test_opencl import only_pocl, program, pytestmark  # noqa: F401


def test_a_slow_kernel_is_the_cause_of_other_ranks_waiting():
    run(["mpirun", "-n", "3", program("scorep mpicc -DUSE_MPI")], SCOREP_EXPERIMENT_DIRECTORY="experiment", **TRACING)
    result = Analysis("experiment")
    [(kernel, seconds)] = [item for item in result["time"].items() if item[0][0].endswith("KERNELS/slow")]
    assert kernel[1] == (1, 1) and "no launch identifier" not in result.output
    # Rank 1 may be first to the first step.
    assert result["critical_path"][kernel] == pytest.approx(seconds, rel=0.5)
    assert result["delay_n2n"][kernel] > seconds / 2
    # Compiling the kernels can take far longer than running them.
    causes = [one["cause"] for one in diagnose("experiment", "--focus", "MPI_Allreduce")["findings"] if one["cause"]]
    assert (["KERNELS", "slow"], [[1, 1]]) in [(cause["call_path"], cause["ranks"]) for cause in causes]
