"""The .deb, unpacked outside the checkout: the program, its man page and its completion."""
import gzip
import os
import pty
import re
import select
import subprocess
import unittest

from deploying import (FREE_PORTS, commands, flags_of, installing, run, start, support,
                       wait_for_line)


@installing.unless_sanitized
class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = installing.scratch_folder(cls)
        run("cpack", "--config", installing.BUILD / "CPackConfig.cmake", "-B", cls.folder)
        [cls.package] = cls.folder.glob("*.deb")
        cls.root = cls.folder / "root"
        run("dpkg-deb", "--raw-extract", cls.package, cls.root)
        cls.share = cls.root / "usr/share"

    def test_its_files_and_dependencies(self):
        files = {str(path.relative_to(self.root)) for path in self.root.rglob("*")
                 if path.is_file() and path.parent.name != "DEBIAN"}
        self.assertEqual(files, {
            "etc/agui-proxy/config.json", "usr/bin/agui-proxy",
            "usr/lib/systemd/system/agui-proxy.service", "usr/share/man/man1/agui-proxy.1.gz",
            "usr/share/bash-completion/completions/agui-proxy",
            "usr/share/zsh/vendor-completions/_agui-proxy", "usr/share/doc/agui-proxy/copyright",
            "usr/share/doc/agui-proxy/examples/example.json"})
        self.assertEqual((self.root / "DEBIAN/conffiles").read_text(),
                         "/etc/agui-proxy/config.json\n")
        depends = run("dpkg-deb", "--field", self.package, "Depends")
        for name in ["ca-certificates", "libcurl4", "libmicrohttpd12", "libuv1", "libjansson4",
                     "libsqlite3-0", "libprotobuf-c1"]:
            self.assertIn(name, depends)

    def test_it_runs_demo_and_serve(self):
        program = self.root / "usr/bin/agui-proxy"
        demo = start(self, program, "demo", *FREE_PORTS, cwd=self.folder)
        demo_address = wait_for_line(demo, r'"listen":"(.*?)"')[1]
        proxy = start(self, program, "serve", "--config", self.root / "etc/agui-proxy/config.json",
                      "--upstream", f"http://{demo_address}", *FREE_PORTS, cwd=self.folder)
        address = wait_for_line(proxy, r'"listen":"(.*?)"')[1]
        stream = run("curl", "--silent", "--noproxy", "*", f"http://{address}/bad-patch",
                     "--json", '{"threadId":"t1","runId":"r1","messages":[]}')
        self.assertIn("RUN_FINISHED", stream)
        wait_for_line(proxy, '"rule":"AGUI302"')
        self.assertTrue((self.folder / "history.db").exists())

    def test_the_man_page_has_every_command_and_flag(self):
        source = gzip.decompress((self.share / "man/man1/agui-proxy.1.gz").read_bytes()).decode()
        self.assertEqual(run("groff", "-man", "-ww", "-z", input=source), "")
        page = run("groff", "-man", "-Tascii", "-P-cbou", input=source)
        self.assertIn("health", commands())
        for command in commands():
            self.assertIn(f"agui-proxy {command} [FLAGS]", page)
            for flag in flags_of(command):
                self.assertRegex(page, rf"\n +{flag}\s")

    def bash_offers(self, *words):
        script = ('source "$1"; COMP_WORDS=(agui-proxy "${@:2}"); COMP_CWORD=$(($# - 1));'
                  '_agui_proxy agui-proxy "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}";'
                  'echo "${COMPREPLY[@]}"')
        return run("bash", "-c", script, "bash",
                   self.share / "bash-completion/completions/agui-proxy", *words,
                   cwd=self.root).split()

    def test_bash_completion(self):
        self.assertEqual(self.bash_offers(""), ["--help", "--version", *commands()])
        for command in commands():
            self.assertEqual(self.bash_offers(command, "--"), ["--help", *flags_of(command)])
        for words, offers in [(["serve", "--log-format", ""], ["auto", "pretty", "json"]),
                              (["serve", "--log-format", "=", "p"], ["pretty"]),
                              (["serve", "--config", "et"], ["etc"]),
                              (["serve", "--upstream", ""], []),
                              (["check", "us"], ["usr"]),
                              (["check", "--rule", "AGUI40"], []),
                              (["mock", "--rule", "AGUI40"], ["AGUI401", "AGUI402"]),
                              (["rules", "AGUI40"], ["AGUI401", "AGUI402"])]:
            self.assertEqual(self.bash_offers(*words), offers, words)

    def zsh_completes(self, lines):
        """Types each line and a tab into a real zsh, where agui-proxy prints its arguments."""
        (self.folder / ".zshrc").write_text(
            f"fpath+=({self.share}/zsh/vendor-completions)\n"
            'autoload compinit; compinit -u -D; agui-proxy() { print "got<$*>" }; PS1="ready> "\n')
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        zsh = self.enterContext(subprocess.Popen(
            ["zsh", "--no-globalrcs", "-i"], stdin=terminal, stdout=terminal, stderr=terminal,
            cwd=self.root, env={"ZDOTDIR": self.folder, "TERM": "dumb"}, start_new_session=True))
        self.addCleanup(zsh.kill)
        os.close(terminal)

        def read_until(pattern):
            screen = ""
            while not (match := re.search(pattern, screen, re.DOTALL)):
                self.assertTrue(select.select([keyboard], [], [], support.PATIENCE)[0], screen)
                screen += os.read(keyboard, 4096).decode()
            return match

        read_until("ready> ")
        for line in lines:
            os.write(keyboard, f"agui-proxy {line}\t\n".encode())
            yield read_until("got<(.*?)>.*ready> ")[1]

    def test_zsh_completion(self):
        expected = {"hea": "health", "health --rea": "health --ready",
                    "serve --log-format p": "serve --log-format pretty",
                    "demo --agent": "demo --agent-only", "check --grou": "check --group",
                    "check us": "check usr", "rules AGUI160": "rules AGUI1601"}
        self.assertEqual(list(self.zsh_completes(expected)), list(expected.values()))


if __name__ == "__main__":
    unittest.main()
