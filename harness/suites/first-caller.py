#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""first-caller.py REPOSITORY RANGE: fail if a commit adds a function that nothing calls yet."""
import re
import subprocess
import sys

DEFINITION = re.compile(r"^(?:[a-z][^\n;(){}]*[ *\n])?([a-z][a-z_0-9]*)\([^;{}]*\)\n\{", re.M)
USE = re.compile(r"\s|#define|\w*initcall|early_param|\w+_(param|setup)\(|"
                 r"(static )?[A-Z_]+\(|static .*=")
# Called by the C library, through a macro that pastes their name, or as a weak symbol.
UNSEEN = re.compile(r"main$|test__|arch_")


def git(*args: str) -> str:
    return subprocess.run(["git", "-C", sys.argv[1], *args], check=False, capture_output=True,
                          text=True).stdout


def code(commit: str, path: str) -> str:
    return re.sub(r"/\*.*?\*/", "", git("show", f"{commit}:{path}"), flags=re.S)


used: dict[str, set[str]] = {}
early = []
for commit in git("rev-list", "--reverse", sys.argv[2]).split():
    added = set()
    for path in git("diff", "--name-only", f"{commit}^!", "--", "*.[ch]", ":^*/compat.h").split():
        text = code(commit, path)
        added |= set(DEFINITION.findall(text)) - set(DEFINITION.findall(code(f"{commit}^", path)))
        used[path] = {word for line in text.splitlines() if USE.match(line)
                      for word in re.findall(r"\w+", line)}
    early += [f"{name}(), in {git('log', '-1', '--format=%s', commit).strip()}" for name in added
              if not UNSEEN.match(name) and not any(name in words for words in used.values())]
if early or not used:
    sys.exit("\n".join(early) or "no commit has any code")
