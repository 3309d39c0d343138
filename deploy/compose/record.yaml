# Records every run, prompts included, in a volume that outlasts `docker compose down`. The live page
# then asks for the token as its password. The folder keeps the token from this machine's other
# users, and the file must be readable for the container's.
#   mkdir -m 700 secrets && openssl rand -hex 24 >secrets/admin-token && chmod 644 secrets/admin-token
#   docker compose -f compose.yaml -f record.yaml up
services:
  proxy:
    environment:
      AGUI_PROXY_RECORD: all
      AGUI_PROXY_ADMIN_TOKEN_FILE: /run/secrets/admin-token
    secrets: [admin-token]
    volumes:
      - history:/var/lib/agui-proxy

secrets:
  admin-token:
    file: ./secrets/admin-token

volumes:
  history:
