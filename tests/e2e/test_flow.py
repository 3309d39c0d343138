"""A slow side holds the other back, and big bodies pass in flat memory."""
import hashlib
import os
import random
import time
import unittest

from support import LAST_CHUNK, ProxyTest, chunk, request

MIB = 1 << 20
BLOCK = random.Random(1).randbytes(MIB - 1)
BLOCKS = 128
# AddressSanitizer would otherwise keep 256 MB of freed memory.
NO_QUARANTINE = {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"}


def digest(pieces):
    total = hashlib.sha1()
    for piece in pieces:
        total.update(piece)
    return total.hexdigest()


class Flow(ProxyTest):
    def setUp(self):
        self.start(env=NO_QUARANTINE)

    def peak_memory(self):
        with open(f"/proc/{self.proxy.process.pid}/status") as status:
            return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))

    def pass_big_body(self, sender, receiver, is_chunked):
        """The receiver waits until the sender is held back, and then takes everything."""
        head = receiver.read_head()
        unit = chunk(BLOCK) if is_chunked else BLOCK
        memory = self.peak_memory()
        sent = sender.send_until_blocked(unit, BLOCKS * len(unit))
        self.assertLess(sent, BLOCKS * len(unit) // 2)

        def send_rest():
            sender.send(unit[sent % len(unit):])
            for _ in range(BLOCKS - 1 - sent // len(unit)):
                sender.send(unit)
            sender.send(LAST_CHUNK if is_chunked else b"")

        self.in_background(send_rest)
        self.assertEqual(digest(receiver.pieces(head)), digest([BLOCK] * BLOCKS))
        self.assertLess(self.peak_memory() - memory, 24 * MIB)

    def framings(self):
        return [("Transfer-Encoding: chunked", True),
                (f"Content-Length: {BLOCKS * len(BLOCK)}", False)]

    def test_downloads(self):
        for framing, is_chunked in self.framings():
            for method in ("POST", "GET"):
                with self.subTest(framing, method=method):
                    client, agent, _, _ = self.forward(request(method))
                    agent.send(f"HTTP/1.1 200 OK\r\n{framing}\r\n\r\n".encode())
                    self.pass_big_body(agent, client, is_chunked)
                    agent.close()

    def test_uploads(self):
        for framing, is_chunked in self.framings():
            with self.subTest(framing):
                client = self.proxy.connect(request("PUT", headers=[framing]))
                self.pass_big_body(client, self.agent.accept(), is_chunked)

    def test_a_stuck_client_delays_no_other_and_is_seen_to_leave(self):
        stuck, agent = self.open_stream(request("POST"))
        agent.send_until_blocked(chunk(BLOCK), BLOCKS * MIB)
        self.assert_still_serves()
        stuck.close()
        self.assertTrue(agent.is_closed())

    def test_a_stuck_client_costs_no_time_and_little_of_the_kernel(self):
        client, agent = self.open_stream(request("POST"))
        agent.send_until_blocked(chunk(BLOCK), BLOCKS * MIB)
        ends = [f"0100007F:{port:04X}"
                for port in (self.proxy.address[1], client.socket.getsockname()[1])]
        with open("/proc/net/tcp") as table:
            [queues] = {row[4] for row in map(str.split, table) if row[1:3] == ends}
        self.assertIn(int(queues.partition(":")[0], 16), range(1, MIB // 2))
        before = self.proxy.processor_seconds()
        time.sleep(0.5)
        self.assertLess(self.proxy.processor_seconds() - before, 0.15)

    def test_a_slow_client_gets_all_of_a_body_that_ends_with_the_connection(self):
        client, agent, _, _ = self.forward(request())
        agent.send(b"HTTP/1.1 200 OK\r\n\r\n")
        head = client.read_head()
        self.in_background(lambda: (agent.send(BLOCK * 20), agent.close()))
        time.sleep(0.5)
        self.assertEqual(digest(client.pieces(head)), digest([BLOCK] * 20))


class FlowOverTls(Flow):
    uses_tls = True


if __name__ == "__main__":
    unittest.main()
