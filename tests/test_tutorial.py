"""Follows docs/tutorial.md: saves its program, makes its edits, and runs its commands."""

import re
import shlex

from harness import ROOT


def test_tutorial(anywarp, tmp_path):
    source, commands = tmp_path / "sum.cu", set()
    for kind, text in re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.M | re.S):
        if kind == "cuda":
            source.write_text(text)
        elif kind == "diff":
            old, new = (line[1:] for line in text.splitlines())
            assert old in source.read_text()
            source.write_text(source.read_text().replace(old, new))
        else:
            command, *lines = text.splitlines()
            words = shlex.split(command.removeprefix("$ anywarp "))
            typed = [line.removeprefix("(gdb) ") + "\n" for line in lines if line.startswith("(gdb) ")]
            result = anywarp(*words, cwd=tmp_path, input="".join(typed), status=66 if "error[" in text else 0)
            shown = (result.stdout + result.stderr).replace("(gdb) ", "").splitlines()
            assert [line for line in lines if not line.startswith("(gdb) ") and line not in shown] == [], shown
            commands.add(words[0])
    assert commands == {"run", "debug", "check", "profile"}
