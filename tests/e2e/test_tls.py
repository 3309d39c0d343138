"""An https upstream, whose certificate is verified."""
import os
import ssl
import subprocess
import unittest

from support import (BINARY, FINISHED, PATIENCE, STARTED, Aborted, Agent, ProxyTest, environment,
                     identity, request, sse, tls_context)


class Tls(ProxyTest):
    def agent_named(self, name):
        """Returns an agent with a self-signed certificate, and the file that holds it."""
        return Agent(self, tls=tls_context(identity(name))), identity(name)[0]

    def assert_refused(self, cause):
        client = self.proxy.connect(request())
        self.in_background(self.agent.accept)
        head, body = client.read_message()
        self.assertEqual(head.status, 502)
        self.assertIn(b"certificate", body)
        self.assertRegex(self.proxy.wait_for("exchange")["error"], cause)

    def test_a_stream_passes_with_the_ca_file(self):
        agent, certificate = self.agent_named("IP:127.0.0.1")
        self.start("--upstream-ca", certificate, agent=agent)
        for _ in range(2):
            client, agent = self.open_stream()
            for piece in (sse(STARTED), b": " + b"x" * 50000 + b"\n\n", sse(FINISHED)):
                self.pass_piece(client, agent, piece)
            self.end_stream(client, agent)
        self.assertEqual(self.proxy.wait_for("exchange")["outcome"], "success")

    def test_check_trusts_only_the_ca_file(self):
        agent, certificate = self.agent_named("IP:127.0.0.1")

        def refuse():
            peer = agent.accept()
            peer.read_message()
            peer.send(b"HTTP/1.1 401 No\r\nContent-Length: 0\r\n\r\n")

        for flags, cause in [([], "certificate"), (["--upstream-ca", certificate], "status 401")]:
            self.in_background(refuse)
            result = subprocess.run([BINARY, "check", agent.url, *flags], capture_output=True,
                                    text=True, env=environment(), timeout=PATIENCE, check=False)
            self.assertIn(cause, result.stderr)

    def test_sessions_are_resumed(self):
        for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
            agent, certificate = self.agent_named("IP:127.0.0.1")
            agent.tls.maximum_version = version
            self.start("--upstream-ca", certificate, agent=agent)
            resumed = []
            for _ in range(5):
                client, agent = self.open_stream()
                resumed.append(agent.socket.session_reused)
                self.end_stream(client, agent)
            self.assertEqual(resumed, [False, True, True, True, True])

    def test_a_damaged_record_is_an_abort_even_where_a_close_is_an_end(self):
        agent, certificate = self.agent_named("IP:127.0.0.1")
        self.start("--upstream-ca", certificate, agent=agent)
        client, agent, _, _ = self.forward(request("POST"))
        agent.send(b"HTTP/1.1 200 OK\r\n\r\n")
        client.read_head()
        os.write(agent.socket.fileno(), b"\x17\x03\x03\x00\x20" + b"?" * 0x20)
        agent.close()
        self.assertRaises(Aborted, client.read_chunk)

    def test_hundreds_of_streams_come_and_go(self):
        agent, certificate = self.agent_named("IP:127.0.0.1")
        self.start("--upstream-ca", certificate, agent=agent)
        for _ in range(2):
            streams = [self.open_stream() for _ in range(150)]
            self.assertGreater(sum(agent.socket.session_reused for _, agent in streams), 140)
            for client, agent in streams[::2] + streams[1::2]:
                self.pass_piece(client, agent, sse(STARTED, FINISHED))
                self.end_stream(client, agent)
                client.close()
                agent.close()

    def test_an_unknown_issuer_is_refused(self):
        self.start(agent=self.agent_named("IP:127.0.0.1")[0])
        self.assert_refused("self.signed")

    def test_another_name_is_refused(self):
        agent, certificate = self.agent_named("DNS:app.test")
        self.start("--upstream-ca", certificate, agent=agent)
        self.assert_refused("subject name")

    def test_a_handshake_that_hangs_times_out(self):
        self.start("--connect-timeout", "0.2", agent=self.agent_named("IP:127.0.0.1")[0])
        head, body = self.proxy.connect(request()).read_message()
        self.assertEqual(head.status, 502)
        self.assertIn(b"Timeout", body)


if __name__ == "__main__":
    unittest.main()
