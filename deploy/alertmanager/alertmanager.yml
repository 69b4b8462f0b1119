route:
  receiver: me
  # One message for each fault on each machine, however many projects it touches.
  group_by: [alertname, job, instance]
  group_wait: 2m
  group_interval: 10m
  # These faults are slow. This outlasts a long weekend, and stays under the 5 days that Alertmanager remembers.
  repeat_interval: 4d

# Nothing is sent until this receiver has a channel: see docs/alerts.md.
receivers:
  - name: me

# One cause, one message.
inhibit_rules:
  - source_matchers: [alertname = ClaudeMemIndexEmpty]
    target_matchers: [alertname = ClaudeMemBackfillStalled]
    equal: [job, instance, kind]
  - source_matchers: [alertname = ClaudeMemVersionFaulty]
    target_matchers: [alertname = ClaudeMemVersionBehind]
    equal: [job, instance]
  - source_matchers: [alertname =~ "ClaudeMemNotEnabledGlobally|ClaudeMemWorkerUnreachable"]
    target_matchers: [alertname = ClaudeMemSessionsNotCaptured]
    equal: [job, instance]
  - source_matchers: [alertname = ClaudeMemCaptureStalled]
    target_matchers: [alertname =~ "ClaudeMemObserverFailing|ClaudeMemQueueStuck"]
    equal: [job, instance]
  - source_matchers: [alertname = ClaudeMemWorkerRestarting]
    target_matchers: [alertname = ClaudeMemWorkerNotReady]
    equal: [job, instance]
