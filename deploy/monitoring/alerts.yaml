# For hubs that are scraped, each on its own, under the job "signalbox".
groups:
  - name: signalbox
    rules:
      - alert: SignalboxNotReady
        expr: (max(signalbox_ready) or vector(0)) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No hub accepts webhooks
          description: Either no hub can be scraped, or /readyz names the cause.

      - alert: SignalboxHubDown
        expr: up{job="signalbox"} == 0 or signalbox_ready == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is down or not ready"
          description: Its log or its /readyz names the cause.

      - alert: SignalboxNoLeader
        expr: sum(signalbox_leader) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No hub seals the journal
          description: Accepted events may wait too. See whether NATS has a quorum.

      - alert: SignalboxUpkeepFails
        expr: signalbox_chores_failing > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "A recurring job keeps failing on {{ $labels.instance }}"
          description: Run "signalbox doctor" there.

      - alert: SignalboxWebhooksRefused
        expr: sum by (connection, status) (increase(signalbox_webhooks_total{connection!="", status!~"2.."}[10m])) > 5
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Webhooks from {{ $labels.connection }} get {{ $labels.status }}"
          description: 401 means a wrong secret, 400 a body that cannot be read, and 503 that the journal cannot be written.

      - alert: SignalboxWorkIsLate
        expr: max by (queue) (signalbox_lag_seconds) > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Some {{ $labels.queue }} have been due for {{ $value | humanizeDuration }}"
          description: An agent may be away, paused or too slow for its traffic.

      - alert: SignalboxDeadLetters
        expr: max by (queue) (delta(signalbox_tasks{state="dead"}[30m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "Some {{ $labels.queue }} were given up"
          description: Run "signalbox dead-letters list".

      - alert: SignalboxSealIsOld
        expr: min(signalbox_seal_age_seconds) > 600
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "The journal was last sealed {{ $value | humanizeDuration }} ago"
          description: Newer records are not yet tamper-evident. See the leading hub's log.

      - alert: SignalboxRoomIsShort
        expr: min(signalbox_room_seconds) / 86400 < 14
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "The store will be full in {{ $value | humanize }} days"
          description: New events are refused then. Add room, or shorten journal.retention.

      - alert: SignalboxKeyIsMissing
        expr: signalbox_keys_ahead == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot get tomorrow's data key"
          description: It stops taking webhooks at midnight UTC. Run "signalbox keys status", and check Vault or the key files.
