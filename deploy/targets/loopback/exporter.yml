- targets: [127.0.0.1:19777]
  labels: { instance: this-machine }
