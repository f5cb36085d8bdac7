"""The commands recover and classify, and the examples of their manual pages."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from uncoarsen.cli import main

MANUAL = Path(__file__).parents[2] / "book" / "manual"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{i:03d};{i % 7},5;{1 + i % 7 // 3};w{i % 5};{i % 5 * 25}" for i in range(40)]
    Path("in.csv").write_text("\n".join(["ID;Hours;Band;Ward;Share", *rows]))


def test_codes_with_negative_edges(capsys):
    assert main(shlex.split("recover in.csv --band band --edges -inf,-5,10,inf -o out.csv")) == 0
    out = pd.read_csv("out.csv", dtype={"ID": str})
    assert out["ID"].tolist() == [f"{i:03d}" for i in range(40)]
    assert out["Hours"][1] == "1,5"
    assert (out["upper"][out["Band"] == 1] <= -5).all()
    assert re.search(r"'2' +->  \[-5, 10\)", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("recover in.csv --band bnad -o out.csv", "Did you mean 'Band'"),
        ("recover in.csv --band band --edges 0,1,2,3 -o ./in.csv", "never replaced"),
        ("recover in.csv --band band --edges 0,1,2,3 -o no/out.csv", "does not exist"),
        ("recover in.csv --band band --edges 0,1,2,3 -o out.doc", "must end in"),
        ("recover in.csv --band band --edges 0,1,2,3 --level 95 -o out.csv", "0.95"),
        ("recover in.csv --band band --edges 0,1,2,3 --exclude hour -o out.csv", "'Hours'"),
        ("recover in.csv --band band --edges 0,1,2,3 --features band -o out.csv", "another role"),
        ("recover im.csv --band band -o out.csv", "Did you mean in.csv"),
        ("classify in.csv --group band --share share -o out.csv", "two shares"),
        ("classify in.csv --group ward --share ward -o out.csv", "both"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(capsys, command, message):
    before = Path("in.csv").read_bytes()
    assert main(shlex.split(command)) == 2
    assert message in (error := capsys.readouterr().err)
    assert sum(not line.startswith("Notice: ") for line in error.splitlines()) == 1
    assert [path.name for path in Path().iterdir()] == ["in.csv"]
    assert Path("in.csv").read_bytes() == before


def test_the_commands_load_nothing_heavy():
    code = "import sys, uncoarsen.cli.options; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.filterwarnings("ignore::uncoarsen.core.checks.UncoarsenWarning")
@pytest.mark.parametrize("page", ["recover", "summarize", "classify", "files"])
def test_the_manual_runs_as_printed(capsys, page):
    text = (MANUAL / f"{page}.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", text, flags=re.DOTALL | re.MULTILINE)
    assert blocks
    for language, block in blocks:
        if language == "text":
            assert block in capsys.readouterr().out
        elif language == "python":
            exec(block, {})
        else:
            for line in block.replace("\\\n", "").splitlines():
                program, *arguments = shlex.split(line, comments=True)
                assert (program, main(arguments)) == ("uncoarsen", 0)
