#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Print a promtool test of increase() over the scrapes of perf cgtop's textfile.

Each line of standard input is a scrape's number and one sample of it.
"""

import json
import sys
from collections import defaultdict

scrapes: dict[str, dict[int, str]] = defaultdict(dict)
for line in sys.stdin:
    number, series, value = line.split()
    scrapes[series][int(number)] = value

top = scrapes['perf_cgroup_cpu_seconds_total{cgroup="/t"}']
last = max(top)
truth = float(top[last])


def error(selector: str, condition: str) -> dict[str, object]:
    total = f"sum(increase({selector}[{last * 60 - 59}s]))"
    return {
        "expr": f"abs({total} / {truth} - 1) {condition}",
        "eval_time": f"{last - 1}m",
        "exp_samples": [{"labels": "{}", "value": 1}],
    }


json.dump({"tests": [{
    "interval": "1m",
    "input_series": [
        {"series": series, "values": " ".join(values.get(n + 1, "_") for n in range(last))}
        for series, values in scrapes.items()
    ],
    "promql_expr_test": [
        error("perf_cgroup_own_cpu_seconds_total", "< bool 0.02"),
        error('perf_cgroup_namespace_cpu_seconds_total{namespace="ci"}', "< bool 0.025"),
        {
            "expr": "count(rate(perf_cgroup_own_cpu_seconds_total[5m])"
            " * on (instance, cgroup) group_left (name) perf_cgroup_info > 0) by (name)"
            ' and on (name) perf_cgroup_info{pod="job-102"}',
            "eval_time": "6m",
            "exp_samples": [{"labels": '{name="ci/job-102"}', "value": 1}],
        },
        # Otherwise these jobs would show nothing.
        error('perf_cgroup_cpu_seconds_total{cgroup!="/t"}', "> bool 0.2"),
    ],
}]}, sys.stdout)
