# Shows Claude Code's managed settings to the exporter of docker-compose.yml.
# Most machines have no such folder, and a mount cannot be optional, so this is a file of its own.
services:
  exporter:
    volumes:
      - type: bind
        source: /etc/claude-code
        target: /etc/claude-code
        read_only: true
        bind: { create_host_path: false }
