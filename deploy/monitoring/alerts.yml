# The server's own troubles. Late bots, refused messages, floods and slow readers fire none of these.
#
# A counter with labels appears at its first count, which increase() does not see. So the rules for
# rare events also look for a series that is new.
groups:
  - name: tickhall
    rules:
      - alert: TickhallNodeDown
        expr: up{job="tickhall"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
          action: Read the end of its log and start it again. In a cluster, others have its games.

      - alert: TickhallDown
        expr: absent(up{job="tickhall"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No node answers.
          action: Read a node's log. A node does not start while Redis is out of reach.

      - alert: TickhallTicksLate
        expr: |
          1 - sum by (instance, worker) (rate(tickhall_tick_lateness_seconds_bucket{le="0.05"}[1m]))
            / sum by (instance, worker) (rate(tickhall_tick_lateness_seconds_count[1m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of the ticks on {{ $labels.instance }} start more than 50 ms late."
          action: If it uses a whole core, add workers or nodes. If not, find what takes or limits its CPU.

      - alert: TickhallOverloaded
        expr: avg_over_time(tickhall_overloaded[2m]) > 0.5
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is so late that it refuses new games."
          action: Add workers or nodes.

      - alert: TickhallFull
        expr: rate(tickhall_limit_refusals_total{limit=~"games|descriptors|udp_ports"}[2m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps turning clients away for lack of {{ $labels.limit }}."
          action: Raise limits.games, the open-file limit or udp_port_range, or add workers or nodes.

      - alert: TickhallPlayUnsaved
        expr: tickhall_unsaved_seconds > 5
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has play that a crash would lose."
          action: Free the disk, or Redis's memory; the log has the cause. Do not restart the node meanwhile.

      - alert: TickhallStoreFailing
        expr: rate(tickhall_store_errors_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Writes from {{ $labels.instance }} keep failing."
          action: Look at the disk, or at Redis and the network to it. The log has the cause.

      - alert: TickhallPlayDropped
        expr: |
          increase(tickhall_unsaved_dropped_total[10m]) > 0
          or (tickhall_unsaved_dropped_total > 0
            unless last_over_time(tickhall_unsaved_dropped_total[1h] offset 10m))
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gave up on saving a game's {{ $labels.what }}."
          action: Mend the store before more is lost. The log names the games.

      - alert: TickhallWorldFailed
        expr: |
          increase(tickhall_games_ended_total{state="failed"}[10m]) > 0
          or (tickhall_games_ended_total{state="failed"} > 0
            unless last_over_time(tickhall_games_ended_total[1h] offset 10m))
        labels: {severity: warning}
        annotations:
          summary: "A game of {{ $labels.game }} failed on {{ $labels.instance }}."
          action: Find it with `tickhall games list --state failed`, and report it with its replay.

      - alert: TickhallFault
        expr: |
          increase(tickhall_errors_total[10m]) > 0
          or (tickhall_errors_total > 0 unless last_over_time(tickhall_errors_total[1h] offset 10m))
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} had a fault in the part {{ $labels.part }}."
          action: The rest goes on. Report the traceback that the log has under `fault`.

      - alert: TickhallLeaseLapsed
        expr: tickhall_lease_held == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot renew its lease, and has paused its games."
          action: Bring back Redis, or the network to it. The games then go on by themselves.

      - alert: TickhallGamesTakenOver
        expr: |
          increase(tickhall_games_moved_total{how="lost"}[10m]) > 0
          or (tickhall_games_moved_total{how="lost"} > 0
            unless last_over_time(tickhall_games_moved_total[1h] offset 10m))
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} was taken for dead, and others have its games."
          action: Find why it froze or was cut off, such as swapping, a paused machine or the network.

      # A new worker's count starts at the deaths so far, so only the highest means anything.
      - alert: TickhallWorkerDied
        expr: |
          max by (instance) (tickhall_worker_restarts_total) > (
            max by (instance) (max_over_time(tickhall_worker_restarts_total[5m] offset 10m))
            or 0 * max by (instance) (tickhall_worker_restarts_total))
        labels: {severity: warning}
        annotations:
          summary: "A worker of {{ $labels.instance }} died, and was replaced."
          action: The log has the cause under `a worker has died`. Signal 9 is often a lack of memory.
