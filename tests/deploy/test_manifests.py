"""The Dockerfile, Compose, Kubernetes and systemd files, held against the program's settings."""
import re
import shlex
import shutil
import socket
import tempfile
import unittest
from pathlib import Path

from deploying import DEPLOY, attempt, documents, flags_of, installing, run, support

DOCKERFILE = (support.ROOT / "Dockerfile").read_text()
IMAGE_VARIABLES = dict(re.findall(r"(AGUI_PROXY_\w+)=(\S+)", DOCKERFILE))
IMAGE_VOLUME = re.search(r"^VOLUME (.*)", DOCKERFILE, re.MULTILINE)[1]
UNIT = (DEPLOY / "systemd/agui-proxy.service").read_text()
DOCKER_STOP_SECONDS = 10


def port_of(variable):
    return int(IMAGE_VARIABLES[variable].rsplit(":", 1)[1])


def variables_of(container):
    return {each["name"]: each["value"] for each in container["env"]}


@installing.unless_sanitized
class Manifests(unittest.TestCase):
    def assert_accepted(self, arguments, variables):
        """The program ignores unknown variables, so their names are looked up. A stray operand is
        refused after all settings are read, so their values are judged and nothing starts."""
        for name in variables:
            flag = "--" + name.removeprefix("AGUI_PROXY_").lower().replace("_", "-")
            self.assertIn(flag, flags_of(arguments[0]))
        result = attempt(support.BINARY, *arguments, "stray", env={**IMAGE_VARIABLES, **variables})
        self.assertIn('unexpected argument "stray"', result.stdout)

    def test_the_image(self):
        self.assert_accepted(["serve"], IMAGE_VARIABLES)
        self.assertLess(float(IMAGE_VARIABLES["AGUI_PROXY_DRAIN_TIMEOUT"]), DOCKER_STOP_SECONDS)
        self.assertRegex(DOCKERFILE, r"\nUSER [1-9]\d*:\d+\n")
        self.assertIn(f"EXPOSE {port_of('AGUI_PROXY_LISTEN')} {port_of('AGUI_PROXY_ADMIN')}\n",
                      DOCKERFILE)

    def test_compose(self):
        folder = DEPLOY / "compose"
        services = documents(folder / "compose.yaml")[0]["services"]
        for name, service in services.items():
            with self.subTest(name):
                if "build" in service:
                    self.assert_accepted(service.get("command", ["serve"]),
                                         service.get("environment", {}))
                for port in service.get("ports", []):
                    self.assertRegex(port, r"^127\.0\.0\.1:")
                for volume in service.get("volumes", []):
                    self.assertTrue((folder / volume.split(":")[0]).exists(), volume)
        proxy = services["proxy"]
        self.assertGreater(float(proxy["stop_grace_period"].removesuffix("s")),
                           float(proxy["environment"]["AGUI_PROXY_DRAIN_TIMEOUT"]))
        [scraped] = documents(DEPLOY / "prometheus/prometheus.yml")[0]["scrape_configs"]
        self.assertEqual(scraped["static_configs"][0]["targets"],
                         [f"proxy:{port_of('AGUI_PROXY_ADMIN')}"])
        own = documents(folder / "own-agent.yaml")[0]["services"]
        self.assert_accepted(["serve"], own["proxy"]["environment"])
        self.assertLess(set(own), set(services))

    def assert_records(self, variables, token_file):
        self.assert_accepted(["serve"], variables)
        self.assertEqual(variables["AGUI_PROXY_ADMIN_TOKEN_FILE"], token_file)
        self.assertIn(variables["AGUI_PROXY_RECORD"], ["problems", "all"])

    def test_compose_keeps_a_history_and_can_record_and_trace(self):
        base, record, traces = (documents(DEPLOY / f"compose/{name}.yaml")[0]
                                for name in ("compose", "record", "traces"))
        history = base["services"]["proxy"]["environment"]["AGUI_PROXY_HISTORY"]
        self.assertEqual(Path(history).parent, Path(IMAGE_VOLUME))
        proxy = record["services"]["proxy"]
        [secret], [volume] = record["secrets"], record["volumes"]
        self.assertEqual((proxy["secrets"], proxy["volumes"]),
                         ([secret], [f"{volume}:{IMAGE_VOLUME}"]))
        self.assert_records(proxy["environment"], f"/run/secrets/{secret}")
        self.assert_accepted(["serve"], traces["services"]["proxy"]["environment"])

    def test_the_kubernetes_patches(self):
        record, traces = (
            documents(DEPLOY / f"kubernetes/patches/{name}.yaml")[0]["spec"]["template"]["spec"]
            for name in ("record", "traces"))
        [proxy], [volume] = record["containers"], record["volumes"]
        [mount] = proxy["volumeMounts"]
        self.assertEqual((proxy["name"], mount["name"]), ("agui-proxy", volume["name"]))
        self.assert_records(variables_of(proxy), f"{mount['mountPath']}/token")
        self.assert_accepted(["serve"], variables_of(traces["containers"][0]))

    def test_the_drop_in_that_the_unit_suggests(self):
        credential = re.search(r"^#LoadCredential=(.*?):", UNIT, re.MULTILINE)[1]
        self.assert_records(dict(re.findall(r"^#Environment=(\w+)=(.*)", UNIT, re.MULTILINE)),
                            f"%d/{credential}")

    def assert_proxy_fits(self, workload, service, monitor):
        pod = workload["template"]
        proxy = next(each for each in pod["spec"]["containers"] if each["name"] == "agui-proxy")
        variables = variables_of(proxy)
        self.assert_accepted(["serve"], variables)
        self.assertGreater(pod["spec"]["terminationGracePeriodSeconds"],
                           proxy["lifecycle"]["preStop"]["sleep"]["seconds"]
                           + float(variables["AGUI_PROXY_DRAIN_TIMEOUT"]))
        self.assertNotIn("AGUI_PROXY_MAX_THREADS", variables)

        [mount] = proxy["volumeMounts"]
        self.assertEqual(mount["mountPath"], IMAGE_VOLUME)
        self.assertEqual(Path(variables["AGUI_PROXY_HISTORY"]).parent, Path(IMAGE_VOLUME))
        self.assertIn(mount["name"], [each["name"] for each in pod["spec"]["volumes"]])

        ports = {each["name"]: each["containerPort"] for each in proxy["ports"]}
        self.assertEqual(ports[service["ports"][0]["targetPort"]], port_of("AGUI_PROXY_LISTEN"))
        for user in [proxy["livenessProbe"]["httpGet"], proxy["readinessProbe"]["httpGet"],
                     monitor["podMetricsEndpoints"][0]]:
            self.assertEqual(ports[user["port"]], port_of("AGUI_PROXY_ADMIN"))
        for selector in [workload["selector"]["matchLabels"], service["selector"],
                         monitor["selector"]["matchLabels"]]:
            self.assertLessEqual(selector.items(), pod["metadata"]["labels"].items())

    def test_kubernetes(self):
        [monitor] = documents(DEPLOY / "kubernetes/podmonitor.yaml")
        version = run(support.BINARY, "--version").split()[1]
        for name in ["sidecar.yaml", "deployment.yaml"]:
            with self.subTest(name):
                specs = {each["kind"]: each["spec"]
                         for each in documents(DEPLOY / "kubernetes" / name)}
                self.assert_proxy_fits(specs["Deployment"], specs["Service"], monitor["spec"])
                for container in specs["Deployment"]["template"]["spec"]["containers"]:
                    self.assertEqual(container["image"], f"agui-proxy:{version}")
                    self.assert_accepted(container.get("args", ["serve"]), {})

    def assert_waits_for(self, upstream, command):
        """The command fails until something listens on loopback, at the upstream's port."""
        port = upstream.rsplit(":", 1)[1]
        agent = self.enterContext(socket.socket())
        agent.bind(("127.0.0.1", 0))
        self.assertIn(port, " ".join(command))
        command = [word.replace(port, str(agent.getsockname()[1])) for word in command]
        self.assertNotEqual(attempt(*command).returncode, 0)
        agent.listen()
        self.assertEqual(attempt(*command).returncode, 0)

    def test_the_sidecar_s_pod_is_ready_only_once_its_agent_listens(self):
        pod = documents(DEPLOY / "kubernetes/sidecar.yaml")[0]["spec"]["template"]["spec"]
        agent, proxy = pod["containers"]
        variables = variables_of(proxy)
        self.assert_waits_for(variables["AGUI_PROXY_UPSTREAM"],
                              agent["readinessProbe"]["exec"]["command"])

    def test_the_compose_client_starts_only_once_its_agent_listens(self):
        services = documents(DEPLOY / "compose/compose.yaml")[0]["services"]
        self.assertEqual(services["demo-client"]["depends_on"]["demo-agent"]["condition"],
                         "service_healthy")
        form, *command = services["demo-agent"]["healthcheck"]["test"]
        self.assertEqual(form, "CMD")
        self.assert_waits_for(services["proxy"]["environment"]["AGUI_PROXY_UPSTREAM"], command)

    def test_the_unit_s_command(self):
        command = re.search(r"^ExecStart=(.*)", UNIT, re.MULTILINE)[1]
        folder = shlex.quote(str(DEPLOY / "package/debian"))
        self.assert_accepted(shlex.split(command.replace("/etc/agui-proxy", folder))[1:], {})
        drain = re.search(r"--drain-timeout .*?Default:\s+(\d+)",
                          run(support.BINARY, "serve", "--help"), re.DOTALL)[1]
        self.assertGreater(int(re.search(r"TimeoutStopSec=(\d+)", UNIT)[1]), int(drain))

    @unittest.skipUnless(shutil.which("systemd-analyze"), "systemd is not installed")
    def test_systemd_accepts_the_unit(self):
        unit = Path(self.enterContext(tempfile.TemporaryDirectory())) / "agui-proxy.service"
        with_drop_in = re.sub(r"^#(?=\w+=)", "", UNIT, flags=re.MULTILINE)
        unit.write_text(with_drop_in.replace("/usr/bin/agui-proxy", support.BINARY))
        # An unknown key only draws a warning.
        self.assertNotIn("agui-proxy", run("systemd-analyze", "verify", "--man=no", unit))


if __name__ == "__main__":
    unittest.main()
