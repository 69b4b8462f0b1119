global:
  scrape_interval: 30s

rule_files:
  - /etc/claude-mem/alerts/*.rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [127.0.0.1:9093]

scrape_configs:
  - job_name: claude-mem
    file_sd_configs:
      - files: [/etc/claude-mem/targets/*.yml]
