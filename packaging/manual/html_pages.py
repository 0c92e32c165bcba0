"""Converts README.md and docs/ into a folder of HTML pages that stands beside them."""

import argparse
import html
import posixpath
import re
import shutil
import subprocess
from pathlib import Path

PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="stylesheet" href="manual.css">
<nav><a href="index.html">Partitur {version}</a> <a href="README.html">Contents</a></nav>
<main>
{body}</main>
</html>
"""


def converted_path(path: str) -> str:
    """Where a file of the source tree is found from the folder of pages."""
    if path == "README.md":
        return "index.html"
    if path.startswith("docs/") or path.endswith(".md"):
        return re.sub(r"\.md$", ".html", path.removeprefix("docs/"))
    return f"../{path}"


def text_of(markup: str) -> str:
    return re.sub(r"<[^>]*>", "", markup)


def with_anchor(heading: re.Match[str]) -> str:
    """The pages link to headings by the names that GitHub gives them, and cmark-gfm gives them none."""
    anchor = re.sub(r"[^\w -]", "", html.unescape(text_of(heading[2])).lower()).replace(" ", "-")
    return f'<{heading[1]} id="{anchor}">{heading[2]}</{heading[1]}>'


def convert(cmark: str, root: Path, source: str, version: str) -> str:
    def relinked(link: re.Match[str]) -> str:
        return f'{link[1]}="{converted_path(posixpath.normpath(posixpath.join(posixpath.dirname(source), link[2])))}'

    body = subprocess.check_output([cmark, "--extension", "table", root / source], encoding="utf-8")
    body = re.sub(r'(<a href|<img src)="(?!\w+:)([^"#]+)', relinked, body)
    body = re.sub(r"<(h\d)>(.*?)</\1>", with_anchor, body)
    return PAGE.format(title=text_of(body.partition("\n")[0]), version=version, body=body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cmark")
    parser.add_argument("version")
    parser.add_argument("root", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("files", nargs="+", help="pages and pictures, relative to the root")
    arguments = parser.parse_args()

    shutil.rmtree(arguments.output, ignore_errors=True)
    arguments.output.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("manual.css"), arguments.output)
    for source in arguments.files:
        target = arguments.output / converted_path(source)
        if source.endswith(".md"):
            target.write_text(convert(arguments.cmark, arguments.root, source, arguments.version), encoding="utf-8")
        else:
            shutil.copy(arguments.root / source, target)


if __name__ == "__main__":
    main()
