"""Routes that name an upstream of their own."""
import json
import shutil
import subprocess
import unittest

from support import (BINARY, EMPTY_OK, FINISHED, PATIENCE, RUN_INPUT, STARTED, Agent, environment,
                     identity, request, sse, tls_context)
from test_routes import RoutesTest, route


class Upstreams(RoutesTest):
    def ask(self, agent, target):
        """Returns the head that the agent hears."""
        client = self.proxy.connect(request("POST", target))
        peer = agent.accept()
        head = peer.read_head()
        peer.send(EMPTY_OK)
        self.assertEqual(client.read_head().status, 200)
        return head

    def test_each_route_reaches_its_own_and_the_global_one_takes_the_rest(self):
        plain, secure = Agent(self), Agent(self, tls=tls_context(identity()))
        self.start_with({"routes": [
            route("plain", ["/a/**", "/long/*/run"], upstream=plain.url + "/api"),
            route("secure", "/b", upstream=secure.url, validate=False,
                  **{"upstream-ca": identity()[0], "rewrite-host": True}),
            route("renamed", "/c", **{"rewrite-host": True})]})
        long = "/long/" + "x" * 2000
        for agent, target, heard, host in [
                (plain, "/a/x?q=1", "/api/a/x?q=1", "app.test"),
                (secure, "/b", "/b", f"127.0.0.1:{secure.port}"),
                (self.agent, "/c", "/c", f"127.0.0.1:{self.agent.port}"),
                (self.agent, "/d", "/d", "app.test"),
                (plain, f"{long}/run", f"/api{long}/run", "app.test"),
                (self.agent, f"{long}/other", f"{long}/other", "app.test")]:
            head = self.ask(agent, target)
            self.assertEqual((head.line, head.get("Host")), (f"POST {heard} HTTP/1.1", host))

    def test_a_connection_is_reused_only_for_its_own_agent_and_trust(self):
        other, secure = Agent(self), Agent(self, tls=tls_context(identity()))
        self.start_with({"routes": [
            route("plain", "/other", upstream=other.url),
            route("trusting", "/trusting", upstream=secure.url, **{"upstream-ca": identity()[0]}),
            route("wary", "/wary", upstream=secure.url, **{"upstream-ca": identity(serial=1)[0]})]})
        client = self.proxy.connect()
        for agent, target in [(self.agent, "/"), (other, "/other"), (secure, "/trusting")]:
            client.send(request(target=target))
            peer = agent.accept()
            peer.read_head()
            peer.send(b"HTTP/1.1 204 No Content\r\n\r\n")
            self.assertEqual(client.read_head().status, 204)
        client.send(request(target="/wary"))
        self.in_background(secure.accept)
        self.assertEqual(client.read_head().status, 502)

    def test_a_reload_changes_it_for_new_exchanges(self):
        old, new = Agent(self), Agent(self)
        self.start_with({"routes": [route("a", "/agent", upstream=old.url)]})
        everything_else, self.agent = self.agent, old
        stream = self.open_stream()
        self.reload({"routes": [route("a", "/agent", upstream=new.url)]})
        self.ask(new, "/agent")
        self.pass_piece(*stream, sse(STARTED, FINISHED))
        self.end_stream(*stream)
        self.reload({"routes": [route("a", "/agent", upstream="ftp://x")]}, "reload_failed")
        self.ask(new, "/agent")
        self.reload({})
        self.ask(everything_else, "/agent")

    def test_a_reload_reads_a_ca_file_again(self):
        secure, ca_file = Agent(self, tls=tls_context(identity())), self.folder() / "ca.pem"
        shutil.copy(identity()[0], ca_file)
        self.start_with({"routes": [
            route("a", "/a", upstream=secure.url, **{"upstream-ca": str(ca_file)})]})
        self.ask(secure, "/a")
        secure.tls = tls_context(identity(serial=1))
        shutil.copy(identity(serial=1)[0], ca_file)
        self.hang_up("reloaded")
        self.ask(secure, "/a")

    def test_a_dot_segment_reaches_no_agent(self):
        agent = Agent(self)
        self.start_with({"routes": [route("public", "/public/**", upstream=agent.url + "/one"),
                                    route("inner", "/inner/**", upstream=agent.url + "/two")]})
        for target in ("/public/../../two/inner", "/public/%2e%2E/x", "/public/.%2e", "/./inner",
                       "/public/..%2finner", "/public/..\\inner", "/public/..;a=b/inner",
                       "/public/x%5c..%5cinner", "/x/../inner?a", "/public/..?a"):
            with self.subTest(target):
                head, body = self.proxy.connect(request("POST", target, body=b"x")).read_message()
                self.assertEqual(head.status, 400)
                self.assertIn(b"segment", body)
        for target in ("/public/.well-known/a..b/...", "/public/x?next=/../y", "/public/%2ex/a;.."):
            self.assertEqual(self.ask(agent, target).line, f"POST /one{target} HTTP/1.1")

    def test_each_agent_has_its_own_threads(self):
        first, second = Agent(self), Agent(self)
        self.file.write_text(json.dumps({"routes": [route("a", "/a", upstream=first.url),
                                                    route("a2", "/a2", upstream=first.url),
                                                    route("b", "/b", upstream=second.url)]}))
        self.start("--config", str(self.file))
        interrupt = {"outcome": {"type": "interrupt", "interrupts": [{"id": "i", "reason": "ok"}]}}
        for self.agent, name, outcome in [(first, "a", interrupt), (second, "b", {}),
                                          (first, "a2", {})]:
            ids = {"runId": name, "protocolVersion": "1.0"}
            self.play({**STARTED, **ids}, {**FINISHED, "runId": name, **outcome}, request_id=name,
                      target=f"/{name}", run_input={**RUN_INPUT, **ids})
            self.proxy.wait_for("exchange", requestId=name)
        unanswered = self.proxy.logged("finding", rule="AGUI1703")
        self.assertEqual([finding["requestId"] for finding in unanswered], ["a2"])

    def test_a_bad_one_stops_the_start(self):
        for keys, cause in [({"upstream": "agent:80"}, "must begin with http"),
                            ({"upstream": "http://user:secret@agent"}, "no credentials"),
                            ({"upstream-ca": "/no/such/file"}, "No such file"),
                            ({"upstream-ca": __file__}, "no PEM certificate")]:
            self.file.write_text(json.dumps({"routes": [route("chat", "/chat", **keys)]}))
            result = subprocess.run(
                [BINARY, "serve", "--upstream", "http://127.0.0.1:1", "--config", self.file],
                capture_output=True, text=True, env=environment(), timeout=PATIENCE, check=False)
            self.assertEqual(result.returncode, 2)
            self.assertRegex(result.stderr, f'{next(iter(keys))} in route "chat" .*{cause}')
            self.assertNotIn("secret", result.stderr)


if __name__ == "__main__":
    unittest.main()
