"""Holds a measurement to its claim: the proxy validated every event, and found them healthy."""
import contextlib
import http.client
import time

from harness import BenchmarkError
from proxies import HOST, PATIENCE_SECONDS, POLL_SECONDS


def total(metrics: str, name: str, label: str = "") -> int:
    samples = (line.rpartition(" ") for line in metrics.splitlines())
    return sum(int(float(value)) for series, _, value in samples
               if series.partition("{")[0] == name and label in series)


def find_faults(metrics: str, streams: int, events: int) -> list[str]:
    expected = [
        ("agui_events_total", "", events),
        ("agui_exchanges_total", 'outcome="success"', streams),
        ("agui_validation_skipped_total", "", 0),
        ("agui_history_lost_total", "", 0),
        ("agui_findings_total", 'severity="warning"', 0),
        ("agui_findings_total", 'severity="error"', 0),
    ]
    return [f"{name}{{{label}}} is {total(metrics, name, label)}, not {value}"
            for name, label, value in expected if total(metrics, name, label) != value]


def scrape(admin_port: int) -> str:
    connection = http.client.HTTPConnection(HOST, admin_port, timeout=PATIENCE_SECONDS)
    with contextlib.closing(connection):
        connection.request("GET", "/metrics")
        return connection.getresponse().read().decode()


def confirm(admin_port: int, streams: int, events: int) -> None:
    # An exchange may be counted a moment after its last byte has left.
    deadline = time.monotonic() + PATIENCE_SECONDS
    metrics = scrape(admin_port)
    while total(metrics, "agui_exchanges_total") < streams and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        metrics = scrape(admin_port)
    if faults := find_faults(metrics, streams, events):
        raise BenchmarkError(f"the load was not validated as healthy: {'; '.join(faults)}")
