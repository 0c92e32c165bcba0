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
from itertools import cycle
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
SYMBOLS = [b"_ZN2ns4GridIiLm3EEclERKSt6vectorIdSaIdEE.isra.0", b"__grid.inner_MOD_solve@V1", b"main._omp_fn.0",
           b"_Z4workPZ4workvE14_Z4workv.Frame.actor"]
SOURCE = b"""#include "main.h" // remark\r
#pragma omp for
auto text = R"x(")x" + 1'000;
#pragma pomp inst begin(work)
!$OMP DO
!POMP$ INST END(work)
      include 'main.f'
#line 3 "out/pomp-file-1/main.h"
out/pomp-file-1: -Wl,-s,--as-needed 'two words' -x c++ -masm=intel -pipe"""
ENVIRONMENT = b"""SCOREP_TOTAL_MEMORY=1G
LD_PRELOAD=/lib/libpartitur.so:libother.so
OMP_NUM_THREADS=4
PBS_NODEFILE=hosts
SLURM_EXPORT_ENV=NONE
SCAN_MPI_LAUNCHER=launch"""
COMMAND_LINES = """scorep --user --thread=omp ccache gcc -O2 -g -I . -iquote . -c main.c -o main.o
scorep --mpp=mpi mpif90 -ffixed-form main.f main.f90 @flags -Wl,-s,-z,now -Xlinker -x -lm -static
scorep env A=b nvcc -ccbin g++ -dc -x cu main.c
scan mpirun.openmpi -np 4 --mca mca_base_env_list A -x LD_PRELOAD=a ./vi in : -n2 --wdir=x env OMP_NUM_THREADS=2 vi
run mpiexec.hydra -ppn 2 -genv LD_PRELOAD a -envnone numactl python3 -m scorep main.py
run srun -N 2 --ntasks-per-node=4 --export=A,B -- ./program
cube_stat -p -m time,visits -r main,solve -% profile
cube_stat -t 3 -m max_time profile
cube_dump -m all -c 0-2,leafs,level<2 -c name=/s.*e/ -t 0,1 -x excl -z incl -s csv2 -o out profile
cube_dump -w -r -m time,min_time -t aggr -s gnuplot profile
cube_calltree -m time -i -p -t 5 -c -a -f profile
cube_cut -r solve -p print -o out profile
cube_diff -C profile profile
cube_mean profile profile profile
cube_merge -c profile profile
scorep-score -r -c 2 -s visits -g bufferpercent=1,type=both profile.cubex
export --format csv -l -m time,visits profile.cubex
diff --threshold 5 --json --focus solve profile.cubex profile.cubex
model --at 64 --scaling weak 1=profile.cubex 2=profile.cubex 4=profile.cubex 8=profile.cubex 16=profile.cubex"""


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
    for dtype in b"RATE", b"COMPLEX", b"NDOUBLES(3)", b"HISTOGRAM(3)", b"SCALE_FUNC", b"MINDOUBLE":
        values = struct.pack(">II", 2, 0) + struct.pack(">211d", *range(211))
        yield [ANCHOR % dtype, index, b"CUBEX.DATA" + values]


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


def unwinding_entries(library: Path) -> Iterator[list[bytes]]:
    """Each frame description after its common entry, both without their lengths and ids."""
    section = library.with_suffix(".eh_frame")
    subprocess.run(["objcopy", "-O", "binary", "--only-section=.eh_frame", library, section], check=True)
    table, offset, entries = section.read_bytes() + bytes(8), 0, {}
    while (head := struct.unpack_from("II", table, offset))[0]:
        length, distance = head
        entries[offset] = table[offset + 8:offset + 4 + length]
        if distance:
            yield [entries[offset + 4 - distance], entries[offset]]
        offset += 4 + length


def binary(folder: Path) -> Iterator[list[bytes]]:
    source, output = Path(__file__).parent / "programs" / "library.c", folder / "library"
    small = "-shared -nostdlib -Wl,-z,noseparate-code,-z,norelro"
    for command in (f"gcc -g {small}", f"gcc -gdwarf-4 -fno-plt {small}", f"gcc -s -fcf-protection {small}",
                    f"clang -g {small}", "gcc -g1 -c -finstrument-functions", "clang -c -finstrument-functions"):
        subprocess.run([*command.split(), "-O2", "-fPIC", source, "-o", output], check=True)
        yield [output.read_bytes()]
        yield from ([symbol, *entries] for symbol, entries in zip(cycle(SYMBOLS), unwinding_entries(output)))


def commands(folder: Path) -> Iterator[list[bytes]]:
    for line in COMMAND_LINES.splitlines():
        yield ["\n".join(line.split()).encode(), SOURCE if line.startswith("scorep ") else ENVIRONMENT]


MAKERS = {"binary": binary, "commands": commands, "cubex": cubex, "otf2": otf2, "piece": piece, "text": text}


def write(target: str, measurements: Path, corpus: Path, longest: int) -> None:
    corpus.mkdir(parents=True, exist_ok=True)
    for number, parts in enumerate(MAKERS[target](measurements)):
        if len(seed := PART_SEPARATOR.join(parts)) <= longest:
            (corpus / f"seed-{number}").write_bytes(seed)
