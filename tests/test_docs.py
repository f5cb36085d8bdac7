import contextlib
import json
import os
import re
import select
import shlex
import subprocess
import sys

import pytest

PAGES = [
    "README.md",
    "book/data.md",
    "book/manual/audit-bands.md",
    "book/manual/audit-groups.md",
    "book/manual/band-estimators.md",
    "book/manual/group-estimators.md",
]


@pytest.mark.filterwarnings("ignore::uncoarsen.core.checks.UncoarsenWarning")
@pytest.mark.parametrize("page", PAGES)
def test_python_examples_run_as_printed(root, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (root / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", text, re.M | re.S)
    assert blocks
    exec("\n".join(blocks), {})


# One process runs them all, since starting Python takes longer than most commands.
DRIVER = """
import json, sys
import pandas as pd
from uncoarsen.cli import main
from uncoarsen.core import progress

progress._QUIET_SECONDS = progress._LINE_SECONDS = 0
for words in json.loads(sys.argv[1]):
    if words[0] == "audit":  # the whole files take minutes, and are the benchmarks' to try
        rows = pd.read_csv(words[2]).sample(frac=1, random_state=0)
        rows.head(2500).to_csv("few.csv", index=False)
        words = [*words[:2], "few.csv", *words[3:], "--repeats", "1"]
    assert main(words) == 0, words
"""


def commands_on_examples(root):
    """List the docs' commands that make an example file, or that read one."""
    found, made = [], set()
    for page in [root / "README.md", *sorted(root.glob("book/manual/*.md"))]:
        for block in re.findall(r"^```bash\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
            for line in re.findall(r"^uncoarsen (.*)", block.replace("\\\n", " "), re.M):
                words = shlex.split(line, comments=True)
                if words[0] == "example" and len(words) > 1:
                    made.add(words[-1] if "-o" in words else f"{words[1]}.csv")
                if (words[0] == "example" or made & set(words[1:3])) and words not in found:
                    found.append(words)
    return found


def test_commands_run_in_a_terminal_with_progress_on(root, tmp_path, monkeypatch):
    pty = pytest.importorskip("pty")
    monkeypatch.delenv("UNCOARSEN_PROGRESS", raising=False)
    commands = commands_on_examples(root)
    assert {"recover", "summarize", "classify", "audit"} <= {words[0] for words in commands}
    screen, terminal = pty.openpty()
    pytest.importorskip("termios").tcsetwinsize(terminal, (24, 100))
    arguments = [sys.executable, "-c", DRIVER, json.dumps(commands)]
    shown = b""
    with subprocess.Popen(arguments, cwd=tmp_path, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        # Linux ends a closed terminal with an error. A command that hangs shows nothing new.
        with contextlib.suppress(OSError):
            while select.select([screen], [], [], 600)[0] and (more := os.read(screen, 65536)):
                shown += more
        os.close(screen)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(60)
        process.kill()
    text = shown.decode(errors="replace")
    assert process.returncode == 0 and "Traceback" not in text, text[-3000:]
    assert "\rTrying releases: " in text
