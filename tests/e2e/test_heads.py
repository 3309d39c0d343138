"""Both heads may use all of --max-head-bytes, whatever they are made of."""
import time
import unittest

from support import EMPTY_OK, LAST_CHUNK, STREAM_HEAD, ProxyTest, chunk, request

BODY = b"b" * 30000  # comes along with the head, and fills what reads it


def cookies(count, size):
    return ["Cookie: " + "; ".join(f"c{i}=".ljust(size // count - 2, "v") for i in range(count))]


def fields(count, size, name="X-"):
    return [f"{name}{i}: ".ljust(size // count - 2, "v") for i in range(count)]


def request_of(size, lines, body=BODY):
    """A request whose head has exactly `size` bytes."""
    spare = size - len(request("POST", headers=[*lines, "X-Pad: "], body=body)) + len(body)
    lines = [*lines, "X-Pad: " + "p" * spare]
    return request("POST", headers=lines, body=body), lines


def written(head):
    return [": ".join(field) for field in head.fields]


class Heads(ProxyTest):
    def exchange(self, client, data, sent, answered):
        """Returns the response's head."""
        client.send(data)
        agent = self.agent.accept()
        head, body = agent.read_message()
        self.assertTrue(written(head)[1:1 + len(sent)] == sent and body in (b"", BODY))
        agent.send(STREAM_HEAD[:-2] + "\r\n".join([*answered, "", ""]).encode() + chunk(b"ok"))
        agent.send(LAST_CHUNK)
        head, body = client.read_message()
        self.assertEqual((head.status, body), (200, b"ok"))
        self.assertTrue([line for line in written(head) if line[0] in "Xs"] == answered)
        return head

    def test_on_a_new_connection_and_on_a_used_one(self):
        for limit in (4096, 16384, 262144):
            self.start("--max-head-bytes", str(limit))
            size, most = limit - 100, min(limit // 12, 1900)
            for lines in (cookies(1, size), cookies(4, size), cookies(180, size),
                          cookies(most, size), cookies(40, size // 4) * 3, fields(1, size),
                          fields(100, size), fields(most, size)):
                for answered in (fields(4, size, "set-cookie: c"), fields(most, size)):
                    for is_used in (False, True):
                        with self.subTest(limit=limit, lines=len(lines), is_used=is_used):
                            client = self.proxy.connect()
                            if is_used:
                                self.exchange(client, request("POST"), [], [])
                            self.exchange(client, *request_of(limit, lines), answered)
                            client.close()

    def test_a_connection_lasts_while_its_requests_grow(self):
        self.start()
        client = self.proxy.connect()
        for size in (200, 4000, 8000, 200, 16384, 200):
            head = self.exchange(client, *request_of(size, cookies(size // 100, size - 100), b""),
                                 fields(2, 8000))
            self.assertIsNone(head.get("Connection"))
        client.close()
        self.assert_still_serves()

    def test_a_pipelined_request_has_room_too(self):
        self.start()
        data, lines = request_of(16384, cookies(4, 16000))
        client, agent, _, _ = self.forward(request("POST") + data)
        agent.send(EMPTY_OK)
        client.read_head()
        self.exchange(client, b"", lines, fields(4, 16000))

    def test_so_has_any_method_and_a_request_after_a_chunked_one(self):
        self.start()
        lines = cookies(180, 16000)  # as many as a browser keeps
        for first in (request("POST"),
                      request("POST", headers=["Transfer-Encoding: chunked"]) + LAST_CHUNK):
            client = self.proxy.connect()
            self.exchange(client, first, [], [])
            self.exchange(client, request("PROPFIND", headers=lines), lines, [])

    def send_with_a_late_body(self, following):
        """Returns both ends of a request whose body came after its head, along with `following`."""
        client = self.proxy.connect(request("POST", headers=["Content-Length: 1"]))
        agent = self.agent.accept()
        agent.read_head()
        client.send(b"x" + following)
        agent.read(1)
        return client, agent

    def test_the_start_of_a_pipelined_request_is_never_lost(self):
        self.start()
        client, agent = self.send_with_a_late_body(b"PROP")
        agent.send(EMPTY_OK)
        client.read_head()
        client.send(request("PATCH", headers=fields(1, 7000)))
        self.assertEqual(self.agent.accept().read_head().line, "PROPPATCH / HTTP/1.1")

    def test_a_response_of_any_size_is_whole_with_requests_waiting_behind_it(self):
        self.start()
        for size in range(3000, 16000, 1000):
            client, agent = self.send_with_a_late_body(request("POST", body=b"y" * 20000))
            head = STREAM_HEAD[:-2] + "\r\n".join([*fields(1, size), "", ""]).encode()
            self.in_background(agent.send, head + chunk(BODY * 10) + LAST_CHUNK)
            time.sleep(0.03)
            head, body = client.read_message()
            self.assertEqual((len(body), len(head.all("Date"))), (10 * len(BODY), 1))
            if not head.get("Connection"):
                self.agent.accept().read_message()
            client.close()

    def test_requests_that_wait_behind_a_closing_response_hold_nothing_open(self):
        self.start("--client-timeout", "600", "--drain-timeout", "600")
        client, agent = self.send_with_a_late_body(request("POST", body=b"y" * 100000))
        head = STREAM_HEAD[:-2] + "\r\n".join([*fields(4, 30000), "", ""]).encode()
        self.in_background(agent.send, head + chunk(BODY * 10) + LAST_CHUNK)
        time.sleep(0.6)
        head, body = client.read_message()
        self.assertEqual((head.get("Connection"), len(body)), ("close", 10 * len(BODY)))
        self.proxy.wait_for("exchange")
        self.proxy.process.terminate()
        self.proxy.wait_for_exit()

    def test_an_upgrade_has_room_too(self):
        self.start()
        offer = ["Connection: Upgrade", "Upgrade: x"]
        client, agent, _, _ = self.forward(request(headers=offer + cookies(100, 16000)))
        answered = fields(4, 16000)
        agent.send("\r\n".join(["HTTP/1.1 101 X", *offer, *answered, "", "hi"]).encode())
        self.assertEqual([line for line in written(client.read_head()) if line[0] == "X"], answered)
        self.assertEqual(client.read(2), b"hi")

    def test_too_many_cookies_get_431(self):
        self.start()
        client = self.proxy.connect(request(headers=["Cookie: " + "a=1;" * 2001]))
        self.assertEqual(client.read_head().status, 431)


if __name__ == "__main__":
    unittest.main()
