# Prometheus alert rules. Scrape every worker's /metrics under the job name "lector".
groups:
  - name: lector
    rules:
      - alert: LectorDown
        expr: absent(up{job="lector"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "No worker answers, so no reading is counted."
      - alert: LectorStoreDown
        expr: min(lector_store_up) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "The database does not answer. Records wait in Kafka for as long as it keeps them."
      - alert: LectorLostRecords
        expr: max(lector_lost_records) > 0
        labels: { severity: critical }
        annotations:
          summary: "Kafka deleted records before they were read. Run `lector backfill`, then `lector dismiss gaps`."
      - alert: LectorPublishingHeld
        expr: max(lector_publishing_held) == 1
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "The store looks like a restored backup, and sends nothing. Run `lector replay`."
      - alert: LectorClockJumped
        expr: max(lector_clock_jump_seconds) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "A worker's clock has jumped ahead, so retention waits. Correct it, or run `lector dismiss clock`."
      - alert: LectorWritersWait
        expr: max(lector_write_wait_seconds) > 20
        labels: { severity: critical }
        annotations:
          summary: "A writer has waited over 20 seconds for the database. Look for a migration, an erasure or a frozen worker."
      - alert: LectorTotalsBehind
        expr: max(lector_dirty_age_seconds) > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Reading has waited 15 minutes to be counted. Check that a worker runs the derive stage, and read its log."
      - alert: LectorStatementsOverdue
        expr: max(lector_statements_overdue_seconds) > 300 and on () max(lector_publishing_held) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Statements that are due are not being built. Check that a worker runs the derive stage, and read its log."
      - alert: LectorWorkerBehind
        expr: lector_lag_records >= 5000
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} stays 5,000 records behind. It is too slow, or a producer has left a Kafka transaction open."
      - alert: LectorDaySetAside
        expr: max(lector_days_set_aside) > min(min_over_time(lector_days_set_aside[1d]))
        labels: { severity: warning }
        annotations:
          summary: "An account has sent more reading than a person can, and its day does not count. `lector status` names it."
      - alert: LectorSourceStale
        expr: min by (source) (lector_source_age_seconds) > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.source }} has not been read to its end for 15 minutes. Run `lector doctor`."
      - alert: LectorLagging
        expr: sum(lector_lag_records) > 50000
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Reading comes faster than it is taken in. Add workers."
      - alert: LectorSinkBehind
        expr: max by (sink) (lector_outbox_age_seconds) > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Statements wait for the {{ $labels.sink }} sink. `lector status` tells why."
      - alert: LectorStatementsRefused
        expr: max by (sink) (lector_refused_statements) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "See `lector export refused`, then run `lector retry`."
      - alert: LectorManyRejects
        expr: sum(rate(lector_events_total{outcome="rejected"}[15m])) > 0.05 * sum(rate(lector_events_total[15m]))
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Over 5% of the records are rejected. See `lector export rejected`."
      - alert: LectorCourseFailing
        expr: max(lector_courses_failing) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "A course cannot be refreshed, and keeps its last matrix. `lector status` tells why."
      - alert: LectorReadingWaits
        expr: max(delta(lector_waiting_seconds[6h])) > 3600
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "Reading matches no deck. `lector doctor` gives the settings that mend it."
