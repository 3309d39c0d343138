# Your agent in the demo's place. Point the frontend at http://localhost:8080.
#   AGENT_URL=http://host.docker.internal:8000 docker compose -f compose.yaml -f own-agent.yaml up
services:
  proxy:
    environment:
      AGUI_PROXY_UPSTREAM: ${AGENT_URL:?give the URL of your agent}

  # A service with a profile starts only when that profile is asked for.
  demo-agent:
    profiles: [demo]
  demo-client:
    profiles: [demo]
