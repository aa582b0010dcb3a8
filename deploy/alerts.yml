groups:
  - name: likewire
    rules:
      - alert: LikewireServiceDown
        expr: |
          absent(likewire_ready{component="gateway"} == 1)
          or absent(likewire_ready{component="topic-identification"} == 1)
          or absent(likewire_ready{component="document-extension"} == 1)
          or absent(likewire_ready{component="cascade-selection"} == 1)
          or absent(likewire_ready{component="keyword-repository"} == 1)
          or absent(likewire_ready{component="notifier"} == 1)
          or absent(likewire_ready{component="collector"} == 1)
        for: 2m
        labels: { severity: page }
        annotations:
          summary: A service has no ready replica. `likewire status` says which.
      - alert: LikewireRefusing
        expr: sum(rate(likewire_requests_total{status=~"5.."}[5m])) > 0.05 * sum(rate(likewire_requests_total[5m]))
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Over 5% of requests fail. Kafka is the usual cause.
      - alert: LikewireLagGrows
        expr: max by (component) (likewire_lag_records) > 1000 and max by (component) (deriv(likewire_lag_records[10m])) >= 0
        for: 10m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.component }} is behind and not catching up."
      - alert: LikewireMatchingBehind
        expr: max(likewire_matching_lag_seconds) > 60
        for: 10m
        labels: { severity: page }
        annotations:
          summary: A space's documents wait over a minute to be matched. Add replicas of cascade selection.
      - alert: LikewireSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(likewire_publish_to_notify_seconds_bucket[5m]))) > 2.5
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: Notifications take over 2.5 s at the 99th percentile.
      - alert: LikewireDeadLetters
        # The second half is for a replica that set a record aside before it was first scraped.
        expr: |
          sum by (component) (increase(likewire_dead_letters_total[30m])) > 0
          or sum by (component) (likewire_dead_letters_total unless likewire_dead_letters_total offset 30m) > 0
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.component }} set records aside. See `likewire dead-letters`."
      - alert: LikewireReadersMissDocuments
        expr: sum(increase(likewire_gaps_total[1h])) > 0
        labels: { severity: ticket }
        annotations:
          summary: Readers came back to notifications that were no longer kept. Consider a longer retention, or a higher LIKEWIRE_QUOTA_MATCHES.
