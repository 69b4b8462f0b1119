- targets: [exporter:19777]
  labels: { instance: this-machine }
