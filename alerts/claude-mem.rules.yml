# Generated. To change a threshold, set it in the config file and run `claude-mem-exporter generate`.
groups:
  - name: claude-mem-scope
    interval: 1m
    rules:
      - alert: ClaudeMemNotEnabledGlobally
        expr: |-
          max by (job, instance) (claude_mem_plugin_enabled_globally == 0)
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemNotEnabledGlobally", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"scope"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="scope"}[7d])
          )
        for: 5m
        labels:
          severity: warning
          failure: scope
        annotations:
          summary: claude-mem is not on for every project.
          description: "On {{ $labels.instance }}: claude-mem is not on at user scope, so it records only the projects that turn it on. Fix: In Claude Code, run `/plugin marketplace add thedotmack/claude-mem`, then `/plugin install claude-mem` at user scope, and restart Claude Code."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemNotEnabledGlobally.html
      - alert: ClaudeMemSessionsNotCaptured
        expr: |-
          max by (job, instance, project) ((claude_mem_sessions_missed_in_a_row{project!="(other)"} >= 3) and on (job, instance, project) ((timestamp(claude_mem_last_missed_session_timestamp_seconds) - on (job, instance, project) claude_mem_last_missed_session_timestamp_seconds) < 259200))
          or (
            max by (job, instance, project) (ALERTS{alertname="ClaudeMemSessionsNotCaptured", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"sessions"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="sessions"}[7d])
          )
        for: 5m
        labels:
          severity: warning
          failure: scope
        annotations:
          summary: A project's sessions leave no trace in claude-mem.
          description: '{{ $machine := printf "job=%q, instance=%q" $labels.job $labels.instance }}{{ $asOf := "%s" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~"sessions"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~"sessions"}[7d]))` $machine | query }}{{ $asOf = printf "last_over_time((%%s)[10m:1m] @ %.0f)" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: The last {{ with printf `claude_mem_sessions_missed_in_a_row{%[1]s, project=%[2]q, project!="(other)"}` $machine $labels.project | printf $asOf | query }}{{ first . | value | printf "%.0f" }}{{ else }}unknown{{ end }} sessions in {{ $labels.project }} left no trace. Fix: In Claude Code, run `/plugin marketplace add thedotmack/claude-mem`, then `/plugin install claude-mem` at user scope, and restart Claude Code. If the project is left out on purpose, add it to CLAUDE_MEM_EXCLUDED_PROJECTS.'
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemSessionsNotCaptured.html
  - name: claude-mem-index
    interval: 1m
    rules:
      - alert: ClaudeMemIndexEmpty
        expr: |-
          (((sum by (job, instance, kind) (claude_mem_indexable_rows) - sum by (job, instance, kind) (claude_mem_unindexed_rows{state="recent"})) >= 20) and ((sum by (job, instance, kind) (claude_mem_indexed_rows) / (sum by (job, instance, kind) (claude_mem_indexable_rows) - sum by (job, instance, kind) (claude_mem_unindexed_rows{state="recent"}))) < 0.05))
          or (
            max by (job, instance, kind) (ALERTS{alertname="ClaudeMemIndexEmpty", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"index"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="index"}[7d])
          )
        for: 5m
        labels:
          severity: critical
          failure: index
        annotations:
          summary: Semantic search finds almost nothing of one kind.
          description: "{{ $machine := printf \"job=%q, instance=%q\" $labels.job $labels.instance }}{{ $asOf := \"%s\" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~\"index\"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~\"index\"}[7d]))` $machine | query }}{{ $asOf = printf \"last_over_time((%%s)[10m:1m] @ %.0f)\" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: {{ with printf `sum by (job, instance, kind) (claude_mem_indexed_rows{%[1]s, kind=%[2]q})` $machine $labels.kind | printf $asOf | query }}{{ first . | value | printf \"%.0f\" }}{{ else }}unknown{{ end }} of {{ with printf `sum by (job, instance, kind) (claude_mem_indexable_rows{%[1]s, kind=%[2]q}) - sum by (job, instance, kind) (claude_mem_unindexed_rows{%[1]s, kind=%[2]q, state=\"recent\"})` $machine $labels.kind | printf $asOf | query }}{{ first . | value | printf \"%.0f\" }}{{ else }}unknown{{ end }} {{ $labels.kind }} rows are in the semantic index. Fix: Upgrade first: `npx claude-mem@latest install`. If the index stays empty, run `npx claude-mem stop && rm -f ~/.claude-mem/chroma-sync-state.json && npx claude-mem start`, which deletes only backfill's watermarks. Close Claude Code first, so that no hook starts the worker midway. Stopping drops the worker's queue, so wait out any quota cooldown. If your data dir is not ~/.claude-mem, use your own."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemIndexEmpty.html
      - alert: ClaudeMemSearchProbeFailing
        expr: |-
          max by (job, instance) (claude_mem_search_probe_success == 0)
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemSearchProbeFailing", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"probe"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="probe"}[7d])
          )
        for: 15m
        labels:
          severity: warning
          failure: index
        annotations:
          summary: A semantic search does not go through.
          description: "On {{ $labels.instance }}: The worker could not complete a search of Chroma. Fix: Check that `uvx --version` works, then run `npx claude-mem restart`."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemSearchProbeFailing.html
  - name: claude-mem-routing
    interval: 1m
    rules:
      - alert: ClaudeMemRoutingIneffective
        expr: |-
          (((max by (job, instance) (claude_mem_routing_tier_share_ratio{tier="simple"}) < 0.1) and (sum by (job, instance) (claude_mem_routing_tier_observations_7d) >= 100)) and on (job, instance) (claude_mem_routing_expected == 1))
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemRoutingIneffective", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"routing"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="routing"}[7d])
          )
        for: 5m
        labels:
          severity: warning
          failure: routing
        annotations:
          summary: The cheap model is hardly ever used.
          description: '{{ $machine := printf "job=%q, instance=%q" $labels.job $labels.instance }}{{ $asOf := "%s" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~"routing"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~"routing"}[7d]))` $machine | query }}{{ $asOf = printf "last_over_time((%%s)[10m:1m] @ %.0f)" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: {{ with printf `claude_mem_routing_tier_observations_7d{%[1]s, tier="simple"}` $machine | printf $asOf | query }}{{ first . | value | printf "%.0f" }}{{ else }}unknown{{ end }} of {{ with printf `sum by (job, instance) (claude_mem_routing_tier_observations_7d{%[1]s})` $machine | printf $asOf | query }}{{ first . | value | printf "%.0f" }}{{ else }}unknown{{ end }} observations ({{ with printf `max by (job, instance) (claude_mem_routing_tier_share_ratio{%[1]s, tier="simple"}) * 100` $machine | printf $asOf | query }}{{ first . | value | printf "%.1f" }}%{{ else }}unknown{{ end }}) in 7 days used the simple tier, so {{ with printf `claude_mem_routing_info{%[1]s}` $machine | printf $asOf | query }}{{ first . | label "default_model" }}{{ else }}unknown{{ end }} sets the bill. Fix: Nothing is broken: only purely read-only work is routed. In ~/.claude-mem/settings.json, set CLAUDE_MEM_MODEL to "haiku", or CLAUDE_MEM_TIER_ROUTING_ENABLED to "false". If your data dir is not ~/.claude-mem, use your own.'
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemRoutingIneffective.html
  - name: claude-mem-version
    interval: 1m
    rules:
      - alert: ClaudeMemVersionBehind
        expr: |-
          max by (job, instance) (((claude_mem_version_releases_behind > 0) and on (job, instance) ((timestamp(claude_mem_version_behind_since_timestamp_seconds) - on (job, instance) claude_mem_version_behind_since_timestamp_seconds) >= 2592000)) or on (job, instance) ((claude_mem_version_releases_behind >= 10) unless on (job, instance) ((timestamp(claude_mem_version_behind_since_timestamp_seconds) - on (job, instance) claude_mem_version_behind_since_timestamp_seconds) < 1814400)))
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemVersionBehind", alertstate="firing"})
            unless on (job, instance) ((max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"registry"} == 0)) unless on (job, instance) (claude_mem_version_latest_info unless on (job, instance) claude_mem_version_releases_behind))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="registry"}[7d])
          )
        for: 5m
        labels:
          severity: warning
          failure: version
        annotations:
          summary: claude-mem is well behind its latest release.
          description: '{{ $machine := printf "job=%q, instance=%q" $labels.job $labels.instance }}{{ $asOf := "%s" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~"registry"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~"registry"}[7d]))` $machine | query }}{{ $asOf = printf "last_over_time((%%s)[10m:1m] @ %.0f)" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: Version {{ with printf `max by (job, instance, version) (claude_mem_version_info{%[1]s, source="running"}) or (max by (job, instance, version) (claude_mem_version_info{%[1]s, source="installed"}) unless on (job, instance) max by (job, instance) (max by (job, instance, version) (claude_mem_version_info{%[1]s, source="running"})))` $machine | printf $asOf | query }}{{ first . | label "version" }}{{ else }}unknown{{ end }} is behind {{ with printf `claude_mem_version_latest_info{%[1]s}` $machine | printf $asOf | query }}{{ first . | label "version" }}{{ else }}unknown{{ end }} (releases: {{ with printf `claude_mem_version_releases_behind{%[1]s}` $machine | printf $asOf | query }}{{ first . | value | printf "%.0f" }}{{ else }}unknown{{ end }}, days: {{ with printf `(timestamp(claude_mem_version_behind_since_timestamp_seconds{%[1]s}) - on (job, instance) claude_mem_version_behind_since_timestamp_seconds{%[1]s}) / 86400` $machine | printf $asOf | query }}{{ first . | value | printf "%.0f" }}{{ else }}unknown{{ end }}). Fix: Run `npx claude-mem@latest install`.'
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemVersionBehind.html
      - alert: ClaudeMemVersionFaulty
        expr: |-
          max by (job, instance) (claude_mem_version_faulty == 1)
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemVersionFaulty", alertstate="firing"})
            unless on (job, instance) ((max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"version"} == 0)) unless on (job, instance) (claude_mem_collector_success{collector="version"} unless on (job, instance) claude_mem_version_faulty))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="version"}[7d])
          )
        for: 5m
        labels:
          severity: critical
          failure: version
        annotations:
          summary: This claude-mem release is known to be broken.
          description: '{{ $machine := printf "job=%q, instance=%q" $labels.job $labels.instance }}{{ $asOf := "%s" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~"version"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~"version"}[7d]))` $machine | query }}{{ $asOf = printf "last_over_time((%%s)[10m:1m] @ %.0f)" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: Version {{ with printf `max by (job, instance, version) (claude_mem_version_info{%[1]s, source="running"}) or (max by (job, instance, version) (claude_mem_version_info{%[1]s, source="installed"}) unless on (job, instance) max by (job, instance) (max by (job, instance, version) (claude_mem_version_info{%[1]s, source="running"})))` $machine | printf $asOf | query }}{{ first . | label "version" }}{{ else }}unknown{{ end }} shipped without a file it needs, and indexes no observation. Fix: Run `npx claude-mem@latest install`.'
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemVersionFaulty.html
  - name: claude-mem-backfill
    interval: 1m
    rules:
      - alert: ClaudeMemBackfillStalled
        expr: |-
          (sum by (job, instance, kind) (claude_mem_unindexed_rows{state="backlog"}) >= 20)
          and count_over_time((
            (sum by (job, instance, kind) (claude_mem_unindexed_rows{state="backlog"}) >= 20)
            unless (
              max_over_time((((sum by (job, instance, kind) (claude_mem_unindexed_rows{state="backlog"}) < 20) or (sum by (job, instance, kind) (claude_mem_unindexed_rows{state="backlog"}) and on (job, instance) (sum by (job, instance) (sum by (job, instance, kind) (claude_mem_unindexed_rows{state="backlog"})) < sum by (job, instance) (sum by (job, instance, kind) (claude_mem_unindexed_rows{state="backlog"} offset 10m))))) * 0 + time())[98h:10m] @ end())
              and last_over_time((sum by (job, instance, kind) (claude_mem_unindexed_rows{state="backlog"}) >= 20)[98h:10m] @ end())
            ) >= time()
          )[98h:10m]) > 12
          or (
            max by (job, instance, kind) (ALERTS{alertname="ClaudeMemBackfillStalled", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"index"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="index"}[7d])
          )
        labels:
          severity: warning
          failure: backfill
        annotations:
          summary: Rows are waiting for a backfill that is not running.
          description: '{{ $machine := printf "job=%q, instance=%q" $labels.job $labels.instance }}{{ $asOf := "%s" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~"index"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~"index"}[7d]))` $machine | query }}{{ $asOf = printf "last_over_time((%%s)[10m:1m] @ %.0f)" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: {{ with printf `sum by (job, instance, kind) (claude_mem_unindexed_rows{%[1]s, kind=%[2]q, state="backlog"})` $machine $labels.kind | printf $asOf | query }}{{ first . | value | printf "%.0f" }}{{ else }}unknown{{ end }} of {{ with printf `sum by (job, instance, kind) (claude_mem_indexable_rows{%[1]s, kind=%[2]q})` $machine $labels.kind | printf $asOf | query }}{{ first . | value | printf "%.0f" }}{{ else }}unknown{{ end }} {{ $labels.kind }} rows wait to be indexed, and the backlog is not shrinking. Fix: Backfill runs only when the worker starts: run `npx claude-mem restart`. During a quota cooldown, wait for it to end instead.'
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemBackfillStalled.html
      - alert: ClaudeMemRowsStranded
        expr: |-
          (sum by (job, instance, project) (claude_mem_unindexed_rows{state="stranded", project!="(other)"}) >= 10)
          and count_over_time((
            (sum by (job, instance, project) (claude_mem_unindexed_rows{state="stranded", project!="(other)"}) >= 10)
            unless (
              max_over_time((((sum by (job, instance, project) (claude_mem_unindexed_rows{state="stranded", project!="(other)"}) < 10) or (sum by (job, instance, project) (claude_mem_unindexed_rows{state="stranded", project!="(other)"}) and (sum by (job, instance, project) (claude_mem_unindexed_rows{state="stranded", project!="(other)"}) < sum by (job, instance, project) (claude_mem_unindexed_rows{state="stranded", project!="(other)"} offset 10m)))) * 0 + time())[5790m:10m] @ end())
              and last_over_time((sum by (job, instance, project) (claude_mem_unindexed_rows{state="stranded", project!="(other)"}) >= 10)[5790m:10m] @ end())
            ) >= time()
          )[5790m:10m]) > 3
          or (
            max by (job, instance, project) (ALERTS{alertname="ClaudeMemRowsStranded", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"index"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="index"}[7d])
          )
        labels:
          severity: warning
          failure: backfill
        annotations:
          summary: Rows lie behind a false watermark, where no restart will index them.
          description: "{{ $machine := printf \"job=%q, instance=%q\" $labels.job $labels.instance }}{{ $asOf := \"%s\" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~\"index\"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~\"index\"}[7d]))` $machine | query }}{{ $asOf = printf \"last_over_time((%%s)[10m:1m] @ %.0f)\" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: {{ with printf `sum by (job, instance, project) (claude_mem_unindexed_rows{%[1]s, project=%[2]q, state=\"stranded\", project!=\"(other)\"})` $machine $labels.project | printf $asOf | query }}{{ first . | value | printf \"%.0f\" }}{{ else }}unknown{{ end }} of {{ with printf `sum by (job, instance, project) (claude_mem_indexable_rows{%[1]s, project=%[2]q})` $machine $labels.project | printf $asOf | query }}{{ first . | value | printf \"%.0f\" }}{{ else }}unknown{{ end }} rows in {{ $labels.project }} are stranded behind the watermark. Fix: On claude-mem 13.12.2 or later (upgrade first if older), run `npx claude-mem stop && rm -f ~/.claude-mem/chroma-sync-state.json && npx claude-mem start`. That deletes only backfill's watermarks, which are rebuilt from the index. Close Claude Code first, so that no hook starts the worker midway. Stopping drops the worker's queue, so wait out any quota cooldown. If your data dir is not ~/.claude-mem, use your own."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemRowsStranded.html
  - name: claude-mem-disk
    interval: 1m
    rules:
      - alert: ClaudeMemDiskReclaimable
        expr: |-
          (sum by (job, instance) (claude_mem_disk_reclaimable_bytes) >= 250000000)
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemDiskReclaimable", alertstate="firing"})
            unless on (job, instance) ((max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"disk"} == 0)) unless (sum by (job, instance) (claude_mem_disk_reclaimable_bytes) unless sum by (job, instance) (claude_mem_disk_reclaimable_bytes{component=~"database"})))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="disk"}[7d])
          )
        for: 5m
        labels:
          severity: warning
          failure: disk
        annotations:
          summary: claude-mem keeps files that nothing will read again.
          description: "{{ $machine := printf \"job=%q, instance=%q\" $labels.job $labels.instance }}{{ $asOf := \"%s\" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~\"disk\"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~\"disk\"}[7d]))` $machine | query }}{{ $asOf = printf \"last_over_time((%%s)[10m:1m] @ %.0f)\" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: {{ with printf `sum by (job, instance) (claude_mem_disk_reclaimable_bytes{%[1]s})` $machine | printf $asOf | query }}{{ first . | value | humanize }}B{{ else }}unknown{{ end }} of {{ with printf `sum by (job, instance) (claude_mem_disk_bytes{%[1]s} or on (job, instance, component) claude_mem_external_disk_bytes{%[1]s})` $machine | printf $asOf | query }}{{ first . | value | humanize }}B{{ else }}unknown{{ end }} is dead weight: old logs {{ with printf `sum by (job, instance) (claude_mem_disk_reclaimable_bytes{%[1]s, component=~\"logs\"})` $machine | printf $asOf | query }}{{ first . | value | humanize }}B{{ else }}unknown{{ end }}, migration copies {{ with printf `sum by (job, instance) (claude_mem_disk_reclaimable_bytes{%[1]s, component=~\"backups\"})` $machine | printf $asOf | query }}{{ first . | value | humanize }}B{{ else }}unknown{{ end }}, the rest {{ with printf `sum by (job, instance) (claude_mem_disk_reclaimable_bytes{%[1]s, component=~\"database|plugin_cache|observer_transcripts\"})` $machine | printf $asOf | query }}{{ first . | value | humanize }}B{{ else }}unknown{{ end }}. Fix: `find ~/.claude-mem/logs/ -name '*.log' -mtime +29 -delete` deletes the old logs. `find ~/.claude-mem/ -maxdepth 2 -type f \\( -name 'claude-mem.db.bak-*' -o -name 'claude-mem-pre-*' \\) -mtime +13 -delete` deletes the old migration copies. The runbook covers the rest. If your data dir is not ~/.claude-mem, use your own."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemDiskReclaimable.html
      - alert: ClaudeMemIndexBloated
        expr: |-
          ((max by (job, instance) (claude_mem_disk_bytes{component="index"}) > 2000000000) and ((max by (job, instance) (claude_mem_disk_bytes{component="index"}) / max by (job, instance) (claude_mem_disk_bytes{component="database"})) > 20))
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemIndexBloated", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"disk"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="disk"}[7d])
          )
        for: 5m
        labels:
          severity: warning
          failure: disk
        annotations:
          summary: The index is far larger than its content explains.
          description: "{{ $machine := printf \"job=%q, instance=%q\" $labels.job $labels.instance }}{{ $asOf := \"%s\" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~\"disk\"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~\"disk\"}[7d]))` $machine | query }}{{ $asOf = printf \"last_over_time((%%s)[10m:1m] @ %.0f)\" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: The index takes {{ with printf `max by (job, instance) (claude_mem_disk_bytes{%[1]s, component=\"index\"})` $machine | printf $asOf | query }}{{ first . | value | humanize }}B{{ else }}unknown{{ end }} beside a database of {{ with printf `max by (job, instance) (claude_mem_disk_bytes{%[1]s, component=\"database\"})` $machine | printf $asOf | query }}{{ first . | value | humanize }}B{{ else }}unknown{{ end }}; 4 or 5 times is usual. Fix: Run `npx claude-mem@latest install`, then `npx claude-mem stop && rm -rf ~/.claude-mem/chroma ~/.claude-mem/chroma-sync-state.json && npx claude-mem start`. That deletes the index, which backfill rebuilds from the database at about 215 observations a minute. Close Claude Code first, so that no hook starts the worker midway. Stopping drops the worker's queue, so wait out any quota cooldown. If your data dir is not ~/.claude-mem, use your own."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemIndexBloated.html
      - alert: ClaudeMemDiskFilling
        expr: |-
          max by (job, instance) (((sum by (job, instance) (claude_mem_disk_bytes or on (job, instance, component) claude_mem_external_disk_bytes) - min_over_time(sum by (job, instance) (claude_mem_disk_bytes or on (job, instance, component) claude_mem_external_disk_bytes)[1d:10m])) >= 1000000000) and on (job, instance) (claude_mem_filesystem_avail_bytes < on (job, instance) ((sum by (job, instance) (claude_mem_disk_bytes or on (job, instance, component) claude_mem_external_disk_bytes) - min_over_time(sum by (job, instance) (claude_mem_disk_bytes or on (job, instance, component) claude_mem_external_disk_bytes)[1d:10m])) * 3)))
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemDiskFilling", alertstate="firing"})
            unless on (job, instance) (((max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"disk"} == 0)) unless (((sum by (job, instance) (claude_mem_disk_bytes or on (job, instance, component) claude_mem_external_disk_bytes) >= 1000000000) and on (job, instance) (claude_mem_filesystem_avail_bytes < on (job, instance) (sum by (job, instance) (claude_mem_disk_bytes or on (job, instance, component) claude_mem_external_disk_bytes) * 3))) unless on (job, instance) (sum by (job, instance) (claude_mem_disk_bytes or on (job, instance, component) claude_mem_external_disk_bytes) - min_over_time(sum by (job, instance) (claude_mem_disk_bytes or on (job, instance, component) claude_mem_external_disk_bytes)[1d:10m])))) unless on (job, instance) (((sum by (job, instance) (claude_mem_disk_bytes or on (job, instance, component) claude_mem_external_disk_bytes) - min_over_time(sum by (job, instance) (claude_mem_disk_bytes or on (job, instance, component) claude_mem_external_disk_bytes)[6d:10m])) >= 1000000000) and on (job, instance) (claude_mem_filesystem_avail_bytes < on (job, instance) ((sum by (job, instance) (claude_mem_disk_bytes or on (job, instance, component) claude_mem_external_disk_bytes) - min_over_time(sum by (job, instance) (claude_mem_disk_bytes or on (job, instance, component) claude_mem_external_disk_bytes)[6d:10m])) * 3))))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="disk"}[7d])
          )
        for: 5m
        labels:
          severity: critical
          failure: disk
        annotations:
          summary: claude-mem is about to fill the disk.
          description: '{{ $machine := printf "job=%q, instance=%q" $labels.job $labels.instance }}{{ $asOf := "%s" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~"disk"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~"disk"}[7d]))` $machine | query }}{{ $asOf = printf "last_over_time((%%s)[10m:1m] @ %.0f)" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: claude-mem grew by {{ with printf `sum by (job, instance) (claude_mem_disk_bytes{%[1]s} or on (job, instance, component) claude_mem_external_disk_bytes{%[1]s}) - min_over_time(sum by (job, instance) (claude_mem_disk_bytes{%[1]s} or on (job, instance, component) claude_mem_external_disk_bytes{%[1]s})[1d:10m])` $machine | printf $asOf | query }}{{ first . | value | humanize }}B{{ else }}unknown{{ end }} in 1 day, and {{ with printf `claude_mem_filesystem_avail_bytes{%[1]s}` $machine | printf $asOf | query }}{{ first . | value | humanize }}B{{ else }}unknown{{ end }} is free. Fix: Stop the growth with `npx claude-mem stop`, find it with `du -sh ~/.claude-mem/*`, free some space, then run `npx claude-mem@latest install`. If your data dir is not ~/.claude-mem, use your own.'
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemDiskFilling.html
  - name: claude-mem-capture
    interval: 1m
    rules:
      - alert: ClaudeMemCaptureStalled
        expr: |-
          max by (job, instance) ((claude_mem_prompts_since_last_observation >= 50) or on (job, instance) ((claude_mem_unanswered_prompts >= 10) and on (job, instance) (claude_mem_unanswered_sessions >= 3)))
          and count_over_time((
            max by (job, instance) ((claude_mem_prompts_since_last_observation >= 50) or on (job, instance) ((claude_mem_unanswered_prompts >= 10) and on (job, instance) (claude_mem_unanswered_sessions >= 3)))
            unless (
              max_over_time((max by (job, instance) (claude_mem_prompts_since_last_observation unless on (job, instance) ((claude_mem_prompts_since_last_observation >= 50) or on (job, instance) ((claude_mem_unanswered_prompts >= 10) and on (job, instance) (claude_mem_unanswered_sessions >= 3)))) * 0 + time())[97h:10m] @ end())
              and last_over_time(max by (job, instance) ((claude_mem_prompts_since_last_observation >= 50) or on (job, instance) ((claude_mem_unanswered_prompts >= 10) and on (job, instance) (claude_mem_unanswered_sessions >= 3)))[97h:10m] @ end())
            ) >= time()
          )[97h:10m]) > 6
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemCaptureStalled", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"capture"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="capture"}[7d])
          )
        labels:
          severity: critical
          failure: capture
        annotations:
          summary: Prompts keep arriving, and nothing is remembered.
          description: "{{ $machine := printf \"job=%q, instance=%q\" $labels.job $labels.instance }}{{ $asOf := \"%s\" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~\"capture\"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~\"capture\"}[7d]))` $machine | query }}{{ $asOf = printf \"last_over_time((%%s)[10m:1m] @ %.0f)\" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: {{ with printf `claude_mem_prompts_since_last_observation{%[1]s}` $machine | printf $asOf | query }}{{ first . | value | printf \"%.0f\" }}{{ else }}unknown{{ end }} prompts in {{ with printf `claude_mem_sessions_since_last_observation{%[1]s}` $machine | printf $asOf | query }}{{ first . | value | printf \"%.0f\" }}{{ else }}unknown{{ end }} sessions have come since the last observation. Fix: Most often the observer's login has expired: run `claude`, then `/login`, or renew the provider's key. If the quota is spent, leave the worker running: it resumes after its cooldown."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemCaptureStalled.html
      - alert: ClaudeMemObserverFailing
        expr: |-
          max by (job, instance) (((claude_mem_observer_consecutive_failures >= 3) and on (job, instance) ((timestamp(claude_mem_observer_last_failure_timestamp_seconds) - on (job, instance) claude_mem_observer_last_failure_timestamp_seconds) < 7200)) unless on (job, instance) (claude_mem_observer_last_success_timestamp_seconds >= on (job, instance) claude_mem_observer_last_failure_timestamp_seconds))
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemObserverFailing", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"capture"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="capture"}[7d])
          )
        for: 5m
        labels:
          severity: warning
          failure: capture
        annotations:
          summary: The observer's calls to its model fail.
          description: "{{ $machine := printf \"job=%q, instance=%q\" $labels.job $labels.instance }}{{ $asOf := \"%s\" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~\"capture\"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~\"capture\"}[7d]))` $machine | query }}{{ $asOf = printf \"last_over_time((%%s)[10m:1m] @ %.0f)\" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: The observer's last {{ with printf `claude_mem_observer_consecutive_failures{%[1]s}` $machine | printf $asOf | query }}{{ first . | value | printf \"%.0f\" }}{{ else }}unknown{{ end }} calls failed. Fix: Read lastErrorMessage in ~/.claude-mem/observer-health.json. Most often the observer's login has expired: run `claude`, then `/login`, or renew the provider's key. If the quota is spent, leave the worker running: it resumes after its cooldown. If your data dir is not ~/.claude-mem, use your own."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemObserverFailing.html
      - alert: ClaudeMemFullTextGap
        expr: |-
          max by (job, instance, kind) ((claude_mem_fulltext_missing_rows and on (job, instance) (sum by (job, instance) (claude_mem_fulltext_missing_rows) >= 5)) > 0)
          or (
            max by (job, instance, kind) (ALERTS{alertname="ClaudeMemFullTextGap", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"fulltext"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="fulltext"}[7d])
          )
        for: 5m
        labels:
          severity: warning
          failure: capture
        annotations:
          summary: Keyword search misses some rows.
          description: "{{ $machine := printf \"job=%q, instance=%q\" $labels.job $labels.instance }}{{ $asOf := \"%s\" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~\"fulltext\"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~\"fulltext\"}[7d]))` $machine | query }}{{ $asOf = printf \"last_over_time((%%s)[10m:1m] @ %.0f)\" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: Keyword search cannot find {{ with printf `claude_mem_fulltext_missing_rows{%[1]s, kind=%[2]q}` $machine $labels.kind | printf $asOf | query }}{{ first . | value | printf \"%.0f\" }}{{ else }}unknown{{ end }} {{ $labels.kind }} rows. Fix: Rebuild the keyword index, which deletes no row: `npx claude-mem stop; for t in observations session_summaries user_prompts; do sqlite3 ~/.claude-mem/claude-mem.db \"INSERT INTO ${t}_fts(${t}_fts) VALUES('rebuild')\"; done; npx claude-mem start`. Close Claude Code first, so that no hook starts the worker midway. Stopping drops the worker's queue, so wait out any quota cooldown. If your data dir is not ~/.claude-mem, use your own."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemFullTextGap.html
  - name: claude-mem-worker
    interval: 1m
    rules:
      - alert: ClaudeMemWorkerUnreachable
        expr: |-
          max by (job, instance) (((claude_mem_hook_consecutive_failures >= 3) and on (job, instance) ((timestamp(claude_mem_hook_last_failure_timestamp_seconds) - on (job, instance) claude_mem_hook_last_failure_timestamp_seconds) < 3600)) and on (job, instance) (claude_mem_worker_up == 0))
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemWorkerUnreachable", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"worker|capture"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="worker"}[7d])
          )
        for: 5m
        labels:
          severity: critical
          failure: worker
        annotations:
          summary: Hooks cannot reach the worker, so nothing is recorded.
          description: '{{ $machine := printf "job=%q, instance=%q" $labels.job $labels.instance }}{{ $asOf := "%s" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~"worker|capture"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~"worker|capture"}[7d]))` $machine | query }}{{ $asOf = printf "last_over_time((%%s)[10m:1m] @ %.0f)" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: The last {{ with printf `claude_mem_hook_consecutive_failures{%[1]s}` $machine | printf $asOf | query }}{{ first . | value | printf "%.0f" }}{{ else }}unknown{{ end }} hooks could not reach the worker, and it is still down. Fix: Run `npx claude-mem restart`. If the worker does not stay up, run `npx claude-mem@latest install`.'
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemWorkerUnreachable.html
      - alert: ClaudeMemWorkerNotReady
        expr: |-
          max by (job, instance) ((claude_mem_worker_ready == 0) and on (job, instance) (claude_mem_worker_up == 1))
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemWorkerNotReady", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"worker"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="worker"}[7d])
          )
        for: 10m
        labels:
          severity: warning
          failure: worker
        annotations:
          summary: The worker answers, but never finished starting.
          description: 'On {{ $labels.instance }}: The worker says "ok", but it has not initialised and stores nothing. Fix: Run `npx claude-mem restart`. If it happens again, the newest file in ~/.claude-mem/logs says why; then run `npx claude-mem@latest install`. If your data dir is not ~/.claude-mem, use your own.'
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemWorkerNotReady.html
      - alert: ClaudeMemWorkerRestarting
        expr: |-
          max by (job, instance) (((((changes(claude_mem_worker_last_launch_timestamp_seconds[30m]) >= on (job, instance) changes(claude_mem_worker_start_time_seconds[30m])) or on (job, instance) changes(claude_mem_worker_start_time_seconds[30m])) or on (job, instance) changes(claude_mem_worker_last_launch_timestamp_seconds[30m])) > 5) and on (job, instance) (((timestamp(claude_mem_worker_last_launch_timestamp_seconds) - on (job, instance) claude_mem_worker_last_launch_timestamp_seconds) < 900) or on (job, instance) ((timestamp(claude_mem_worker_start_time_seconds) - on (job, instance) claude_mem_worker_start_time_seconds) < 900)))
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemWorkerRestarting", alertstate="firing"})
            unless on (job, instance) ((max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"worker"} == 0)) unless on (job, instance) (((timestamp(claude_mem_worker_last_launch_timestamp_seconds) - on (job, instance) claude_mem_worker_last_launch_timestamp_seconds) < 900) or on (job, instance) ((timestamp(claude_mem_worker_start_time_seconds) - on (job, instance) claude_mem_worker_start_time_seconds) < 900)))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="worker"}[7d])
          )
        for: 5m
        labels:
          severity: warning
          failure: worker
        annotations:
          summary: The worker is in a restart loop.
          description: '{{ $machine := printf "job=%q, instance=%q" $labels.job $labels.instance }}{{ $asOf := "%s" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~"worker"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~"worker"}[7d]))` $machine | query }}{{ $asOf = printf "last_over_time((%%s)[10m:1m] @ %.0f)" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: The worker keeps restarting, and loses its queue each time. Starts seen in 30 minutes: {{ with printf `((changes(claude_mem_worker_last_launch_timestamp_seconds{%[1]s}[30m]) >= on (job, instance) changes(claude_mem_worker_start_time_seconds{%[1]s}[30m])) or on (job, instance) changes(claude_mem_worker_start_time_seconds{%[1]s}[30m])) or on (job, instance) changes(claude_mem_worker_last_launch_timestamp_seconds{%[1]s}[30m])` $machine | printf $asOf | query }}{{ first . | value | printf "%.0f" }}{{ else }}unknown{{ end }}. Fix: Two installed versions may be replacing each other: close every Claude Code window, then run `npx claude-mem@latest install`.'
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemWorkerRestarting.html
      - alert: ClaudeMemWorkerStoreMismatch
        expr: |-
          max by (job, instance) (claude_mem_worker_store_mismatch == 1)
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemWorkerStoreMismatch", alertstate="firing"})
            unless on (job, instance) ((max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"worker"} == 0)) unless on (job, instance) ((claude_mem_worker_ready == 1) unless on (job, instance) claude_mem_worker_store_mismatch))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="worker"}[7d])
          )
        for: 5m
        labels:
          severity: warning
          failure: worker
        annotations:
          summary: The worker writes to another data dir than the one watched.
          description: "On {{ $labels.instance }}: The worker on this port serves another data dir, so new memories go elsewhere. Fix: If that other folder is the right one, give it to the exporter with --data-dir. If not, correct CLAUDE_MEM_DATA_DIR or CLAUDE_MEM_WORKER_PORT and run `npx claude-mem restart`."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemWorkerStoreMismatch.html
      - alert: ClaudeMemQueueStuck
        expr: |-
          max by (job, instance) ((claude_mem_worker_queue_depth > 0) unless on (job, instance) ((timestamp(claude_mem_last_stored_timestamp_seconds{kind=~"observation|summary"}) - on (job, instance, kind) claude_mem_last_stored_timestamp_seconds{kind=~"observation|summary"}) < 3600))
          and count_over_time((
            max by (job, instance) (claude_mem_worker_queue_depth > 0)
            unless (
              max_over_time((max by (job, instance) (((min_over_time(claude_mem_worker_queue_depth[10m]) == 0) or on (job, instance) (claude_mem_worker_up == 0)) or on (job, instance) ((timestamp(claude_mem_last_stored_timestamp_seconds{kind=~"observation|summary"}) - on (job, instance, kind) claude_mem_last_stored_timestamp_seconds{kind=~"observation|summary"}) < 1200)) * 0 + time())[97h:10m] @ end())
              and last_over_time(max by (job, instance) (claude_mem_worker_queue_depth > 0)[97h:10m] @ end())
            ) >= time()
          )[97h:10m]) > 6
          or (
            max by (job, instance) (ALERTS{alertname="ClaudeMemQueueStuck", alertstate="firing"})
            unless on (job, instance) ((max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"store|worker"} == 0)) unless on (job, instance) ((claude_mem_worker_ready == 1) unless on (job, instance) claude_mem_worker_queue_depth))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="store"}[7d])
          )
        labels:
          severity: warning
          failure: worker
        annotations:
          summary: The worker's queue does not drain.
          description: "{{ $machine := printf \"job=%q, instance=%q\" $labels.job $labels.instance }}{{ $asOf := \"%s\" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~\"store|worker\"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~\"store|worker\"}[7d]))` $machine | query }}{{ $asOf = printf \"last_over_time((%%s)[10m:1m] @ %.0f)\" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: {{ with printf `claude_mem_worker_queue_depth{%[1]s}` $machine | printf $asOf | query }}{{ first . | value | printf \"%.0f\" }}{{ else }}unknown{{ end }} messages are queued, and nothing is being stored. Fix: Check the observer's login with `claude` and `/login`. Failing that, run `npx claude-mem restart`, which drops the queued messages. During a quota cooldown, wait for it to end instead."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemQueueStuck.html
      - alert: ClaudeMemProcessLeak
        expr: |-
          max by (job, instance, role) ((((claude_mem_processes{role="chroma"} > 6) or on (job, instance, role) (claude_mem_processes{role="observer"} > on (job, instance) group_left () (claude_mem_observers_allowed * 2))) or on (job, instance, role) (claude_mem_process_resident_memory_bytes{role="worker"} > 1500000000)) or on (job, instance, role) (claude_mem_process_resident_memory_bytes{role="chroma"} > 4000000000))
          or (
            max by (job, instance, role) (ALERTS{alertname="ClaudeMemProcessLeak", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"process"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="process"}[7d])
          )
        for: 15m
        labels:
          severity: warning
          failure: worker
        annotations:
          summary: claude-mem is leaking processes or memory.
          description: "{{ $machine := printf \"job=%q, instance=%q\" $labels.job $labels.instance }}{{ $asOf := \"%s\" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~\"process\"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~\"process\"}[7d]))` $machine | query }}{{ $asOf = printf \"last_over_time((%%s)[10m:1m] @ %.0f)\" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: The {{ $labels.role }} processes number {{ with printf `claude_mem_processes{%[1]s, role=%[2]q}` $machine $labels.role | printf $asOf | query }}{{ first . | value | printf \"%.0f\" }}{{ else }}unknown{{ end }} and use {{ with printf `claude_mem_process_resident_memory_bytes{%[1]s, role=%[2]q}` $machine $labels.role | printf $asOf | query }}{{ first . | value | humanize }}B{{ else }}unknown{{ end }}. Fix: Run `npx claude-mem stop`, which drops its queue. List what is left with `ps -Aww -o pid,args | grep '[c]hroma-mcp'`, and end by pid those that name ~/.claude-mem/chroma. Then run `npx claude-mem@latest install`. If your data dir is not ~/.claude-mem, use your own."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemProcessLeak.html
  - name: claude-mem-native
    interval: 1m
    rules:
      - alert: ClaudeMemNativeMemoryTruncated
        expr: |-
          max by (job, instance, project) ((claude_mem_native_memory_bytes{project!="(other)"} > 25000) or on (job, instance, project) (claude_mem_native_memory_lines{project!="(other)"} > 200))
          or (
            max by (job, instance, project) (ALERTS{alertname="ClaudeMemNativeMemoryTruncated", alertstate="firing"})
            unless on (job, instance) (max by (job, instance) (claude_mem_collector_success) unless on (job, instance) (claude_mem_collector_success{collector=~"native"} == 0))
            and on (job, instance) last_over_time(claude_mem_collector_success{collector="native"}[7d])
          )
        for: 5m
        labels:
          severity: info
          failure: native
        annotations:
          summary: Claude Code loads only the start of a MEMORY.md.
          description: '{{ $machine := printf "job=%q, instance=%q" $labels.job $labels.instance }}{{ $asOf := "%s" }}{{ if not (printf `min(claude_mem_collector_success{%s, collector=~"native"}) == 1` $machine | query) }}{{ range printf `min(last_over_time(claude_mem_collector_last_success_timestamp_seconds{%s, collector=~"native"}[7d]))` $machine | query }}{{ $asOf = printf "last_over_time((%%s)[10m:1m] @ %.0f)" (value .) }}{{ end }}{{ end }}On {{ $labels.instance }}: MEMORY.md of {{ $labels.project }} has {{ with printf `claude_mem_native_memory_lines{%[1]s, project=%[2]q, project!="(other)"}` $machine $labels.project | printf $asOf | query }}{{ first . | value | printf "%.0f" }}{{ else }}unknown{{ end }} lines and {{ with printf `claude_mem_native_memory_bytes{%[1]s, project=%[2]q, project!="(other)"}` $machine $labels.project | printf $asOf | query }}{{ first . | value | humanize }}B{{ else }}unknown{{ end }}; Claude Code stops at 200 lines or 25 kB. Fix: In that project, run `/memory` in Claude Code, and move detail from MEMORY.md into files beside it.'
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemNativeMemoryTruncated.html
  - name: claude-mem-exporter
    interval: 1m
    rules:
      - alert: ClaudeMemCollectorFailing
        expr: |-
          max by (job, instance, collector) (claude_mem_collector_success == 0)
          or (
            max by (job, instance, collector) (ALERTS{alertname="ClaudeMemCollectorFailing", alertstate="firing"})
            unless on (job, instance) max by (job, instance) (claude_mem_collector_success)
            and on (job, instance) last_over_time(claude_mem_collector_success[7d])
          )
        for: 30m
        labels:
          severity: warning
          failure: exporter
        annotations:
          summary: The exporter cannot read one of its sources.
          description: "On {{ $labels.instance }}: The {{ $labels.collector }} collector cannot read its source, so its alerts cannot fire. Fix: Run `claude-mem-exporter check` on that machine, or open the exporter's page: both name the cause and what to do."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemCollectorFailing.html
      - alert: ClaudeMemExporterUnseen
        expr: (max by (job, instance) (last_over_time(claude_mem_exporter_build_info[35d])) unless max by (job, instance) (last_over_time(claude_mem_exporter_build_info[5d])))
        for: 5m
        labels:
          severity: info
          failure: exporter
        annotations:
          summary: A machine has not been scraped for days.
          description: "On {{ $labels.instance }}: There has been no good scrape for 5 days, so nothing is known about claude-mem there. Fix: If the machine is in use, start the exporter; `claude-mem-exporter service` keeps it running."
          runbook_url: http://127.0.0.1:19777/runbooks/ClaudeMemExporterUnseen.html
