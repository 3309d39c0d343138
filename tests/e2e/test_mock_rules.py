"""`agui-proxy mock --rule ID` breaks that rule, for every rule, if one does as its notes say."""
import json
import re
import shlex
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from mock_support import Mock
from support import BINARY, PATIENCE, ROOT, Aborted, Proxy, ProxyTest, environment, request

RULES = json.loads((ROOT / "spec/catalog.json").read_text())["rules"]
EXAMPLES = {path.stem: json.loads(path.read_text())["failing"][0]
            for path in (ROOT / "spec/fixtures").glob("*.json")}
# Pauses and windows shrink alike. AGUI507 has a threshold of its own, of a second.
SPEED, WINDOWS = 200, ["--keepalive-window", "0.05", "--stall-window", "0.05"]
SPEEDS = {"AGUI507": 1.5}


def flags_in(notes):
    return shlex.split(" ".join(re.findall(r"report it with (--.*)\.", notes)))


def bodies_in(notes):
    """The requests of the notes, with ids that no example has."""
    return [(target, re.sub(r'"([tr]\d)"(?=,"(runId|messages)")', r'"live-\1"', body))
            for target, body in re.findall(r"^  POST (\S+) (.*)", notes, re.MULTILINE)]


class Rules(ProxyTest):
    def found_by_check(self, mock, flags):
        target = mock.url
        for _, body in bodies_in(mock.notes):
            (path := self.folder() / "request.json").write_text(body)
            flags = [*flags, "--request", path]
        if "saved response" in mock.notes:
            (target := self.folder() / "saved.sse").write_bytes(mock.ask({"threadId": "t"})[1])
        result = subprocess.run([BINARY, "check", target, "--json", *flags], text=True,
                                capture_output=True, env=environment(), timeout=PATIENCE)
        return [finding["rule"] for finding in json.loads(result.stdout)["diagnostics"]]

    def found_by_proxy(self, mock, example, flags):
        """For an example whose client has to do more than `check` does."""
        proxy = Proxy(self, "--upstream", mock.url, *flags)
        head = example.get("requestHead", {})
        headers = {"Content-Type": head.get("contentType") or "application/json",
                   "Accept": "text/event-stream", **head.get("headers", {})}
        requests = bodies_in(mock.notes) or [("/", '{"threadId":"t","runId":"r","messages":[]}')]
        for number, (target, body) in enumerate(requests):
            lines = [f"X-Request-Id: {number}", *map(": ".join, headers.items())]
            data = None if "requestBody" in example else body.encode()
            proxy.connect(request(head.get("method", "POST"), target, lines, data)).read_message()
            proxy.wait_for("exchange", requestId=str(number))
        return [finding["rule"] for finding in proxy.logged("finding")]

    def try_rule(self, rule):
        example = EXAMPLES[rule["id"]]
        mock = Mock(self, "--rule", rule["id"], speed=SPEEDS.get(rule["id"], SPEED))
        flags = flags_in(mock.notes) + (WINDOWS if "in the timing" in mock.notes else [])
        blames_client = rule["checks"][0]["blames"] == "client"
        if blames_client or "earlier" in example or "headers" in example.get("requestHead", {}):
            found = self.found_by_proxy(mock, example, flags)
        else:
            found = self.found_by_check(mock, flags)
        mock.stop()
        return rule["id"] in found, ("blames the client" in mock.notes) == blames_client

    def test_each_rule_is_found(self):
        with ThreadPoolExecutor(3) as pool:
            results = dict(zip((rule["id"] for rule in RULES), pool.map(self.try_rule, RULES)))
        self.assertEqual({rule: result for rule, result in results.items() if not all(result)}, {})

    def test_an_example_answers_any_request_again_and_again(self):
        mock = Mock(self, "--rule", "agui508")
        for target in ["/", "/chat"]:
            with self.assertRaises(Aborted):
                mock.ask({"threadId": "t", "runId": "r", "messages": [{"role": "user"}]}, target)
            self.assertIn(f"POST {target} 200  AGUI508", mock.next_line())


if __name__ == "__main__":
    unittest.main()
