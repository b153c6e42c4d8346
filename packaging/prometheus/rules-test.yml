# SPDX-License-Identifier: GPL-2.0
# For "promtool test rules".
rule_files: [rules.yml]
group_eval_order: [perf-cgtop-queries, perf-cgtop-alerts]
tests:
  # Two instructions a cycle, through a restart of the container and one of the service.
  - interval: 1m
    input_series:
      - series: perf_cgroup_info{instance="h", cgroup="/old", container="web", name="web"}
        values: 1x9 stale
      - series: perf_cgroup_own_events_total{instance="h", cgroup="/old", event="cycles"}
        values: 0+600x9 stale
      - series: perf_cgroup_own_events_total{instance="h", cgroup="/old", event="instructions"}
        values: 0+1200x9 stale
      - series: perf_cgroup_info{instance="h", cgroup="/new", container="web", name="web"}
        values: _x10 1x20
      - series: perf_cgroup_own_events_total{instance="h", cgroup="/new", event="cycles"}
        values: _x10 0+600x9 0+600x9
      - series: perf_cgroup_own_events_total{instance="h", cgroup="/new", event="instructions"}
        values: _x10 0+1200x9 0+1200x9
    promql_expr_test:
      - expr: |
          min_over_time(container:perf_cgroup_instructions_per_cycle:rate5m[25m])
            + max_over_time(container:perf_cgroup_instructions_per_cycle:rate5m[25m])
            + count_over_time(container:perf_cgroup_instructions_per_cycle:rate5m[1470s])
        eval_time: 28m
        exp_samples:
          - labels: '{instance="h", container="web"}'
            value: 29

  # After three hours it falls to a quarter, is throttled, and the file stops changing.
  - interval: 1m
    input_series:
      - series: perf_cgroup_info{instance="h", cgroup="/c", container="web", name="web"}
        values: 1x220
      - series: perf_cgroup_own_cpu_seconds_total{instance="h", cgroup="/c"}
        values: 0+30x220
      - series: perf_cgroup_own_events_total{instance="h", cgroup="/c", event="cycles"}
        values: 0+100x220
      - series: perf_cgroup_own_events_total{instance="h", cgroup="/c", event="instructions"}
        values: 0+200x180 36050+50x39
      - series: perf_cgroup_cpu_periods_total{instance="h", cgroup="/c"}
        values: 0+600x220
      - series: perf_cgroup_cpu_throttled_periods_total{instance="h", cgroup="/c"}
        values: 0x180 300+300x39
      - series: node_textfile_mtime_seconds{instance="h", file="/d/perf-cgtop.prom"}
        values: 0+60x180 10800x39
    promql_expr_test:
      - expr: ALERTS
        eval_time: 180m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 210m
        exp_samples:
          - { labels: '{alertname="PerfCgtopStopped"}', value: 1 }
          - { labels: '{alertname="ContainerRunsSlowly"}', value: 1 }
          - { labels: '{alertname="CgroupIsThrottled"}', value: 1 }
