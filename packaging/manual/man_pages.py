"""Writes a man page for each command from its --help, and a link to that page for each of its other names."""

import argparse
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

# help2man knows a further usage line by its "or:", and lists of two columns only.
REWORD_FOR_HELP2MAN = r"sed -E '1,/^$/s/^ +/  or: /; s/^  (\w+) {2,}(\S+) {2,}/  \1 (\2)  /'"

SECTIONS = r"""[NAME]
{names} \- {summary}
[SEE ALSO]
.ad l
.nh
{pages}
.PP
The manual is
.I share/doc/partitur/html/index.html
in the folder that
.B scorep\-config \-\-prefix
prints.
.B scorep\-info config\-vars
lists the environment variables.
"""


@dataclass
class Page:
    name: str
    subcommand: str
    summary: str
    other_names: list[str] = field(default_factory=list)


def help_of(program: Path, *words: str) -> str:
    """With nothing on PATH, a compiler wrapper finds no compiler to ask, and prints nothing."""
    return subprocess.run([program, *words, "--help"], capture_output=True, text=True, env={"PATH": ""}).stdout


def subcommand_pages(partitur: Path, names: list[str]) -> list[Page]:
    """A name belongs to the subcommand whose help it prints."""
    rows = re.findall(r"^  (\w+) .* {2}(\S.*)$", help_of(partitur), re.MULTILINE)
    pages = {help_of(partitur, word): Page(f"partitur-{word}", word, summary) for word, summary in rows}
    for name in names:
        pages[help_of(partitur.with_name(name)) or help_of(partitur, "wrapper")].other_names.append(name)
    return list(pages.values())


def write_page(page: Page, related: list[Page], arguments: argparse.Namespace) -> None:
    sections = SECTIONS.format(names=", ".join([page.name, *page.other_names]), summary=page.summary,
                               pages=",\n".join(f"\\fB{other.name}\\fR(1)" for other in related))
    options = ["--no-info", "--include=/dev/stdin", f"--version-string={arguments.version}",
               f"--source=Partitur {arguments.version}",
               f"--help-option={page.subcommand} --help | {REWORD_FOR_HELP2MAN}"]
    roff = subprocess.check_output([arguments.help2man, *options, "./partitur"], cwd=arguments.partitur.parent,
                                   input=sections, text=True)
    (arguments.output / f"{page.name}.1").write_text(re.sub(r"(?m)^\.TH \S+", f".TH {page.name.upper()}", roff))
    for name in page.other_names:
        (arguments.output / f"{name}.1").symlink_to(f"{page.name}.1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("help2man")
    parser.add_argument("version")
    parser.add_argument("partitur", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("names", nargs="+", help="the links to partitur")
    arguments = parser.parse_args()

    shutil.rmtree(arguments.output, ignore_errors=True)
    arguments.output.mkdir(parents=True)
    overview = Page("partitur", "", "measure parallel programs, and say where they wait and why")
    pages = subcommand_pages(arguments.partitur, arguments.names)
    for page in pages:
        write_page(page, [overview], arguments)
    write_page(overview, pages, arguments)


if __name__ == "__main__":
    main()
