"""Each way to get Partitur installs outside the checkout, and runs the main job for an ordinary user."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
USER = "nobody"

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change the user and make a new system")


def newest(pattern):
    return max((ROOT / "build").glob(pattern), key=os.path.getmtime)


@pytest.fixture
def home():
    """Not pytest's folder, which only root may enter."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(Path(__file__).with_name("main-job"), folder)
        shutil.chown(folder, USER)
        yield Path(folder)


def run_as_user(script, home):
    building = {name: value for name, value in os.environ.items() if name.startswith(("CMAKE_", "CCACHE_"))}
    subprocess.run(["runuser", "-u", USER, "--", "env", f"HOME={home}", "/bin/sh", "-exc", script], cwd=home,
                   check=True, env={**building, "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})


def install_move_and_run(home):
    run_as_user("""
        make -C 'the source' install PREFIX=~/first
        make -C 'the source' install PREFIX=/opt/partitur DESTDIR="$HOME/staged"
        diff -r first staged/opt/partitur
        make -C 'the source' uninstall DESTDIR="$HOME/staged"
        test -z "$(find staged ! -type d)"
        rm -rf 'the source'
        mv first 'moved here'
        test -s 'moved here/share/man/man1/scan.1'
        test -s 'moved here/share/doc/partitur/html/index.html'
        PATH="$HOME/moved here/bin:$PATH" ./main-job""", home)


def test_tarball(home):
    shutil.copy(newest("partitur-*.tar.gz"), home / "source.tar.gz")
    run_as_user("tar -xf source.tar.gz; mv partitur-* 'the source'; test ! -e 'the source/.git'", home)
    install_move_and_run(home)


def test_clone(home):
    subprocess.run(["git", "clone", "--quiet", ROOT.as_uri(), home / "the source"], check=True)
    subprocess.run(["chown", "-R", USER, home / "the source"], check=True)
    install_move_and_run(home)


def test_lintian_accepts_the_package():
    subprocess.run(["lintian", "--allow-root", "--fail-on=error,warning", newest("partitur_*.deb")], check=True)


def test_package_in_a_new_debian(home):
    shutil.copy(newest("partitur_*.deb"), home / "partitur.deb")
    shutil.copy(Path(__file__).with_name("package-life"), home)
    suite = subprocess.check_output(". /etc/os-release; echo $VERSION_CODENAME", shell=True, text=True).strip()
    subprocess.run(["unshare", "--mount", "mmdebstrap", "--variant=apt", "--format=null",
                    f"--customize-hook=sync-in {home} /tmp", '--customize-hook=chroot "$1" /tmp/package-life',
                    suite, "/dev/null"], check=True)
