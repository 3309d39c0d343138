"""Starts each proxy as one process with one worker, on loopback, set up for streaming."""
import contextlib
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass

from harness import BenchmarkError, Options

HOST = "127.0.0.1"
PATIENCE_SECONDS = 30
POLL_SECONDS = 0.01

NGINX_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections {sockets}; }}
http {{
  access_log /dev/null;
  client_body_temp_path temp;
  fastcgi_temp_path temp;
  proxy_temp_path temp;
  scgi_temp_path temp;
  uwsgi_temp_path temp;
  server {{
    listen {listen};
    location / {{
      proxy_pass {scheme}://{agent};
      {tls}
      proxy_http_version 1.1;
      proxy_buffering off;
      proxy_request_buffering off;
    }}
  }}
}}
"""

NGINX_TLS = """
      proxy_ssl_protocols TLSv1.3;
      proxy_ssl_verify on;
      proxy_ssl_name agent;
      proxy_ssl_trusted_certificate {identity};
"""

HAPROXY_TLS = "ssl verify required ca-file {identity}"

HAPROXY_CONFIG = """
global
  nbthread 1
  maxconn {connections}
listen relay
  mode http
  option http-no-delay
  timeout connect 30s
  timeout client 120s
  timeout server 120s
  bind {listen}
  server agent {agent} {tls}
"""


@dataclass(frozen=True)
class Setup:
    options: Options
    connections: int
    agent_port: int
    listen_port: int
    admin_port: int
    identity: str = ""  # the agent's certificate and key in one file; empty for plain HTTP

    @property
    def scheme(self) -> str:
        return "https" if self.identity else "http"


def write_identity(options: Options) -> str:
    path = str(options.scratch / "agent.pem")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-subj", "/CN=agent", "-addext",
                    f"subjectAltName=DNS:agent,IP:{HOST}", "-keyout", path, "-out", path],
                   check=True, capture_output=True)
    return path


def files_for(connections: int) -> int:
    """Two sockets each, and room to spare: nginx sheds connections as it nears its limit."""
    return connections * 9 // 4 + 64


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        ports = [server.getsockname()[1] for server in servers]
    return ports


def find_program(name: str) -> str:
    path = shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    if not path:
        raise BenchmarkError(f"{name} is not installed; `scripts/setup test` installs it")
    return path


def write_config(template: str, tls: str, setup: Setup) -> str:
    path = setup.options.scratch / "proxy.conf"
    path.write_text(template.format(
        listen=f"{HOST}:{setup.listen_port}", agent=f"{HOST}:{setup.agent_port}",
        scheme=setup.scheme, tls=tls.format(identity=setup.identity) if setup.identity else "",
        connections=setup.connections, sockets=files_for(setup.connections)))
    return str(path)


def nginx(setup: Setup) -> list[str]:
    return [find_program("nginx"), "-e", "stderr", "-p", str(setup.options.scratch),
            "-c", write_config(NGINX_CONFIG, NGINX_TLS, setup)]


def haproxy(setup: Setup) -> list[str]:
    return [find_program("haproxy"), "-f", write_config(HAPROXY_CONFIG, HAPROXY_TLS, setup)]


def agui_proxy(setup: Setup) -> list[str]:
    return [str(setup.options.build / "agui-proxy"), "serve",
            "--upstream", f"{setup.scheme}://{HOST}:{setup.agent_port}",
            *(["--upstream-ca", setup.identity] if setup.identity else []),
            "--listen", f"{HOST}:{setup.listen_port}", "--admin", f"{HOST}:{setup.admin_port}"]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextlib.contextmanager
def running(command: list[str], port: int) -> Iterator[int]:
    """Yields the process id once `port` accepts. The caller's AGUI_PROXY_* settings stay out."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("AGUI_PROXY_")}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as process:
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchmarkError(f"{command[0]} did not start")
                time.sleep(POLL_SECONDS)
            yield process.pid
        finally:
            process.kill()
