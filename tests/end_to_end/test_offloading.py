"""OpenACC and OpenMP's target constructs with GCC, which runs them on the host where there is no device."""

import re
from collections import Counter

from devices import SOURCES
from harness import BUILD, run
from measuring import TRACING, build, measure, visits
from plain_runs import build_plainly, calls_of, run_as_it_is
from trace_reader import Trace

SOURCE = SOURCES / "directives.c"


def target_constructs(profile):
    counts = Counter()
    for path, count in visits(profile).items():
        if match := re.search(r"omp (target[a-z ]*) @directives.c:\d+$", path):
            counts[match[1]] += count
    return counts


def test_openacc():
    build("--openacc gcc", SOURCE, "-fopenacc")
    profile = measure(**TRACING)
    assert visits(profile) == Trace("experiment").visits()
    assert calls_of(profile, "acc_compute") == {"main/step": 3}
    assert calls_of(profile, "acc_data_enter") == calls_of(profile, "acc_data_exit") == {"main": 1}
    assert profile.regions["acc_compute"].findtext("paradigm") == "openacc"
    run("scout experiment/traces.otf2")
    assert visits(measure(SCOREP_OPENACC_ENABLE="no")) == {"main": 1, "main/step": 3}
    assert visits(measure(ACC_PROFLIB=BUILD / "lib/libpartitur_openacc.so")) == visits(profile)


def test_openacc_in_a_plain_program():
    build_plainly("gcc -g -fopenacc", SOURCE)
    assert sum(calls_of(run_as_it_is("./app")[1], "acc_compute").values()) == 3


def test_openmp_target():
    build("gcc", SOURCE, "-fopenmp")
    assert target_constructs(measure(**TRACING)) == {"target": 3, "target data": 1, "target end data": 1,
                                                     "target enter data": 1, "target exit data": 1, "target update": 1}
    run("scout experiment/traces.otf2")
    assert target_constructs(measure(SCOREP_OPENMP_TARGET_ENABLE="kernel")) == {"target": 3}
