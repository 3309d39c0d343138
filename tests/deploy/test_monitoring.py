"""The alert rules and the dashboard, against promtool and a real Prometheus."""
import json
import math
import socket
import tempfile
import unittest
import urllib.parse
import urllib.request
from pathlib import Path

from deploying import (DEPLOY, FREE_PORTS, HERE, documents, installing, run, start, support,
                       wait_for_line)

DASHBOARD = json.loads((DEPLOY / "grafana/agui-proxy.json").read_text())
# What Grafana would put in.
VARIABLES = {"$job": "agui-proxy", "$route": ".*", "$__range": "900s", "$__rate_interval": "20s"}
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@installing.unless_sanitized
class Monitoring(unittest.TestCase):
    def start_prometheus(self, target):
        """With the configuration that is shipped, but for its target and its pace."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        [config] = documents(DEPLOY / "prometheus/prometheus.yml")
        config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
        config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
        config["scrape_configs"][0]["static_configs"] = [{"targets": [target]}]
        (folder / "config.yml").write_text(json.dumps(config))
        # A bound socket keeps the port from other tests, and still lets Prometheus listen on it.
        reservation = self.enterContext(socket.socket())
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        self.address = "%s:%d" % reservation.getsockname()
        prometheus = start(self, "prometheus", f"--config.file={folder}/config.yml",
                           f"--storage.tsdb.path={folder}/data",
                           f"--web.listen-address={self.address}")
        wait_for_line(prometheus, "Server is ready")

    def query(self, expression):
        for name, value in VARIABLES.items():
            expression = expression.replace(name, value)
        url = f"http://{self.address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
        with OPENER.open(url, timeout=support.PATIENCE) as response:
            return [(row["metric"], float(row["value"][1]))
                    for row in json.load(response)["data"]["result"]
                    if math.isfinite(float(row["value"][1]))]

    def wait_for_data(self, expression):
        return support.wait_until(lambda: self.query(expression), f"data from {expression}")

    def test_promtool_accepts_the_configuration_and_the_rules_pass_their_tests(self):
        run("promtool", "check", "config", "--lint-fatal", DEPLOY / "prometheus/prometheus.yml")
        run("promtool", "test", "rules", HERE / "alerts_test.yml")

    def test_the_demo_fires_alerts_and_fills_the_dashboard(self):
        demo = start(self, support.BINARY, "demo", "--log-level", "error", *FREE_PORTS)
        self.start_prometheus(wait_for_line(demo, r'"admin":"(.*?)"')[1])
        for alert in ['alertname="AguiNewErrors", rule="AGUI101", route="/content-after-end"',
                      'alertname="AguiNewSymptoms", rule="AGUI2005", route="/text-twice"',
                      'alertname="AguiRunsTruncated", route="/no-terminal-event"']:
            self.wait_for_data(f'ALERTS{{alertstate="firing", {alert}}}')
        self.assertEqual(self.query('ALERTS{route="/chat"} or ALERTS{route=""}'), [])

        data = {panel["title"]: [self.wait_for_data(target["expr"]) for target in panel["targets"]]
                for panel in DASHBOARD["panels"]}
        [conformance] = data["Conformance by route: errors per run"]
        errors_per_run = {labels["route"]: value for labels, value in conformance}
        self.assertEqual(errors_per_run["/chat"], 0)
        self.assertGreater(errors_per_run["/content-after-end"], 0)
        self.assertIn("AGUI101", [labels["rule"] for labels, _ in data["Top rules"][0]])
        self.assertIn("AGUI2005", [labels["rule"] for labels, _ in data["Top symptoms"][0]])

        for variable in DASHBOARD["templating"]["list"]:
            if variable["type"] == "query":
                series, label = variable["query"].removeprefix("label_values(")[:-1].rsplit(", ", 1)
                self.assertIn(label, self.query(series)[0][0])


if __name__ == "__main__":
    unittest.main()
