"""The Kokkos Tools library, driven as Kokkos drives it."""

from harness import BUILD, run
from measuring import TRACING, build, measure, name_filter, visits
from trace_reader import Trace

TOOL = {"KOKKOS_TOOLS_LIBS": BUILD / "lib" / "libscorep_adapter_kokkos_event.so"}


def test_kokkos():
    build("gcc", "kokkos_driver.c")
    profile = measure(**TOOL, **TRACING, SCOREP_KOKKOS_ENABLE="default")
    assert visits(profile) == Trace("experiment").visits() == {
        "main": 1, "main/kokkos_allocate": 2, "main/kokkos_deallocate": 1, "main/solve": 1, "main/solve/axpy": 3,
        "main/solve/axpy/functor": 3, "main/solve/solver::Dot": 1, "main/solve/solver::Dot/functor": 1,
        "main/output": 1, "main/output/offsets": 1, "main/output/offsets/functor": 1}
    assert profile.regions["axpy"].findtext("paradigm") == "kokkos"
    assert profile.values("bytes_leaked") == {"main/kokkos_allocate": 80}
    assert profile.values("maximum_kokkos_memory_allocated") == {"main/kokkos_allocate": 880}
    run("scout experiment/traces.otf2")

    assert visits(measure(**TOOL, SCOREP_KOKKOS_ENABLE="regions", **name_filter("EXCLUDE functor offsets"))) == {
        "main": 1, "main/axpy": 3, "main/solver::Dot": 1}
    assert visits(measure(**TOOL)) == {"main": 1, "main/functor": 5}
