- targets: [host.docker.internal:19777]
  labels: { instance: this-machine }
