"""Runs to play, and ways to ask the admin port about them."""
import contextlib
import http.client
import json
from urllib.parse import urlencode

from support import EMPTY_OK, FINISHED, PATIENCE, STARTED, ProxyTest, request, wait_until

TEXT_START = {"type": "TEXT_MESSAGE_START", "messageId": "m1", "role": "assistant"}
TEXT_END = {"type": "TEXT_MESSAGE_END", "messageId": "m1"}


def delta(text="x"):
    return {"type": "TEXT_MESSAGE_CONTENT", "messageId": "m1", "delta": text}


def chat(*middle):
    return [STARTED, TEXT_START, *middle, TEXT_END, FINISHED]


class LiveTest(ProxyTest):
    def ask(self, path, method="GET", **headers):
        host, port = self.proxy.admin_address
        connection = http.client.HTTPConnection(host.replace("0.0.0.0", "127.0.0.1"), port,
                                                timeout=PATIENCE)
        with contextlib.closing(connection):
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read().decode()

    def get(self, name, **query):
        status, body = self.proxy.admin(f"/live/{name}?{urlencode(query)}")
        self.assertEqual(status, 200, body)
        return json.loads(body)

    def listed(self, **query):
        return [row["requestId"] for row in self.get("exchanges", **query)["exchanges"]]

    def exchange(self, request_id="run"):
        row, = self.get("exchanges", thread=request_id)["exchanges"]
        return self.get("exchange", id=row["id"])

    def once_it_has(self, events):
        return wait_until(lambda: (found := self.exchange())["events"] == events and found,
                          f"{events} events")

    def ended(self, *events, request_id="run", **options):
        self.play(*events, request_id=request_id, **options)
        self.proxy.wait_for("exchange", requestId=request_id)

    def pass_through(self, request_id):
        data = request("POST", "/ping", [f"X-Request-Id: {request_id}"], b"")
        client, agent, _, _ = self.forward(data)
        agent.send(EMPTY_OK)
        client.read_head()
        client.close()
        agent.close()
        self.proxy.wait_for("exchange", requestId=request_id)
