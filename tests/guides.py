"""Runs the commands of a Markdown page as its reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]

_BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_TAKES_MODEL = re.compile(r"\bsts (score|explain|train|dedupe|match|search|index|threshold)\b")


def run_guide(page, folder, model=None):
    """Run each `sh` block of `page` in `folder`, and return what each printed.

    `page` is relative to the repository. A block that opens like ```csv title="answers.csv" is
    saved under that name. `model` takes the place of the default model, which needs a download.
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = []
    for language, title, body in _blocks(page):
        if title:
            _save(folder / title, body)
        elif language == "sh":
            # A `--model` of the command's own comes later, and wins.
            script = _TAKES_MODEL.sub(rf"\g<0> --model {model}", body) if model else body
            done = subprocess.run(
                ["bash", "-euo", "pipefail", "-c", script],
                cwd=folder,
                env=os.environ | {"PATH": path},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
            )
            assert done.returncode == 0, f"{page}:\n{script}\n{done.stderr}"
            printed.append(done.stdout)
    assert printed, f"{page} has no commands."
    return printed


def save_files(page, folder):
    """Save the titled blocks of `page` in `folder`, and run nothing."""
    for _, title, body in _blocks(page):
        if title:
            _save(folder / title, body)


def code_blocks(page, language):
    """Return the blocks of `page` that are in `language` and are not titled as files."""
    return [body for kind, title, body in _blocks(page) if kind == language and not title]


def _blocks(page):
    for language, rest, body in _BLOCK.findall((ROOT / page).read_text(encoding="utf-8")):
        title = re.search(r'title="(.+?)"', rest)
        yield language, title and title[1], body


def _save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
