"""Connections to the agent: which are used again, and what becomes of the rest."""
import select
import unittest
from pathlib import Path

from support import EMPTY_OK, STARTED, Peer, ProxyTest, request, sse, wait_until

KEEP_ALIVE = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"


class Pool(ProxyTest):
    def setUp(self):
        self.start()

    def fill_pool(self, count, answer=KEEP_ALIVE):
        """Returns the agent's ends."""
        exchanges = [self.forward(request())[:2] for _ in range(count)]
        for client, agent in exchanges:
            agent.send(answer)
            self.assertEqual(client.read_message()[1], b"ok")
        return [agent for _, agent in exchanges]

    def find_asked(self, agents):
        """The one whose connection brings a request."""
        ready = select.select([agent.socket for agent in agents], [], [], 60)[0]
        return next(agent for agent in agents if agent.socket in ready)

    def test_a_safe_request_reuses_a_connection(self):
        [agent] = self.fill_pool(1)
        for method in ("GET", "OPTIONS", "GET"):
            client = self.proxy.connect(request(method))
            self.assertEqual(agent.read_head().line, f"{method} / HTTP/1.1")
            agent.send(KEEP_ALIVE)
            self.assertEqual(client.read_message()[1], b"ok")

    def test_a_dead_one_costs_one_retry_on_a_new_connection(self):
        pooled = self.fill_pool(8)
        for die in (Peer.reset, Peer.close) * 2:
            client = self.proxy.connect(request(target="/again"))
            dead = self.find_asked(pooled)
            asked = dead.read_head()
            pooled.remove(dead)
            die(dead)
            fresh = self.agent.accept()
            self.assertEqual(vars(fresh.read_head()), vars(asked))
            fresh.send(EMPTY_OK)
            self.assertEqual(client.read_head().status, 200)

    def test_there_is_no_second_retry(self):
        [pooled] = self.fill_pool(1)
        client = self.proxy.connect(request())
        pooled.read_head()
        pooled.reset()
        fresh = self.agent.accept()
        fresh.read_head()
        fresh.reset()
        self.assertEqual(client.read_head().status, 502)
        self.assert_still_serves()

    def test_nor_one_after_the_answer_has_begun(self):
        [pooled] = self.fill_pool(1)
        client = self.proxy.connect(request())
        pooled.read_head()
        pooled.send(b"HTTP/1.1 2")
        pooled.close()
        self.assertEqual(client.read_head().status, 502)
        self.assert_still_serves()

    def test_a_request_that_may_have_an_effect_never_gets_one(self):
        self.fill_pool(1)
        for data in (request("POST"), request("DELETE"), request("PUT"), request(body=b"x")):
            client, agent, _, _ = self.forward(data)
            agent.reset()
            self.assertEqual(client.read_head().status, 502)
        self.assert_still_serves()

    def test_one_that_is_out_of_step_is_not_reused(self):
        for answer in (KEEP_ALIVE + b"HTTP/1.1 200 OK\r\n\r\n", KEEP_ALIVE.replace(b"1.1", b"1.0"),
                       KEEP_ALIVE.replace(b"OK\r\n", b"OK\r\nConnection: x, Close\r\n")):
            self.assertTrue(self.fill_pool(1, answer)[0].is_closed())
        [agent] = self.fill_pool(1)
        agent.send(b"HTTP/1.1 408 Request Timeout\r\n\r\n")
        self.assertTrue(agent.is_closed())

    def test_the_pool_is_bounded(self):
        for agent in self.fill_pool(40)[:8]:
            self.assertTrue(agent.is_closed())

    def local_ports(self):
        """Those that lead to the agent, in any state."""
        rows = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
        return {row[1] for row in rows if row[2].endswith(f":{self.agent.port:04X}")}

    def test_runs_leave_no_local_port_taken(self):
        before = self.local_ports()
        for agent_closes in (True, False) * 25:
            client, agent = self.open_stream()
            self.end_stream(client, agent)
            self.assertTrue(agent.is_closed())
            if agent_closes:
                agent.close()
        for _ in range(10):
            client, agent = self.open_stream()
            self.pass_piece(client, agent, sse(STARTED))
            client.close()
            self.assertTrue(agent.is_closed())
        wait_until(lambda: self.local_ports() <= before, "the ports to be free", seconds=20)


class PoolOverTls(Pool):
    uses_tls = True


if __name__ == "__main__":
    unittest.main()
