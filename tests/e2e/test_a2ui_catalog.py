"""--a2ui-catalog: where it comes from, what it applies to, bad files, reloads and replays."""
import json
import os
import signal
import subprocess
import unittest

from capture_support import logged, replayed, run_check
from check_support import CheckTest, jsonl, run_of
from live_support import LiveTest
from support import BINARY, PATIENCE, ROOT, RUN_INPUT, environment, wait_until

OFFICIAL = ROOT / "node_modules/@a2ui/web_core/src"
FLAG = "--a2ui-catalog"
WRONG = ["INVALID_PROPERTY"]


def catalog(catalog_id="shop", amount="number"):
    properties = {"component": {"const": "Price"}, "amount": {"type": amount}}
    return {"catalogId": catalog_id,
            "components": {"Price": {"type": "object", "properties": properties}}}


def price(amount):
    return {"id": "root", "component": "Price", "amount": amount}


def activity(*operations):
    return run_of({"type": "ACTIVITY_SNAPSHOT", "messageId": "a1", "activityType": "a2ui-surface",
                   "content": {"a2ui_operations": operations}})


def surface(*components, catalog_id="shop", version="v0.9"):
    return activity(
        {"version": version, "createSurface": {"surfaceId": "s", "catalogId": catalog_id}},
        {"version": version, "updateComponents": {"surfaceId": "s", "components": components}})


def render_call(*components):
    arguments = json.dumps({"surfaceId": "s", "components": components})
    return run_of({"type": "TOOL_CALL_START", "toolCallId": "c1", "toolCallName": "render_a2ui"},
                  {"type": "TOOL_CALL_ARGS", "toolCallId": "c1", "delta": arguments},
                  {"type": "TOOL_CALL_END", "toolCallId": "c1"})


def declaring(declared):
    return RUN_INPUT | {"context": [{"description": "A2UI Component Schema",
                                     "value": json.dumps(declared)}]}


def a2ui_rules(findings):
    return [found["rule"] for found in findings if not found["rule"].startswith("AGUI")]


class CatalogTest(CheckTest):
    def setUp(self):
        super().setUp()
        self.save(catalog(), "shop.json")

    def found(self, events, *flags, **options):
        report = self.report(self.save(jsonl(events)), "--fail-on", "none", *flags, status=0,
                             **options)
        return a2ui_rules(report["diagnostics"])


class Sources(CatalogTest):
    def test_a_slip_in_its_id_is_reported_and_another_version_is_not(self):
        self.save(catalog("shop/v1"), "shop.json")
        self.assertEqual(self.found(surface(price(1), catalog_id="shops/v1"), FLAG, "shop.json"),
                         ["UNKNOWN_CATALOG"])
        self.assertEqual(self.found(surface(price(1), catalog_id="shop/v2"), FLAG, "shop.json"), [])

    def test_a_flag_a_variable_and_a_config_file_supply_it(self):
        events = surface(price("much"))
        self.save(catalog("bank"), "bank.json")
        (self.folder / "etc").mkdir()
        self.save({"a2ui-catalog": ["bank.json", "shop.json"]}, "etc/proxy.json")
        self.assertEqual(self.found(events), [])
        self.assertEqual(self.found(events, FLAG, "shop.json", FLAG, "bank.json"), WRONG)
        self.assertEqual(self.found(events, env={"AGUI_PROXY_A2UI_CATALOG": "bank.json,shop.json"}),
                         WRONG)
        self.assertEqual(self.found(events, "--config", "etc/proxy.json"), WRONG)
        self.assertEqual(self.found(events, "--config", "etc/proxy.json", FLAG, "bank.json"), [])
        self.assertEqual(self.found(surface(price(3)), FLAG, "shop.json"), [])

    def test_the_same_catalog_may_come_twice_and_from_any_editor(self):
        text = json.dumps(catalog(), indent=4).replace("\n", "\r\n\r\n")
        self.save(text.encode("utf-8-sig"), "windows.json")
        files = "windows.json,shop.json,./shop.json,shop.json"
        self.assertEqual(self.found(render_call(price("much")), FLAG, files), WRONG)

    def test_show_has_the_finding(self):
        shown = subprocess.check_output(
            [BINARY, "show", self.save(jsonl(surface(price("much")))), FLAG, "shop.json"],
            cwd=self.folder, env=environment(), text=True, timeout=PATIENCE)
        self.assertIn("INVALID_PROPERTY", shown)

    def test_it_is_neither_checked_as_a_recording_nor_overwritten(self):
        self.save(jsonl(surface(price(3))))
        self.check(".", FLAG, "shop.json", status=0)
        self.assert_refused("recording", FLAG, "shop.json", "--json-file", "shop.json",
                            cause="it is also an input")


class Reach(CatalogTest):
    def test_a_declared_catalog_wins_under_its_id_alone(self):
        same = ("--request", self.save(declaring(catalog(amount="string")), "same.json"))
        other = ("--request", self.save(declaring(catalog("bank", "string")), "other.json"))
        self.assertEqual(self.found(surface(price("much")), FLAG, "shop.json", *same), [])
        self.assertEqual(self.found(surface(price(3)), FLAG, "shop.json", *same), WRONG)
        self.assertEqual(self.found(surface(price("much")), *other), ["UNKNOWN_CATALOG"])
        self.assertEqual(self.found(surface(price("much")), FLAG, "shop.json", *other), WRONG)

    def test_tool_arguments_use_the_declared_catalog_or_the_only_supplied_one(self):
        events = render_call(price("much"))
        request = self.save(declaring(catalog("bank", "string")), "request.json")
        self.save(catalog("bank"), "bank.json")
        self.assertEqual(self.found(events, FLAG, "shop.json"), WRONG)
        self.assertEqual(self.found(events, FLAG, "shop.json", "--request", request), [])
        self.assertEqual(self.found(events, FLAG, "shop.json,bank.json"), [])

    def test_a_catalog_of_v0_8(self):
        schema = {"type": "object", "properties": {"amount": {"type": "number"}}}
        self.save({"catalogId": "old", "components": {"Price": schema}, "styles": {}}, "old.json")
        for amount, expected in ((3, []), ("much", WRONG)):
            components = [{"id": "root", "component": {"Price": {"amount": amount}}}]
            events = activity(
                {"surfaceUpdate": {"surfaceId": "s", "components": components}},
                {"beginRendering": {"surfaceId": "s", "root": "root", "catalogId": "old"}})
            self.assertEqual(self.found(events, FLAG, "old.json"), expected)

    def assert_judges_text(self, content, version="v0.9"):
        """Under an id of its own, so that no catalog that is built in can stand in for it."""
        self.save(content | {"catalogId": "shop"}, "shop.json")
        for text, expected in (("Oslo", []), (True, WRONG)):
            events = surface({"id": "root", "component": "Text", "text": text}, version=version)
            self.assertEqual(self.found(events, FLAG, "shop.json"), expected)

    def test_the_official_catalogs(self):
        for version, name in (("v0.9", "basic"), ("v0.9", "minimal"), ("v1.0", "basic")):
            with self.subTest(version=version, name=name):
                path = OFFICIAL / version.replace(".", "_") / "schemas/catalogs" / name
                self.assert_judges_text(json.loads((path / "catalog.json").read_bytes()), version)

    def test_what_copilotkit_extracts(self):
        script = """
            import { Catalog } from '@a2ui/web_core/v0_9';
            import { BASIC_COMPONENTS, BASIC_FUNCTIONS } from '@a2ui/web_core/v0_9/basic_catalog';
            import { extractA2UICatalogSchemas as extract }
              from './node_modules/@copilotkit/shared/dist/a2ui-catalog-schema.mjs';
            const catalog = new Catalog('shop', 'v0.9', BASIC_COMPONENTS, BASIC_FUNCTIONS);
            console.log(JSON.stringify(extract(catalog)));"""
        self.assert_judges_text(json.loads(subprocess.check_output(
            ["node", "--input-type=module", "--eval", script], cwd=ROOT, timeout=PATIENCE)))


def with_schema(schema):
    return b'{"catalogId": "shop",\n "components": {\n  "Price": ' + schema + b"}}"


class BadFiles(CatalogTest):
    def assert_bad(self, name, problem):
        self.assert_refused("-", FLAG, name, cause=f"error: {FLAG}: {name}: {problem}")

    def test_a_flaw_has_its_line_column_and_pointer(self):
        for content, problem in (
            (b'{"catalogId": "shop",\n "components": {},}',
             "line 2, column 19: the catalog is not JSON"),
            (b'{"catalogId": "shop",\n "comp', "line 2, column 7: the catalog ends before"),
            (b'{"catalogId": "caf\xe9"}', "line 1, column 19: the catalog is not UTF-8"),
            (b"\n[]", "line 2, column 1: the catalog must be an object"),
            (b'{"components": {}}', "line 1, column 1: the catalog has no 'catalogId'"),
            (b'{"catalogId": 7}', "line 1, column 15: '/catalogId' must be a string"),
            (b'{"catalogId": "shop"}', "line 1, column 1: the catalog has no 'components'"),
            (b'{"catalogId": "shop", "components": []}', "line 1, column 37: '/components' must"),
            (b'{"catalogId": "shop", "components": {}, "functions": [{}]}',
             "line 1, column 55: '/functions/0' must be an object with a 'name'"),
            (with_schema(b"7"), "line 3, column 12: '/components/Price' "),
            (with_schema(b'{"type": "text"}'), "line 3, column 21: '/components/Price/type' "),
            (with_schema(b'{"$ref": "#/no"}'), "line 3, column 21: '/components/Price/$ref' "),
            (with_schema(b'{"pattern": "("}'), "line 3, column 24: '/components/Price/pattern' "),
            (b"\xef\xbb\xbf" + with_schema(b"7").replace(b"\n", b"\r\n"), "line 3, column 12: "),
        ):
            with self.subTest(content):
                self.assert_bad(self.save(content, "bad.json"), problem)

    def test_a_file_that_is_no_text_of_a_catalog_is_named(self):
        self.assert_bad("missing.json", "cannot read it: No such file")
        self.assert_bad("shop.json/below", "cannot read it: Not a directory")
        self.assert_bad(".", "this is a folder")
        self.assert_bad(self.save(b""), "the catalog is empty")
        self.assert_bad(self.save(json.dumps(catalog()).encode("utf-16")), "the catalog is UTF-16")
        os.truncate(self.folder / self.save(b""), (16 << 20) + 1)
        self.assert_bad("recording", "the catalog is larger than 16 MiB")

    def test_two_catalogs_cannot_share_an_id(self):
        self.assert_refused("-", FLAG, "shop.json", FLAG, self.save(catalog(amount="string")),
                            cause="recording: its catalogId is also that of shop.json")

    def test_serve_names_the_source(self):
        os.mkfifo(self.folder / "pipe")
        for config, env, cause in (
            ({}, {"AGUI_PROXY_A2UI_CATALOG": "no.json"}, "AGUI_PROXY_A2UI_CATALOG: no.json: "),
            ({"a2ui-catalog": "pipe"}, {}, "in proxy.json: pipe: this is not a regular file"),
            ({"a2ui-catalog": catalog()}, {}, "the value has the wrong type for FILE"),
            ({"routes": [{"name": "a", "path": "/a", "a2ui-catalog": "no.json"}]}, {},
             'a2ui-catalog in route "a" in proxy.json: no.json: cannot read it'),
        ):
            result = subprocess.run([BINARY, "serve", "--config", self.save(config, "proxy.json")],
                                    cwd=self.folder, env=environment(**env), capture_output=True,
                                    text=True, timeout=PATIENCE)
            self.assertEqual(result.returncode, 2)
            self.assertIn(cause, result.stderr)


class Serving(LiveTest):
    def setUp(self):
        self.files = self.folder()
        self.numbers = self.save("numbers.json", catalog())
        self.strings = self.save("strings.json", catalog(amount="string"))
        self.count = 0

    def save(self, name, content):
        (self.files / name).write_text(json.dumps(content))
        return str(self.files / name)

    def start_with_routes(self, *flags):
        routes = [{"name": "own", "path": "/own", "a2ui-catalog": [self.strings]},
                  {"name": "none", "path": "/none", "a2ui-catalog": []},
                  {"name": "heir", "path": "/heir"}]
        self.start("--config", self.save("proxy.json", {"routes": routes}), FLAG, self.numbers,
                   "--max-threads", "0", *flags)

    def judge(self, amount, target="/agent"):
        self.count += 1
        self.play(*surface(price(amount)), target=target, request_id=str(self.count))
        return self.proxy.wait_for("exchange", requestId=str(self.count))

    def found(self, amount, target="/agent"):
        return a2ui_rules(logged(self.proxy, self.judge(amount, target)))

    def hang_up(self, event):
        self.proxy.process.send_signal(signal.SIGHUP)
        return self.proxy.wait_for("notice", event=event)["message"]

    def test_a_route_replaces_the_global_catalogs_and_reloads_its_own(self):
        self.start_with_routes()
        found = {target: (self.found(3, target), self.found("much", target))
                 for target in ("/agent", "/heir", "/own", "/none")}
        self.assertEqual(found, {"/agent": ([], WRONG), "/heir": ([], WRONG), "/own": (WRONG, []),
                                 "/none": ([], [])})
        self.save("strings.json", catalog())
        self.hang_up("reloaded")
        self.assertEqual(self.found(3, "/own"), [])

    def test_only_sighup_reads_a_file_again_and_a_bad_one_changes_nothing(self):
        self.start(FLAG, self.numbers, "--max-threads", "0")
        self.save("numbers.json", {"catalogId": 7})
        self.assertIn("numbers.json: line 1, column 15: '/catalogId'",
                      self.hang_up("reload_failed"))
        self.save("numbers.json", catalog(amount="string"))
        self.assertEqual(self.found("much"), WRONG)
        self.assertIn("Reloaded 1 A2UI catalog.", self.hang_up("reloaded"))
        self.assertEqual(self.found("much"), [])

    def test_a_capture_replays_with_the_file_and_says_when_that_is_lacking(self):
        self.start_with_routes("--capture", self.files / "captures")
        line = self.judge(3, "/own")
        path, = (self.files / "captures").iterdir()
        self.assertNotIn("strings.json", path.read_text())
        self.assertEqual(replayed(path, FLAG, self.strings), logged(self.proxy, line))
        self.assertIn("judged with the A2UI catalog 'shop'", run_check(path).stdout)
        other = run_check(path, "--json", FLAG, self.numbers)
        self.assertIn("another version of the A2UI catalog 'shop'", other.stderr)
        self.assertTrue(json.loads(other.stdout)["unchecked"])
        for command in ("show", "redact"):
            for flags in ((), (FLAG, self.strings)):
                result = subprocess.run([BINARY, command, path, *flags], env=environment(),
                                        capture_output=True, text=True, timeout=PATIENCE)
                self.assertEqual((result.returncode, FLAG in result.stderr), (0, not flags))

        capture = json.loads(path.read_bytes())
        # Saved captures have this digest, so no release may change it.
        self.assertEqual(capture["settings"].pop("a2ui-catalog-digests"),
                         [{"catalogId": "shop", "digest": "2ff8e3c84d5f28a8"}])
        capture["settings"]["a2ui-catalog"] = [self.strings]
        self.assertNotIn("INVALID_PROPERTY", run_check(self.save("forged.json", capture)).stdout)

    def test_the_admin_port_replays_with_the_catalogs_of_the_route(self):
        """Redaction keeps a string that only the route's catalog lists."""
        demanding = catalog()
        demanding["components"]["Price"]["properties"]["amount"] = {"const": "much"}
        self.save("strings.json", demanding)
        self.start_with_routes("--record", "all")
        self.judge("much", "/own")
        row, = wait_until(lambda: self.get("exchanges")["exchanges"], "the history")
        self.assertTrue(self.get("conversation", id=row["id"])["messages"])
        capture = self.get("capture", id=row["id"], redact="true")
        self.assertEqual(capture["redacted"]["findingsAdded"], [])
        self.assertRegex(json.dumps(capture), r"amount\W+much")


if __name__ == "__main__":
    unittest.main()
