"""`check` on agents that redirect, which each test plays on loopback."""
import contextlib
import json
import time
import unittest

from check_support import BROKEN, BROKEN_FINDINGS, HEALTHY, CheckTest, findings, message, run_of
from support import LAST_CHUNK, PATIENCE, RUN_INPUT, STREAM_HEAD, Aborted, Agent, chunk, sse

PRIVATE = {"Cookie": "a=hush", "Proxy-Authorization": "Basic hush", "X-Api-Key": "hush",
           "Host": "hush.test"}
MEDIA_TYPES = {"Accept": "text/event-stream", "Content-Type": "application/json; charset=utf-8"}
BASIC = "Basic bWU6aHVzaA=="  # me:hush


def answer(agent, response):
    """Returns the head and the body of the request."""
    peer = agent.accept()
    request = peer.read_message()
    peer.send(response)
    return request


def redirect(location, status=307):
    """Its body is an event, which would draw findings if it were judged."""
    field = b"" if location is None else b"Location: %s\r\n" % location.encode()
    body = sse({"type": "NO_SUCH_TYPE"})
    return (b"HTTP/1.1 %d Moved\r\n%sContent-Type: text/event-stream\r\nConnection: close\r\n"
            b"Content-Length: %d\r\n\r\n%s" % (status, field, len(body), body))


def stream(events):
    return STREAM_HEAD + chunk(sse(*events)) + LAST_CHUNK


def as_flags(headers):
    return [f"--header={name}: {value}" for name, value in headers.items()]


class RedirectTest(CheckTest):
    def call(self, url, *flags):
        return self.start(url, "--json", "--request", self.save(RUN_INPUT), *flags)

    def test_the_run_is_sent_again_and_only_the_last_response_is_judged(self):
        agent = Agent(self)
        process = self.call(f"{agent.url}/v1/agent")
        requests = [answer(agent, response) for response in [
            redirect(f"{agent.url}/v1/agent/"), redirect("../new run?key=hush", 308),
            stream(BROKEN)]]
        self.assertEqual([head.line.rsplit(" ", 1)[0] for head, _ in requests],
                         ["POST /v1/agent", "POST /v1/agent/", "POST /v1/new%20run?key=hush"])
        self.assertEqual([json.loads(body) for _, body in requests], [RUN_INPUT] * 3)
        out = self.finish(process, 1)[0]
        self.assertEqual(findings(json.loads(out)), BROKEN_FINDINGS)
        self.assertNotIn("hush", out)

    def test_credentials_stay_within_the_origin_and_do_not_come_back(self):
        for flags, user in [({"Authorization": BASIC}, ""), ({}, "me:hush@")]:
            with self.subTest(user=user):
                home, other = Agent(self), Agent(self)
                process = self.call(home.url.replace("//", f"//{user}"),
                                    *as_flags(PRIVATE | MEDIA_TYPES | flags))
                answer(home, redirect("/relative"))
                kept = [answer(home, redirect(f"{home.url}/absolute")),
                        answer(home, redirect(other.url.removeprefix("http:")))]
                dropped = [answer(other, redirect("/again")),
                           answer(other, redirect(home.url.replace("//", "//me:hush@"))),
                           answer(home, stream(HEALTHY))]
                self.finish(process, 0)
                for head, _ in kept:
                    self.assertEqual({name: head.get(name) for name in PRIVATE}, PRIVATE)
                    self.assertEqual(head.get("Authorization"), BASIC)
                for head, _ in dropped:
                    self.assertNotIn("hush", str(head.fields))
                    self.assertIsNone(head.get("Authorization"))
                    self.assertEqual({name: head.get(name) for name in MEDIA_TYPES}, MEDIA_TYPES)

    def test_another_name_of_the_host_is_another_origin(self):
        agent = Agent(self)
        process = self.call(agent.url, *as_flags(PRIVATE))
        answer(agent, redirect(f"http://localhost:{agent.port}/"))
        self.assertNotIn("hush", str(answer(agent, stream(HEALTHY))[0].fields))
        self.finish(process, 0)

    def test_twenty_are_followed_and_no_more(self):
        for last in [stream(HEALTHY), redirect("/")]:
            agent = Agent(self)
            process = self.call(agent.url)
            for response in [*[redirect("/")] * 20, last]:
                answer(agent, response)
            if last == redirect("/"):
                self.assert_trouble(process, "not followed, as 20 others came before it")
            else:
                self.finish(process, 0)

    def test_what_is_not_followed_says_why_and_shows_no_secret(self):
        for status, location, cause in [
            (301, "/?hush", "POST into a GET"), (302, "/?hush", "POST into a GET"),
            (303, "/?hush", "POST into a GET"), (307, None, "no Location"),
            (308, "file:///hush", "no http or https URL"),
            (307, "http://me:hush@[/", "no http or https URL"),
        ]:
            with self.subTest(status=status, location=location):
                agent = Agent(self)
                process = self.call(agent.url)
                answer(agent, redirect(location, status))
                self.assertNotIn("hush", self.assert_trouble(process, cause))

    def test_a_failure_after_a_redirect_says_so(self):
        agent = Agent(self)
        process = self.call(agent.url)
        answer(agent, redirect("/hush?hush"))
        answer(agent, b"HTTP/1.1 401 No\r\nContent-Length: 0\r\n\r\n")
        self.assertNotIn("hush", self.assert_trouble(process, "to check (after a redirect)"))

    def test_one_timeout_covers_them_all(self):
        """Each is well within the timeout, and twenty would end with another message."""
        agent = Agent(self)
        agent.listener.settimeout(0.1)
        process = self.call(agent.url, "--timeout", "0.4")
        while process.poll() is None:
            time.sleep(0.05)
            with contextlib.suppress(OSError, Aborted):
                answer(agent, redirect("/"))
        self.assert_trouble(process, "no response within the --timeout")

    def test_a_capture_holds_the_last_exchange(self):
        agent = Agent(self)
        process = self.call(f"{agent.url}/first", "--capture", "captures")
        answer(agent, redirect("/last?key=hush"))
        answer(agent, stream(BROKEN))
        self.assertEqual(process.wait(PATIENCE), 1)
        [capture] = (self.folder / "captures").iterdir()
        self.assertIn("/last", capture.read_text())
        self.assertNotRegex(capture.read_text(), "/first|hush|NO_SUCH_TYPE")
        self.assertEqual(findings(self.report(capture)), BROKEN_FINDINGS)

    def test_a_scenario_follows_one(self):
        agent = Agent(self)
        process = self.start(f"{agent.url}/agent", "--json", "--scenarios", "first-turn")
        first_body = answer(agent, redirect("/agent/"))[1]
        ids = {key: json.loads(first_body)[key] for key in ["threadId", "runId"]}
        started, finished = (event | ids for event in run_of())
        head, body = answer(agent, stream([started, *message(), finished]))
        self.assertEqual((head.line, body), ("POST /agent/ HTTP/1.1", first_body))
        [row] = json.loads(process.communicate(timeout=PATIENCE)[0])["scenarios"]
        self.assertEqual(row["result"], "passed")

    def test_a_preflight_follows_none(self):
        agent = Agent(self)
        process = self.start(agent.url, "--json", "--scenarios", "preflight")
        self.assertEqual(answer(agent, redirect("/agent/"))[0].line, "OPTIONS / HTTP/1.1")
        report = json.loads(process.communicate(timeout=PATIENCE)[0])
        self.assertEqual(findings(report), [("AGUI2019", -1)])


if __name__ == "__main__":
    unittest.main()
