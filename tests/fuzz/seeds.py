"""The inputs that fuzzing starts from: real measurements, and the public files in ../shared where that is present."""

import gzip
import os
import re
import struct
import subprocess
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = Path(os.environ.get("PARTITUR_BUILD", ROOT / "build")) / "bin"
PUBLIC = ROOT.parent / "shared" / "public"
PART_SEPARATOR = b"\n=next=\n"
MPI_IN_A_CONTAINER = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_osc": "pt2pt",
                      "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}

FUNCTION = b"double ns::Grid<int, 3ul>::operator()(std::vector<double> const&, unsigned long (*)(int*)) const"
PATTERN = b"double ns::Grid<T, N>::operator()(const std::vector<double>&, size_t (*)(int*)) const [with T = int; N = 3]"
FILTER = b"""SCOREP_FILE_NAMES_BEGIN EXCLUDE */src/* INCLUDE *.[ch] SCOREP_FILE_NAMES_END # remark\r
SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE MANGLED _ZN2ns4GridC1Ev DEMANGLED *ns::Grid*(* %s
SCOREP_REGION_NAMES_END""" % PATTERN.replace(b" ", b"\\ ")
ANCHOR = b"""<cube><attr key="a" value="b"/><metrics><metric id="0" type="INCLUSIVE"><uniq_name>time</uniq_name>
<dtype>%s</dtype><metric id="1" type="POSTDERIVED" viztype="GHOST"><cubepl a=b>1<2</cubepl></metric></metric>
<metric id="2"><uniq_name>visits</uniq_name><dtype>UINT64</dtype></metric></metrics>
<region id="0"><name>main</name></region><cnode calleeId="0"><cnode calleeId="0"><parameter partype="numeric"/></cnode>
</cnode><machine><class>m</class><process><type>accelerator</type><thread Id="0"><rank>0</rank></thread></process>
</machine><cart name="c"><dim size="1"/><coord locId="0">0</coord></cart></cube>"""


def measure(folder: Path) -> None:
    """Leaves the experiments `finished` and `aborted` in the folder."""
    environment = {**os.environ, **MPI_IN_A_CONTAINER, "SCOREP_ENABLE_TRACING": "true", "OMP_WAIT_POLICY": "passive"}
    source = Path(__file__).parent / "programs" / "seed.c"
    subprocess.run([COMMANDS / "scorep", "--user", "mpicc.openmpi", "-fopenmp", source, "-o", "seed"], cwd=folder,
                   check=True)
    for name, arguments in ("finished", []), ("aborted", ["abort"]):
        subprocess.run(["mpirun.openmpi", "-np", "2", "./seed", *arguments], cwd=folder, check=not arguments,
                       capture_output=True, env={**environment, "SCOREP_EXPERIMENT_DIRECTORY": name})


def files(folder: Path, pattern: str) -> list[Path]:
    return [path for top in (folder, PUBLIC) for path in sorted(top.rglob(pattern)) if path.is_file()]


def small_cubex() -> Iterator[list[bytes]]:
    """What other writers can do and ours does not: compression, the other byte order, more types."""
    for order, dtype in zip("<><>", (b"DOUBLE", b"UINT32", b"TAU_ATOMIC", b"INT8")):
        anchor = ANCHOR % dtype
        index = b"CUBEX.INDEX" + struct.pack(order + "IHBIII", 1, 0, 1, 2, 0, 1)
        row = zlib.compress(bytes(8))
        packed = b"ZCUBEX.DATA" + struct.pack(order + "7Q", 2, 0, 0, len(row), 8, len(row), len(row)) + 2 * row
        yield [anchor, index, b"CUBEX.DATA" + bytes(72), b"", b"", index, b"CUBEX.DATA" + b"\1" * 16]
        yield [gzip.compress(anchor), index, packed]


def cubex(folder: Path) -> Iterator[list[bytes]]:
    for path in files(folder, "*.cubex"):
        yield [path.read_bytes()]
        # Some writers get the checksums of the archive wrong.
        with suppress(tarfile.ReadError, KeyError), tarfile.open(path) as archive:
            members = {member.name: stream.read() for member in archive if (stream := archive.extractfile(member))}
            values = [members.get(f"{metric}.{suffix}", b"") for metric in range(4) for suffix in ("index", "data")]
            yield [re.sub(rb">\s+<", b"><", members["anchor.xml"]), *values]
    yield from small_cubex()


def otf2(folder: Path) -> Iterator[list[bytes]]:
    for path in files(folder, "*.evt"):
        yield [part.read_bytes()[:4096] for part in (path, path.with_suffix(".def")) if part.exists()]


def piece(folder: Path) -> Iterator[list[bytes]]:
    pieces = [path.read_bytes() for path in files(folder, "*.piece")]
    yield from ([one] for one in pieces)
    yield pieces


def text(folder: Path) -> Iterator[list[bytes]]:
    settings = (folder / "finished" / "scorep.cfg").read_bytes().replace(b"'", b"").splitlines()
    filters = [path.read_bytes() for path in files(folder, "*filt*")]
    for contents in FILTER, PATTERN, b"solve 3, 10:12 # remark\nmain\n", *settings, *filters:
        yield [contents, FUNCTION, b"_ZN2ns4GridC2Ev", b"/home/src/grid.c"]


MAKERS = {"cubex": cubex, "otf2": otf2, "piece": piece, "text": text}


def write(target: str, measurements: Path, corpus: Path, longest: int) -> None:
    corpus.mkdir(parents=True, exist_ok=True)
    for number, parts in enumerate(MAKERS[target](measurements)):
        if len(seed := PART_SEPARATOR.join(parts)) <= longest:
            (corpus / f"seed-{number}").write_bytes(seed)
