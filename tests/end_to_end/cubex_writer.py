"""Writes made-up profiles of any shape, sharing no code with Partitur."""

import io
import struct
import tarfile
from array import array
from xml.sax.saxutils import escape

UNITS = {"DOUBLE": "sec", "MINDOUBLE": "sec", "MAXDOUBLE": "sec", "UINT64": "occ"}
TYPES = {"visits": "UINT64", "min_time": "MINDOUBLE", "max_time": "MAXDOUBLE"}


def program_xml(paths):
    ids = {name: index for index, name in enumerate(dict.fromkeys(name for _, name in paths))}
    for name, index in ids.items():
        paradigm, role = ("mpi", "function") if name.startswith("MPI_") else \
            ("openmp", "artificial") if name == "TASKS" else ("compiler", "function")
        yield (f'<region id="{index}" mod="app.c" begin="{index + 1}" end="-1"><name>{escape(name)}</name>'
               f"<paradigm>{paradigm}</paradigm><role>{role}</role></region>")
    last = -1
    for index, (depth, name) in enumerate(paths):
        yield "</cnode>" * (last + 1 - depth) + f'<cnode id="{index}" calleeId="{ids[name]}">'
        last = depth
    yield "</cnode>" * (last + 1)


def system_xml(ranks, threads, grid):
    yield '<systemtreenode Id="0"><name>machine</name><class>machine</class>'
    for rank in range(ranks):
        yield f'<locationgroup Id="{rank}"><name>MPI Rank {rank}</name><rank>{rank}</rank><type>process</type>'
        for thread in range(threads):
            yield (f'<location Id="{rank * threads + thread}"><name>Thread {thread}</name><rank>{thread}</rank>'
                   "<type>thread</type></location>")
        yield "</locationgroup>"
    yield "</systemtreenode>"
    if grid:
        yield '<topologies><cart name="Mesh" ndims="2">'
        yield from (f'<dim size="{size}" periodic="false"/>' for size in grid)
        yield from (f'<coord locId="{i}">{i // grid[1]} {i % grid[1]}</coord>' for i in range(ranks * threads))
        yield "</cart></topologies>"


def write_cubex(path, paths, metrics, ranks=1, threads=1, grid=None, attributes=None):
    """`paths` are a depth and a name each, depth first. `metrics` map names to a row of own values for each path."""
    members = {}
    xml = ['<?xml version="1.0" encoding="UTF-8"?><cube version="4.4">',
           *(f'<attr key="{key}" value="{value}"/>' for key, value in (attributes or {}).items()), "<metrics>"]
    for index, (name, rows) in enumerate(metrics.items()):
        kind = TYPES.get(name, "DOUBLE")
        xml.append(f'<metric id="{index}" type="EXCLUSIVE"><disp_name>{name}</disp_name><uniq_name>{name}</uniq_name>'
                   f"<dtype>{kind}</dtype><uom>{UNITS[kind]}</uom><descr></descr></metric>")
        members[f"{index}.index"] = b"CUBEX.INDEX" + struct.pack("<IHBI", 1, 0, 1, len(paths)) \
            + array("I", range(len(paths))).tobytes()
        code = "Q" if kind == "UINT64" else "d"
        members[f"{index}.data"] = b"".join([b"CUBEX.DATA", *(array(code, row) for row in rows)])
    xml += ["</metrics><program>", *program_xml(paths), "</program><system>", *system_xml(ranks, threads, grid),
            "</system></cube>"]
    members["anchor.xml"] = "".join(xml).encode()
    with tarfile.open(path, "w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path
