#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Check that awkward cgroup names are text in perf cgtop's outputs, and print TAP.

The one argument is the directory with names.json, names.prom and names.table.
"""

import json
import re
import sys
import unicodedata
from collections.abc import Callable
from pathlib import Path


def created() -> list[bytes]:
    """The paths of the cgroups that the guest made."""
    lines = Path(__file__).with_name("names").read_text().splitlines()
    names = [line.encode().decode("unicode_escape").encode("latin-1") for line in lines]
    return sorted([b"/t", b"/t/busy"] + [b"/t/" + name for name in names])


def unescape(text: str, escaped: bytes) -> bytes:
    """Undo \\xHH, for the bytes whose hex digits match `escaped`."""
    return re.sub(rb"\\x(%s)" % escaped, lambda m: bytes([int(m[1], 16)]), text.encode())


def json_paths(lines: list[str]) -> list[bytes]:
    rows = [json.loads(line) for line in lines]
    assert all(list(row)[:3] == ["cgroup", "time", "cpu-clock"] for row in rows), rows[0]
    assert all(isinstance(row["a.b-c"], int) for row in rows), rows[0]
    last = [row["cgroup"] for row in rows if row["time"] == rows[-1]["time"]]
    for name in ('quo"te', "back\\slash", "red\x1b[31m", "caf\xe9 \u65e5\u672c", "byte\\xff"):
        assert "/t/" + name in last, name
    return [unescape(name, rb"5c|[89a-f][0-9a-f]") for name in last]


def from_text(names: list[str]) -> list[bytes]:
    assert "/t/system-getty\\x2dtty1.slice" in names, names
    return [unescape(name, rb"5c|7f|[0189a-f][0-9a-f]") for name in names]


def prom_paths(lines: list[str]) -> list[bytes]:
    labels = re.findall(r'^perf_cgroup_cpu_seconds_total{cgroup="(.*)"} ', "\n".join(lines), re.M)
    return from_text([re.sub(r"\\(.)", r"\1", label) for label in labels])


def table_paths(lines: list[str]) -> list[bytes]:
    last = "\n".join(lines).split("CGROUP\n")[-1]
    return from_text(re.findall(r"^[^/\n]*(/t.*)$", last, re.M))


def check(path: Path, parse: Callable[[list[str]], list[bytes]]) -> None:
    title = f"cgtop: awkward names are text, and stay distinct, in {path.name}"
    try:
        lines = path.read_bytes().decode().split("\n")[:-1]
        controls = [c for c in "".join(lines) if unicodedata.category(c) in ("Cc", "Cf")]
        assert not controls, controls
        found = sorted(parse(lines))
        assert found == created(), set(found) ^ set(created())
        print("ok -", title)
    except (AssertionError, LookupError, OSError, ValueError) as error:
        print(f"not ok - {title}\n# {error!a}")


if __name__ == "__main__":
    directory = Path(sys.argv[1])
    check(directory / "names.json", json_paths)
    check(directory / "names.prom", prom_paths)
    check(directory / "names.table", table_paths)
