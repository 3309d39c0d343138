# Any Debian 12 or 13 root will do, for amd64 or arm64.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/setup scripts/common.sh scripts/
RUN scripts/setup program \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends dpkg-dev file
COPY . .
RUN cmake -S . -B build \
 && cmake --build build --parallel "$(nproc)" \
 && cpack --config build/CPackConfig.cmake -B /package

FROM ${BASE}
# The package knows which libraries the program needs, such as libsqlite3 and libprotobuf-c.
COPY --from=build /package/*.deb /tmp/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends /tmp/*.deb \
 && apt-get clean \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
 && install -d -o 65532 -g 65532 -m 700 /var/lib/agui-proxy

# A number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
# `docker stop` kills after 10 seconds, so the drain must end sooner.
ENV AGUI_PROXY_LISTEN=:8080 \
    AGUI_PROXY_ADMIN=:9464 \
    AGUI_PROXY_DRAIN_TIMEOUT=8
# For the history and captures, since the root may be read-only. The admin port is beyond loopback
# here, so recording needs a token:
#   -e AGUI_PROXY_HISTORY=/var/lib/agui-proxy/history.db -e AGUI_PROXY_RECORD=problems
#   -e AGUI_PROXY_ADMIN_TOKEN_FILE=/run/secrets/admin-token
VOLUME /var/lib/agui-proxy
EXPOSE 8080 9464
HEALTHCHECK --interval=10s --timeout=5s --start-period=5s CMD ["agui-proxy", "health"]
ENTRYPOINT ["agui-proxy"]
CMD ["serve"]
