route:
  receiver: me
  # One message for each fault on each machine, however many projects it touches.
  group_by: [alertname, job, instance]
  group_wait: 2m
  group_interval: 10m
  # These faults are slow. This outlasts a long weekend, and stays under the 5 days that Alertmanager remembers.
  repeat_interval: 4d

templates: ['*.tmpl']

# Nothing is sent until this receiver has a channel: see docs/notifications.md.
receivers:
  - name: me

# One cause, one message. From here on the file is generated; what stands above is yours to edit.
inhibit_rules:
  - source_matchers: ['alertname = ClaudeMemHooksBlocked']
    target_matchers: [alertname = ClaudeMemNotEnabledGlobally]
    equal: [job, instance]
  - source_matchers: ['alertname =~ "ClaudeMemNotEnabledGlobally|ClaudeMemHooksBlocked|ClaudeMemHooksLoseInput|ClaudeMemWorkerUnreachable|ClaudeMemWorkerNotStarting|ClaudeMemWorkerHung|ClaudeMemWorkerNotReady|ClaudeMemWorkerStoreMismatch"']
    target_matchers: [alertname = ClaudeMemSessionsNotCaptured]
    equal: [job, instance]
  - source_matchers: ['alertname =~ "ClaudeMemIndexingDead|ClaudeMemSettingsIgnored"']
    target_matchers: [alertname = ClaudeMemIndexEmpty]
    equal: [job, instance]
  - source_matchers: ['alertname = ClaudeMemVersionFaulty']
    target_matchers: [alertname = ClaudeMemIndexEmpty, kind = observation]
    equal: [job, instance]
  - source_matchers: ['alertname = ClaudeMemSettingsIgnored']
    target_matchers: [alertname = ClaudeMemIndexingDead]
    equal: [job, instance]
  - source_matchers: ['alertname = ClaudeMemIndexingDead']
    target_matchers: [alertname = ClaudeMemSearchProbeFailing]
    equal: [job, instance]
  - source_matchers: ['alertname = ClaudeMemVersionFaulty']
    target_matchers: [alertname = ClaudeMemVersionBehind]
    equal: [job, instance]
  - source_matchers: ['alertname = ClaudeMemIndexingDead']
    target_matchers: [alertname = ClaudeMemBackfillStalled]
    equal: [job, instance]
  - source_matchers: ['alertname = ClaudeMemIndexEmpty']
    target_matchers: [alertname = ClaudeMemBackfillStalled]
    equal: [job, instance, kind]
  - source_matchers: ['alertname =~ "ClaudeMemClaudeNotFound|ClaudeMemQuotaCooldown|ClaudeMemCooldownStale|ClaudeMemSettingsIgnored"']
    target_matchers: [alertname = ClaudeMemCaptureStalled]
    equal: [job, instance]
  - source_matchers: ['alertname =~ "ClaudeMemCaptureStalled|ClaudeMemClaudeNotFound|ClaudeMemQuotaCooldown|ClaudeMemCooldownStale|ClaudeMemSettingsIgnored"']
    target_matchers: [alertname = ClaudeMemObserverFailing]
    equal: [job, instance]
  - source_matchers: ['alertname =~ "ClaudeMemCaptureStalled|ClaudeMemClaudeNotFound|ClaudeMemQuotaCooldown|ClaudeMemCooldownStale|ClaudeMemSettingsIgnored"']
    target_matchers: [alertname = ClaudeMemSessionStalled]
    equal: [job, instance]
  - source_matchers: ['alertname =~ "ClaudeMemCaptureStalled|ClaudeMemClaudeNotFound|ClaudeMemQuotaCooldown|ClaudeMemCooldownStale|ClaudeMemSettingsIgnored"']
    target_matchers: [alertname = ClaudeMemSummariesMissing]
    equal: [job, instance]
  - source_matchers: ['alertname =~ "ClaudeMemWorkerNotStarting|ClaudeMemWorkerHung|ClaudeMemSettingsIgnored"']
    target_matchers: [alertname = ClaudeMemWorkerUnreachable]
    equal: [job, instance]
  - source_matchers: ['alertname =~ "ClaudeMemWorkerRestarting|ClaudeMemStoreDamaged"']
    target_matchers: [alertname = ClaudeMemWorkerNotReady]
    equal: [job, instance]
  - source_matchers: ['alertname = ClaudeMemWorkerVersionMismatch']
    target_matchers: [alertname = ClaudeMemWorkerRestarting]
    equal: [job, instance]
  - source_matchers: ['alertname =~ "ClaudeMemCaptureStalled|ClaudeMemClaudeNotFound|ClaudeMemQuotaCooldown|ClaudeMemCooldownStale|ClaudeMemSettingsIgnored"']
    target_matchers: [alertname = ClaudeMemQueueStuck]
    equal: [job, instance]
  - source_matchers: ['alertname =~ "ClaudeMemStoreDamaged|ClaudeMemWorkerNotStarting"']
    target_matchers: [alertname = ClaudeMemCollectorFailing]
    equal: [job, instance]
