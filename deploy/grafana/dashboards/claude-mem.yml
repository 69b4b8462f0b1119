apiVersion: 1
providers:
  - name: claude-mem
    type: file
    options: { path: /etc/claude-mem/dashboards }
