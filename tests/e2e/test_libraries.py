"""The libraries under test are the ones that the proxy runs on."""
import re
import unittest
from pathlib import Path

from support import LIBRARIES, ProxyTest


class Libraries(ProxyTest):
    @unittest.skipUnless(LIBRARIES, "it runs on the system's libraries")
    def test_all_three_come_from_the_set(self):
        self.start()
        maps = Path(f"/proc/{self.proxy.process.pid}/maps").read_text()
        for name in ("libcurl", "libmicrohttpd", "libuv"):
            folders = set(re.findall(rf"(/.*)/{name}\.so", maps))
            self.assertEqual(folders, {str(Path(LIBRARIES).resolve())})


if __name__ == "__main__":
    unittest.main()
