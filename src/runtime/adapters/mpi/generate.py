"""Writes the MPI wrappers for one library, from functions.table and that library's prototypes."""

import argparse
import re
import subprocess
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

ACTIONS = {"declare", "first", "before", "announce", "instead", "always", "after", "finally", "collective", "fortran",
           "fortran_if_empty"}
HEADERS = """
#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
"""
ATTRIBUTE = re.compile(r'__attribute__\s*\(\((?:"[^"]*"|[^()]|\((?:"[^"]*"|[^()])*\))*\)\)')
PROTOTYPE = re.compile(r"(\w+)\s+P(MPIX?_\w+)\s*\(([^()]*)\)\s*;")
PARAMETER = re.compile(r"(.*?[\s*])\w+\s*((?:\[\d*\])*)")


@dataclass
class Row:
    patterns: list[str]
    groups: list[str]
    role: str
    parameter_names: list[str]
    actions: dict[str, str] = field(default_factory=dict)


@dataclass
class Function:
    name: str
    result_type: str
    parameters: list[str]
    row: Row

    @property
    def id(self) -> str:
        return f"FUNCTION_{self.name.removeprefix('MPI_')}"


def collective_forms(row: Row) -> list[Row]:
    operation = row.actions["collective"]
    (name,) = row.patterns
    return [
        replace(row, actions={
            "declare": "uint32_t comm_id = NO_ID;",
            "announce": "comm_id = record_collective_begin(&call, comm);",
            "after": f"record_collective_end(&call, comm_id, {operation});"}),
        replace(row, patterns=[f"I{name.lower()}"],
                actions={"after": f"record_collective_request(&call, comm, {operation}, false, last);"}),
        replace(row, patterns=[f"{name}_init"],
                actions={"after": f"record_collective_request(&call, comm, {operation}, true, last);"}),
    ]


def read_table(path: Path) -> list[Row]:
    rows: list[Row] = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        if line[0].isspace():
            action, _, code = line.strip().partition(":")
            if action not in ACTIONS:
                raise SystemExit(f"{path}:{number}: there is no action '{action}'")
            rows[-1].actions[action] = code.strip()
        else:
            patterns, (groups, role), *names = (part.split() for part in line.split(":"))
            rows.append(Row(patterns, groups.split(","), role, names[0] if names else []))
    return [form for row in rows for form in (collective_forms(row) if "collective" in row.actions else [row])]


def find_functions(preprocess: list[str], library: str, rows: list[Row]) -> list[Function]:
    """Those that the header declares and the library defines."""
    header = subprocess.run(preprocess, input=HEADERS, text=True, stdout=subprocess.PIPE, check=True).stdout
    symbols = subprocess.run(["nm", "-Dj", "--defined-only", library], text=True, stdout=subprocess.PIPE, check=True)
    defined = {symbol.partition("@")[0] for symbol in symbols.stdout.split()}
    functions = {}
    for result_type, name, text in PROTOTYPE.findall(ATTRIBUTE.sub("", header)):
        if f"P{name}" in defined:
            stem = name.partition("_")[2].removesuffix("_c")
            row = next(row for row in rows if any(fnmatchcase(stem, pattern) for pattern in row.patterns))
            parameters = [" ".join(part.split()) for part in text.split(",") if part.strip() != "void"]
            functions[name] = Function(name, result_type, parameters, row)
    return list(functions.values())


def name_parameters(function: Function) -> tuple[str, str]:
    """The parameter list with the table's names, and the arguments that pass them on."""
    fixed = [parameter for parameter in function.parameters if parameter != "..."]
    declarations, names = [], []
    for index, parameter in enumerate(fixed):
        name = (function.row.parameter_names[index:] or ["_"])[0]
        if name == "_":
            name = "last" if index == len(fixed) - 1 else f"argument_{index}"
        match = PARAMETER.fullmatch(parameter)
        declarations.append(f"{match[1]}{name}{match[2]}" if match else f"{parameter} {name}")
        names.append(name)
    return ", ".join(declarations + function.parameters[len(fixed):]) or "void", ", ".join(names)


def groups_of(function: Function) -> str:
    return " | ".join(f"MPI_CALLS_{group.upper()}" for group in function.row.groups)


def c_wrapper(function: Function) -> str:
    name, actions = function.name, function.row.actions
    parameters, arguments = name_parameters(function)

    def when(condition: str, action: str) -> str:
        return f"if ({condition}) {{ {actions[action]} }}" if actions.get(action) else ""

    body = [
        f"const enum function function = {function.id};",
        f"__typeof__(P{name}) *real __attribute__((unused)) = real_function(function);",
        actions.get("declare", ""),
        "struct call call;",
        f"bool is_recorded = call_begin(&call, function, {groups_of(function)}, OWN_SLOT());",
        "bool is_tracked = is_recorded || is_program_call(function, OWN_SLOT());"
        if actions.keys() & {"first", "always"} else "",
        when("is_tracked", "first"),
        when("is_recorded", "before"),
        "bool is_announced = is_recorded && likely(!errors_may_return);" if "announce" in actions else "",
        when("is_announced", "announce"),
        "if (is_recorded) call_pause(&call);",
        f"{function.result_type} result = {actions.get('instead', f'real({arguments})')};",
        "if (is_recorded) call_resume(&call);",
        when("is_tracked && result == MPI_SUCCESS", "always"),
        when("is_recorded && !is_announced && took_effect(result)", "announce"),
        when("is_recorded && took_effect(result)", "after"),
        when("is_recorded", "finally"),
        "if (is_recorded) call_end(&call);",
        "return result;",
    ]
    lines = "".join(f"    {line}\n" for line in body if line)
    return (f"EXPORTED {function.result_type} (P{name})({parameters})\n{{\n{lines}}}\n"
            f"EXPORTED extern __typeof__(P{name}) ({name}) __attribute__((alias(\"P{name}\")));\n")


def fortran_entries(function: Function) -> str:
    actions = function.row.actions
    if "fortran" in actions:
        macro, rest = "FORTRAN_ENTRY", f", true, {actions['fortran']}"
    elif "fortran_if_empty" in actions:
        macro, rest = "FORTRAN_ENTRY_IF_EMPTY", ""
    else:
        return ""
    return "".join(f"{macro}({function.name.lower()}{suffix}, {function.id}, {groups_of(function)}{rest})\n"
                   for suffix in ("_", "_f08_"))


def description(function: Function) -> str:
    has_entry = str("fortran" in function.row.actions).lower()
    return f'    {{"P{function.name}", ROLE_{function.row.role.upper()}, {has_entry}}},\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where function_ids.h and wrappers.c go")
    parser.add_argument("library", help="the MPI library")
    parser.add_argument("preprocess", nargs=argparse.REMAINDER, help="a command that preprocesses its input")
    options = parser.parse_args()
    functions = find_functions(options.preprocess, options.library,
                               read_table(Path(__file__).with_name("functions.table")))

    options.directory.mkdir(parents=True, exist_ok=True)
    ids = "".join(f"    {function.id},\n" for function in functions)
    descriptions = "".join(map(description, functions))
    (options.directory / "function_ids.h").write_text(
        f"#pragma once\n\nenum function {{\n{ids}    FUNCTION_COUNT\n}};\n")
    (options.directory / "wrappers.c").write_text(
        f'#include "runtime/adapters/mpi/wrapper_support.h"{HEADERS}\n'
        f"const struct function_description functions[FUNCTION_COUNT] = {{\n{descriptions}}};\n\n"
        + "\n".join(c_wrapper(function) + fortran_entries(function) for function in functions))


if __name__ == "__main__":
    main()
