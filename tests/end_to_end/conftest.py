"""Every test runs in its own empty folder, with the built commands first on PATH and no settings inherited."""

import os
import signal

import pytest

from browser import Browser
from harness import BUILD

MPI_ON_A_SMALL_MACHINE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_osc": "pt2pt",
}

# A shell starts background jobs with SIGINT ignored, which the measured programs would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure():
    for name in list(os.environ):
        if name.startswith(("SCOREP_", "SCAN_", "OMP_")):
            del os.environ[name]
    os.environ.update(MPI_ON_A_SMALL_MACHINE, PATH=f"{BUILD / 'bin'}:{os.environ['PATH']}", LC_ALL="C")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def browser():
    chromium = Browser()
    yield chromium
    chromium.driver.quit()
