# Sends a span for each run to your collector, which gives all replicas one history. Put in its URL:
#   kubectl patch deployment NAME --patch-file traces.yaml
spec:
  template:
    spec:
      containers:
        - name: agui-proxy
          env:
            - {name: AGUI_PROXY_OTLP_ENDPOINT, value: "http://otel-collector:4318"}
