# For macOS and Windows: `docker compose -f deploy/compose.desktop.yml up -d`, with the exporter on the host.
# SQLite's shared memory is not coherent across Docker Desktop's mounts, so the exporter cannot be a container.
# The three share one network namespace, which lets them use the same configs as on Linux.
name: claude-mem-monitoring

services:
  prometheus:
    extends: { file: ../docker-compose.yml, service: prometheus }
    network_mode: bridge
    ports: [127.0.0.1:3000:3000, 127.0.0.1:9090:9090, 127.0.0.1:9093:9093]
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
    volumes:
      - ./targets/docker-host:/etc/claude-mem/targets:ro

  alertmanager:
    extends: { file: ../docker-compose.yml, service: alertmanager }
    network_mode: service:prometheus
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --cluster.listen-address=

  grafana:
    extends: { file: ../docker-compose.yml, service: grafana }
    network_mode: service:prometheus
    environment:
      GF_SERVER_HTTP_ADDR: 0.0.0.0

volumes:
  prometheus:
  alertmanager:
  grafana:
