# The stack on a made-up install, on any system: `docker compose -f deploy/compose.demo.yml up -d`.
# It mounts nothing of yours, and keeps its own volumes.
name: claude-mem-demo

services:
  exporter:
    extends: { file: ../docker-compose.yml, service: exporter }
    network_mode: service:prometheus
    command: [demo, '--web.listen-address=:19777']
    user: node
    environment: !override { CLAUDE_MEM_EXPORTER_COLLECTOR_PROCESS: 'false' }
    volumes: !reset []
    tmpfs: [/tmp]

  prometheus:
    extends: { file: compose.desktop.yml, service: prometheus }
    ports: [127.0.0.1:19777:19777]
    volumes:
      - ./targets/loopback:/etc/claude-mem/targets:ro

  alertmanager:
    extends: { file: compose.desktop.yml, service: alertmanager }

  grafana:
    extends: { file: compose.desktop.yml, service: grafana }

volumes:
  prometheus:
  alertmanager:
  grafana:
