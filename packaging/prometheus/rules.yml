# SPDX-License-Identifier: GPL-2.0
# Example queries and alerts for perf-cgtop.service. Name this file under rule_files.
#
# A container can have several cgroups, and gets new ones when it restarts. So the
# queries add up the cgroups' own counts by the container's name.
groups:
  - name: perf-cgtop-queries
    rules:
      - record: container:perf_cgroup_events:rate5m
        expr: |
          sum by (instance, namespace, pod, container, event) (
            rate(perf_cgroup_own_events_total[5m])
              * on (instance, cgroup) group_left (namespace, pod, container)
            topk by (instance, cgroup) (1, last_over_time(perf_cgroup_info{container!=""}[5m]))
          )
      - record: container:perf_cgroup_instructions_per_cycle:rate5m
        expr: |
          container:perf_cgroup_events:rate5m{event="instructions"}
            / ignoring (event)
          (container:perf_cgroup_events:rate5m{event="cycles"} > 0)
      - record: container:perf_cgroup_cpus:rate5m
        expr: |
          sum by (instance, namespace, pod, container) (
            rate(perf_cgroup_own_cpu_seconds_total[5m])
              * on (instance, cgroup) group_left (namespace, pod, container)
            topk by (instance, cgroup) (1, last_over_time(perf_cgroup_info{container!=""}[5m]))
          )

  - name: perf-cgtop-alerts
    rules:
      - alert: PerfCgtopStopped
        expr: time() - node_textfile_mtime_seconds{file=~".*perf-cgtop.prom"} > 300
        annotations:
          summary: The counters of {{ $labels.instance }} have not been written for five minutes.
      - alert: ContainerRunsSlowly
        expr: |
          container:perf_cgroup_instructions_per_cycle:rate5m
            < 0.5 * avg_over_time(container:perf_cgroup_instructions_per_cycle:rate5m[1d])
          and container:perf_cgroup_cpus:rate5m > 0.1
        for: 15m
        annotations:
          summary: >-
            {{ $labels.container }} on {{ $labels.instance }} does less than half of its
            usual work in a cycle. A neighbour may be taking its cache or memory bandwidth.
      - alert: CgroupIsThrottled
        expr: |
          rate(perf_cgroup_cpu_throttled_periods_total[5m])
            / rate(perf_cgroup_cpu_periods_total[5m]) > 0.25
        for: 15m
        annotations:
          summary: "{{ $labels.cgroup }} on {{ $labels.instance }} reaches its CPU limit."
