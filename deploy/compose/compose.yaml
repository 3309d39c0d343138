# demo-client -> proxy -> demo-agent, watched by Prometheus and Grafana: `docker compose up`.
# own-agent.yaml puts your agent in the demo's place, record.yaml keeps conversations, and
# traces.yaml sends spans.
name: agui-proxy

x-agui-proxy: &agui-proxy
  build: ../..
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  proxy:
    <<: *agui-proxy
    environment:
      AGUI_PROXY_UPSTREAM: http://demo-agent:8000
      AGUI_PROXY_DRAIN_TIMEOUT: "25"
      AGUI_PROXY_HISTORY: /var/lib/agui-proxy/history.db
    extra_hosts:
      - host.docker.internal:host-gateway
    stop_grace_period: 30s
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:9464:9464

  demo-agent:
    <<: *agui-proxy
    command: [demo, --agent-only, --listen, ":8000"]
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/8000"]
      interval: 2s

  demo-client:
    <<: *agui-proxy
    command: [demo, --client-only, "proxy:8080"]
    healthcheck:
      disable: true
    depends_on:
      demo-agent:
        condition: service_healthy
      proxy:
        condition: service_healthy

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ../prometheus:/etc/prometheus:ro
    ports:
      - 127.0.0.1:9090:9090

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      # Anyone may view and nobody can log in; the port is published on loopback only.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/agui-proxy.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/agui-proxy.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/agui-proxy.yaml:ro
      - ../grafana:/etc/grafana/dashboards:ro
    ports:
      - 127.0.0.1:3000:3000
