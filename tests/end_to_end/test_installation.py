"""An installation that has been moved: its commands, manual, man pages, completion and module file."""

import os
import pty
import re
import shlex
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from harness import BUILD, ROOT, run

BASH_COMPLETION = "/usr/share/bash-completion/bash_completion"
SYSTEM_PATH = "/usr/bin:/bin"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installation")
    run(["cmake", "--install", BUILD, "--prefix", "/opt/first"], DESTDIR=folder)
    return (folder / "opt/first").rename(folder / "moved here")


@pytest.fixture(autouse=True)
def only_the_installation(prefix, monkeypatch):
    monkeypatch.setenv("PATH", f"{prefix}/bin:{SYSTEM_PATH}")


def test_main_job(prefix):
    run([ROOT / "tests/release/main-job"], XDG_CACHE_HOME=Path.cwd() / "cache")
    assert f"{prefix}/lib/libpartitur.so" in run("ldd instrumented").stdout
    assert [link.readlink() for link in Path("cache").glob("partitur*")] == [prefix / "lib"]


@pytest.mark.parametrize("cache, cause", [("also blank", "will not do"), ("absent/cache", "No such file")])
def test_nowhere_to_preload_from(cache, cause):
    assert cause in run("partitur run /bin/true", status=1, XDG_CACHE_HOME=Path.cwd() / cache).stderr


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.anchors, self.links = {""}, []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.anchors |= {value for name, value in attributes if name == "id"}
        self.links += [urlsplit(value) for name, value in attributes if name in ("href", "src")]


def test_html_manual_has_every_page_and_its_links_work(prefix):
    pages = {path: Page(path) for path in (prefix / "share/doc/partitur/html").glob("*.html")}
    assert {path.stem for path in pages} == {"index", "CHANGELOG", *(path.stem for path in ROOT.glob("docs/*.md"))}
    broken = []
    for path, page in pages.items():
        for link in (link for link in page.links if not link.scheme):
            target = (path.parent / unquote(link.path or path.name)).resolve()
            if not (link.fragment in pages[target].anchors if target in pages else target.exists()):
                broken.append(f"{path.name}: {link.geturl()}")
    assert not broken


def test_every_command_has_a_man_page(prefix):
    subcommands = re.findall(r"(?m)^  (\w+)", run("partitur --help").stdout)
    names = [*os.listdir(prefix / "bin"), *(f"partitur-{word}" for word in subcommands)]
    assert {path.stem for path in (prefix / "share/man/man1").iterdir() if path.exists()} == set(names)


@pytest.mark.parametrize("name, text", [
    ("partitur", "instrument (scorep)"), ("partitur-run", "--budget PERCENT"), ("skin", "--keep-inlining"),
    ("scout.mpi", "--single-pass"), ("scorep-g++", "SCOREP_WRAPPER_COMPILER_FLAGS")])
def test_man_finds_the_page_from_path(name, text):
    result = run(["man", "--warnings", name], MANWIDTH=200, MANPATH="")
    assert text in result.stdout and name in result.stdout and result.stderr == ""


def completed(setup, line):
    """What a line has become after one Tab in an interactive bash."""
    terminal, bash_side = pty.openpty()
    os.write(terminal, f"{setup}\n{line}\t\x01cat <<<'\x05' >line\nexit\n".encode())
    subprocess.run(["bash", "--norc", "-i"], stdin=bash_side, stdout=bash_side, stderr=bash_side, timeout=30,
                   env={**os.environ, "HISTFILE": "", "INPUTRC": "/dev/null"}, start_new_session=True)
    os.close(terminal)
    os.close(bash_side)
    return Path("line").read_text().rstrip("\n")


@pytest.mark.parametrize("has_framework", [False, True])
@pytest.mark.parametrize("line, added", [
    ("partitur rec", "over "), ("partitur run --b", "udget "), ("partitur diff --scaling w", "eak "),
    ("partitur diff --me", "tric "), ("scout.mpi --no-root", "cause "), ("scorep --mp", "p="),
    ("scorep --mpp=n", "one "), ("scorep --mpp=mpi --user gfortra", "n"), ("scorep-info config-s", "ummary "),
    ("square scorep_", "app/"), ("partitur run -e scorep_", "app/"), ("scan -e x -t mpirun.open", "mpi "),
    ("partitur run ./app --b", "")])
def test_completion(prefix, has_framework, line, added):
    os.mkdir("scorep_app")
    share = shlex.quote(f"{prefix}/share")
    setup = (f"XDG_DATA_DIRS={share}; . {BASH_COMPLETION}" if has_framework else
             f". {share}/bash-completion/completions/partitur")
    assert completed(setup, line) == line + added


def test_module_file(prefix):
    os.mkdir("modules")
    os.symlink(next(prefix.glob("share/modulefiles/partitur/*")), "modules/linked")
    for folder, name in (prefix / "share/modulefiles", "partitur"), (Path("modules").resolve(), "linked"):
        script = f""". /usr/share/modules/init/bash; module use {shlex.quote(str(folder))}; module load {name}
            ls "$SCOREP_DOC_DIR/html/index.html"; command -v scan; man -w scan; manpath -q
            scorep-info config-vars --values >values; module unload {name}; echo "$PATH ${{SCOREP_DOC_DIR-unset}}" """
        result = run(["bash", "-c", script], PATH=SYSTEM_PATH)
        assert result.stderr == ""
        manual, scan, man_page, man_path, after = result.stdout.splitlines()
        assert (manual, scan) == (f"{prefix}/share/doc/partitur/html/index.html", f"{prefix}/bin/scan")
        assert man_page.startswith(str(prefix)) and "/usr/share/man" in man_path.split(":")
        assert after == f"{SYSTEM_PATH} unset"
