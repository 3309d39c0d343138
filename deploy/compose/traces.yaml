# Sends a span for each run to your OpenTelemetry collector.
#   COLLECTOR_URL=http://host.docker.internal:4318 docker compose -f compose.yaml -f traces.yaml up
services:
  proxy:
    environment:
      AGUI_PROXY_OTLP_ENDPOINT: ${COLLECTOR_URL:?give the URL of your collector}
