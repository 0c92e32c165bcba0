"""The check of includes that scripts/lint runs."""

import sys
from pathlib import Path

import pytest

from harness import ROOT, run


def check(includes, status):
    for file, header in includes.items():
        for path in file, header:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).touch()
        Path(file).write_text(f'#include "{header}"\n')
    return run([sys.executable, ROOT / "scripts/check_includes.py", "."], status).stderr


def test_includes_that_go_one_way_pass():
    assert check({"cli/a.c": "base/b.h", "report/x/a.c": "report/y/b.h", "report/y/b.h": "report/c.h",
                  "report/c.c": "report/x/a.h"}, status=0) == ""


@pytest.mark.parametrize("includes, message", [
    ({"base/a.c": "model/b.h"}, "base must not depend on model"),
    ({"analysis/a.c": "runtime/b.h"}, "analysis must not depend on runtime"),
    ({"utils/a.c": "base/b.h"}, "in no layer"),
    ({"base/a.h": "base/b.h", "base/b.h": "base/a.h"}, "a cycle"),
    ({"runtime/core/a.c": "runtime/adapters/x/b.h", "runtime/adapters/y/c.c": "runtime/core/a.h"}, "a cycle")])
def test_breaches_are_named(includes, message):
    assert message in check(includes, status=1)
