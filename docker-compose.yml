# The whole stack, for Linux: `docker compose up -d`, then open http://127.0.0.1:3000.
# claude-mem's worker listens on loopback only, so these share the host's network and listen on loopback too.
name: claude-mem-monitoring

services:
  exporter:
    build: { context: ., dockerfile: deploy/Dockerfile }
    network_mode: host
    user: ${CLAUDE_MEM_UID:-1000}:${CLAUDE_MEM_GID:-1000}
    environment:
      HOME: ${HOME}
      CLAUDE_MEM_DATA_DIR: ${CLAUDE_MEM_DATA_DIR:-${HOME}/.claude-mem}
      CLAUDE_CONFIG_DIR: ${CLAUDE_CONFIG_DIR:-${HOME}/.claude}
      # A container cannot see the host's processes.
      CLAUDE_MEM_EXPORTER_COLLECTOR_PROCESS: 'false'
      CLAUDE_MEM_EXPORTER_PROJECTS_NAMES:
      CLAUDE_MEM_EXPORTER_PROJECTS_SALT:
      CLAUDE_MEM_EXPORTER_REGISTRY_URL:
      HTTPS_PROXY:
      NO_PROXY:
    # The same paths as on the host, since the worker and the transcripts name them.
    volumes:
      - type: bind
        source: ${CLAUDE_MEM_DATA_DIR:-${HOME}/.claude-mem}
        target: ${CLAUDE_MEM_DATA_DIR:-${HOME}/.claude-mem}
        read_only: true
        bind: { create_host_path: false }
      - type: bind
        source: ${CLAUDE_CONFIG_DIR:-${HOME}/.claude}
        target: ${CLAUDE_CONFIG_DIR:-${HOME}/.claude}
        read_only: true
        bind: { create_host_path: false }
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped
    healthcheck:
      test:
        [
          CMD,
          node,
          -e,
          "fetch('http://127.0.0.1:19777/-/healthy').then(({ ok }) => process.exit(ok ? 0 : 1))",
        ]
      interval: 1m

  prometheus:
    image: prom/prometheus:v3.13.2
    network_mode: host
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
      - --web.listen-address=127.0.0.1:9090
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - ./deploy/targets/loopback:/etc/claude-mem/targets:ro
      - ./alerts:/etc/claude-mem/alerts:ro
      - prometheus:/prometheus
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, http://127.0.0.1:9090/-/healthy]
      interval: 1m

  alertmanager:
    image: prom/alertmanager:v0.34.0
    network_mode: host
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --web.listen-address=127.0.0.1:9093
      # Clustering would listen on every interface.
      - --cluster.listen-address=
    volumes:
      - ./deploy/alertmanager:/etc/alertmanager:ro
      - alertmanager:/alertmanager
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, http://127.0.0.1:9093/-/healthy]
      interval: 1m

  grafana:
    image: grafana/grafana:13.2.0
    network_mode: host
    environment:
      GF_SERVER_HTTP_ADDR: 127.0.0.1
      # There is no account and so no password. Whoever is on this machine may look, as with Prometheus.
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: 'true'
      GF_AUTH_DISABLE_LOGIN_FORM: 'true'
      GF_AUTH_BASIC_ENABLED: 'false'
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/claude-mem/dashboards/claude-mem-overview.json
    volumes:
      - ./deploy/grafana:/etc/grafana/provisioning:ro
      - ./dashboards:/etc/claude-mem/dashboards:ro
      - grafana:/var/lib/grafana
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, http://127.0.0.1:3000/api/health]
      interval: 1m

volumes:
  prometheus:
  alertmanager:
  grafana:
