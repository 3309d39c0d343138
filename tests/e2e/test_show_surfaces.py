"""The outlines of A2UI surfaces, as `show` prints them and /live/surfaces gives them."""
import json
import re
import resource
import subprocess
import unittest

import test_recorded
from check_support import CheckTest, jsonl, run_of
from support import BINARY, FINISHED, PATIENCE, ROOT, STARTED, environment, sse

BASIC = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
EXAMPLES = ROOT / "node_modules/@a2ui/web_core/src"


def operation(key, surface="s", version="v0.9", **payload):
    return {"version": version, key: {"surfaceId": surface, **payload}}


def surface_of(*components, data=None, catalog=BASIC, surface="s"):
    return [operation("createSurface", surface, catalogId=catalog),
            operation("updateComponents", surface, components=list(components)),
            *([operation("updateDataModel", surface, value=data)] if data is not None else [])]


def text(name, value):
    return {"id": name, "component": "Text", "text": value}


def column(name, *children):
    return {"id": name, "component": "Column", "children": list(children)}


def repeat(name, child, path):
    return {"id": name, "component": "List", "children": {"componentId": child, "path": path}}


def activity(operations, name="a1"):
    return {"type": "ACTIVITY_SNAPSHOT", "messageId": name, "activityType": "a2ui-surface",
            "content": {"a2ui_operations": operations}}


def call(tool, arguments):
    return [{"type": "TOOL_CALL_START", "toolCallId": "c1", "toolCallName": tool},
            {"type": "TOOL_CALL_ARGS", "toolCallId": "c1", "delta": json.dumps(arguments)},
            {"type": "TOOL_CALL_END", "toolCallId": "c1"}]


def result(operations, **beside):
    return [*call("draw", {}),
            {"type": "TOOL_CALL_RESULT", "messageId": "t1", "toolCallId": "c1",
             "content": json.dumps({"a2ui_operations": operations, **beside})}]


GREETING = [column("root", "hello"), text("hello", {"path": "/name"})]
HELLO = surface_of(*GREETING, data={"name": "Ada"})
HELLO_LINES = ["surface s", "│ Column root", '│   Text hello  text: "Ada" ← /name']


class OutlineTest(CheckTest):
    maxDiff = None

    def show(self, payloads, *flags, **request):
        if request:
            request = {"threadId": "t1", "runId": "r1", "messages": [], "tools": [], **request}
            flags += "--request", self.save(request, "request")
        done = subprocess.run([BINARY, "show", self.save(jsonl(payloads)), "--off=AGUI902,AGUI1901",
                               *flags], cwd=self.folder, env=environment(), capture_output=True,
                              check=True, timeout=PATIENCE)
        return done.stdout.decode()

    def lines(self, payloads, *flags, **request):
        """Without the indent of a message and the state, and with each finding as its rule."""
        shown = self.show(payloads, *flags, **request).replace("\nState\n  │ {}\n", "")
        return [re.sub(r"^([✖⚠ℹ◆] \S+) .*", r"\1", line.lstrip(" "))
                for line in shown.split("\n") if line and not line.lstrip().startswith("↳")]

    def rows(self, *components, **options):
        return self.lines(surface_of(*components, **options))[1:]


class Carriers(OutlineTest):
    def test_each_carrier(self):
        self.assertEqual(self.lines(HELLO), HELLO_LINES)
        self.assertEqual(self.lines(run_of(activity(HELLO)))[1:], HELLO_LINES)
        self.assertEqual(self.lines(run_of(*result(HELLO)))[4:], HELLO_LINES)
        arguments = {"surfaceId": "s", "components": GREETING, "data": {"name": "Ada"}}
        self.assertEqual(self.lines(run_of(*call("render_a2ui", arguments)))[2:5], HELLO_LINES)

    def test_json_is_still_what_the_client_holds(self):
        held = json.loads(self.show(run_of(activity(HELLO)), "--json"))
        self.assertEqual(list(held), ["messages", "state"])
        self.assertEqual(held["messages"][0]["content"], {"a2ui_operations": HELLO})

    def test_a_mirror_is_not_drawn_again(self):
        faulty = surface_of(column("root", "gone"))
        self.assertEqual(self.lines(run_of(*result(faulty), activity(faulty)))[4:], [
            "surface s", "│ Column root", "✖ MISSING_CHILD", "│   gone  (missing)",
            "activity a2ui-surface  a1", "surface s  (as above)"])

    def test_a_finding_reaches_its_row_when_the_arguments_were_drawn_first(self):
        parts = [text("root", "Hi"), text("stray", "Ho")]
        events = call("render_a2ui", {"surfaceId": "s", "components": parts})
        events.insert(1, activity(surface_of(*parts)))
        lines = self.lines(run_of(*events))
        self.assertEqual(lines.count("⚠ UNREACHABLE_COMPONENT"), 1)
        self.assertEqual(lines[lines.index("⚠ UNREACHABLE_COMPONENT") - 1],
                         '│ Text stray  text: "Ho"  (not drawn, as no link leads here)')

    def test_history_is_drawn_and_a_later_message_updates_it(self):
        history = [{"id": "t0", "role": "tool", "toolCallId": "c0",
                    "content": json.dumps(json.dumps({"a2ui_operations": HELLO}))}]
        update = activity([operation("updateDataModel", path="/name", value="Bo")])
        lines = self.lines(run_of(update), messages=history)
        self.assertEqual([line for line in lines if "hello" in line],
                         [HELLO_LINES[2], HELLO_LINES[2].replace("Ada", "Bo")])

    def test_a_surface_from_elsewhere_has_nothing_missing_or_blank(self):
        parts = [column("box", "hello", "old"), GREETING[1]]
        self.assertEqual(self.lines(run_of(activity([operation("updateComponents",
                                                               components=parts)])))[1:], [
            "surface s  (only updated here)", "ℹ UNKNOWN_SURFACE",
            "│ Column box  (its parent is not known)", "│   Text hello  text: unknown ← /name",
            "│   old  (not known)"])

    def test_a_deleted_surface(self):
        gone = operation("deleteSurface")
        self.assertEqual(self.lines([*HELLO, gone]), ["surface s  (deleted)"])
        lines = self.lines(run_of(activity(HELLO), activity([gone], "a2"), activity(HELLO, "a3")))
        self.assertEqual([line for line in lines if not line.startswith("activity")],
                         [*HELLO_LINES, "surface s  (deleted)", *HELLO_LINES])

    def test_a_run_that_is_cut_off(self):
        self.assertEqual(self.lines([STARTED, activity(HELLO)])[1:4], HELLO_LINES)
        start, arguments, _ = call("render_a2ui", {"surfaceId": "s", "components": GREETING})
        half = arguments["delta"][:40]
        self.assertIn(f"│ {half}", self.lines([STARTED, start, arguments | {"delta": half}]))


class Versions(OutlineTest):
    def test_v0_8(self):
        template = {"template": {"componentId": "dish", "dataBinding": "/menu"}}
        parts = [{"id": "top", "component": {"List": {"children": template}}},
                 {"id": "dish", "component": {"Text": {"text": {"path": "name"}}}},
                 {"id": "note", "component": {"Text": {"text": {"literalString": "Hi"}}}}]
        self.assertEqual(self.lines([
            {"surfaceUpdate": {"surfaceId": "s", "components": parts}},
            {"dataModelUpdate": {"surfaceId": "s", "contents": [
                {"key": "menu", "valueString": '[{"name": "Soup"}]'}]}},
            {"beginRendering": {"surfaceId": "s", "root": "top"}},
        ]), ["surface s", "│ List top  children: an array of 1 ← /menu",
             '│   Text dish  text: "Soup" ← name',
             '│ Text note  text: "Hi"  (not drawn, as no link leads here)',
             "⚠ UNREACHABLE_COMPONENT"])

    def test_1_0(self):
        price = {"@call": "formatNumber", "args": {"value": {"@path": "/price"}}}
        create = operation("createSurface", version="1.0", catalogId=BASIC.replace("0_9", "1_0"),
                           components=[text("root", price)], dataModel={"price": 9.5})
        self.assertEqual(self.lines([create]),
                         ["surface s", "│ Text root  text, by formatNumber: 9.5 ← /price"])

    def test_a_clients_own_catalog(self):
        slot = {"$ref": "common_types.json#/$defs/ComponentId"}
        catalog = {"catalogId": "shop", "components": {
            "Split": {"properties": {"left": slot, "right": slot}},
            "Price": {"properties": {"size": {"enum": ["big"]}}}}}
        parts = surface_of({"id": "root", "component": "Split", "left": "cost", "right": "gone"},
                           {"id": "cost", "component": "Price", "size": "huge"}, catalog="shop")
        context = [{"description": "A2UI Component Schema", "value": json.dumps(catalog)}]
        self.assertEqual(self.lines(run_of(activity(parts)), context=context)[2:], [
            "│ Split root", "✖ MISSING_CHILD", '│   Price cost  size: "huge"', "⚠ INVALID_PROPERTY",
            "│   gone  (missing)"])

    def test_the_official_examples_are_drawn_whole(self):
        examples = [json.loads(path.read_bytes())["messages"]
                    for path in sorted(EXAMPLES.glob("v*/schemas/catalogs/*/examples/*.json"))]
        self.assertGreater(len(examples), 90)
        shown = self.show(run_of(*(activity(each, f"a{i}") for i, each in enumerate(examples))))
        self.assertEqual(shown.count("\n  surface "), len(examples))
        self.assertNotRegex(shown, r"\n  (not drawn|as sent)|: unknown|\((missing|contains|too )")


class Shapes(OutlineTest):
    def test_a_blank_binding_has_its_symptom(self):
        self.assertEqual(self.rows(*GREETING, data={"Name": "Ada"})[1:],
                         ["│   Text hello  text: nothing ← /name", "◆ AGUI2023"])

    def test_loops(self):
        self.assertEqual(self.rows(column("root", "a"), column("a", "root")), [
            "│ Column root", "│   Column a", "✖ COMPONENT_CYCLE",
            "│     Column root  (contains itself)"])
        rows = self.rows(repeat("root", "root", "/all"), data={"all": [1, 2]})
        self.assertEqual(rows[2:], ["│   List root  (contains itself)"] * 2)

    def test_a_tree_of_data_is_no_loop(self):
        tree = {"name": "a", "kids": [{"name": "b", "kids": [{"name": "c", "kids": []}]}]}
        rows = self.rows(repeat("root", "node", "/top"), column("node", "name", "kids"),
                         text("name", {"path": "name"}), repeat("kids", "node", "kids"),
                         data={"top": [tree]})
        self.assertEqual([row for row in rows if "Text" in row or "(" in row], [
            f'│{" " * depth}Text name  text: "{name}" ← name'
            for depth, name in [(5, "a"), (9, "b"), (13, "c")]])

    def test_a_template_without_items_is_shown_once(self):
        self.assertEqual(
            self.rows(repeat("root", "row", "/all"), text("row", {"path": "n"}), data={"all": []}),
            ["│ List root  children: an array of 0 ← /all",
             "│   Text row  text: unknown ← n  (not drawn, for lack of items)"])

    def test_no_root(self):
        self.assertEqual(self.rows(text("inner", "Hi"), column("main", "inner")), [
            "✖ MISSING_ROOT", "│ Column main  (not drawn, for lack of a root)",
            '│   Text inner  text: "Hi"'])

    def test_tabs_keep_their_titles(self):
        tabs = {"id": "root", "component": "Tabs", "tabs": [{"title": "One", "child": "a"}]}
        self.assertEqual(self.rows(tabs, text("a", "Hi"))[0], '│ Tabs root  title: "One"')

    def test_a_second_create_in_one_list_is_ignored(self):
        lines = self.lines(run_of(activity([*HELLO, HELLO[0]])))
        self.assertEqual(lines[1:], [HELLO_LINES[0], "✖ DUPLICATE_SURFACE", *HELLO_LINES[1:]])


class WhatIsNotDrawn(OutlineTest):
    def left_out(self, events):
        lines = self.lines(run_of(*events))
        self.assertIn(HELLO_LINES[2], lines)
        return json.loads("".join(line[1:] for line in lines[lines.index("not drawn") + 1:]
                                  if line.startswith("│")))

    def test_a_broken_message_is_printed_as_it_came(self):
        for broken in [{"version": "v0.9", "updateData": {"surfaceId": "s"}}, 7,
                       operation("updateDataModel", path="user.name", value="Bo"),
                       operation("updateDataModel", path="/name/first", value="Bo"),
                       operation("updateComponents", components=[{"component": "Text"}]),
                       operation("updateComponents", components=[], children=["hello"]),
                       {"version": "1.0", "callRendererFunction": {"functionCallId": "f"}}]:
            with self.subTest(broken):
                self.assertEqual(self.left_out([activity([*HELLO, broken])]), broken)

    def test_so_is_what_stands_beside_the_list(self):
        self.assertEqual(self.left_out(result(HELLO, summary="Sent")), {"summary": "Sent"})

    def test_a_list_that_draws_nothing_is_printed_whole(self):
        self.assertIn('│   "a2ui_operations": [', self.lines(run_of(activity([{"a": 1}]))))

    def test_a_component_where_an_id_belongs_is_shown(self):
        rows = self.rows(column("root", "a", text("b", "Ho")), text("a", "Hi"))
        self.assertIn('"text": "Ho"', rows[0])


class HostileText(OutlineTest):
    def test_nothing_passes_for_a_heading_or_a_finding(self):
        evil = "x\n✖ AGUI001  error\rState\x1b[2J\x9b\u202e\u2028\x00\ud800"
        parts = [{"id": "root", "component": evil, evil: evil, "bound": {"path": f"/{evil}"},
                  "action": {"event": {"name": evil}}, "children": [evil, evil + "2"],
                  "label": {"call": evil, "args": {"value": [evil]}}}, text(evil, evil)]
        operations = [*surface_of(*parts, surface=evil, catalog="own", data={evil: evil}), evil]
        events = self.save(sse(*run_of(activity(operations))))
        shown = subprocess.run([BINARY, "show", events], cwd=self.folder, env=environment(),
                               capture_output=True, check=True).stdout.decode()
        self.assertNotRegex(shown, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\u2028]")
        self.assertNotRegex(shown, r"(?m)^ *(✖ AGUI001|State.)")
        self.assertRegex(shown, r"\n  surface x\\x0a✖ .*\n  │ x\\x0a✖ .* root  x")

    def test_an_id_cannot_take_anothers_finding(self):
        rows = self.rows(column("root", "b': ", "b"), text("b': ", "Hi"), column("b", "gone"))
        self.assertEqual(rows[2:4], ["│   Column b", "✖ MISSING_CHILD"])


class Limits(OutlineTest):
    def test_items_values_and_text(self):
        rows = self.rows(repeat("root", "row", "/all"), text("row", {"path": "."}),
                         data={"all": ["é" * 500] * 25})
        self.assertEqual((len(rows), rows[-1]), (22, "│   (and 5 more)"))
        self.assertRegex(rows[1], r'"é{118}…" ← \.$')
        wide = {"id": "root", "component": "Own", **{f"p{i}": i for i in range(11)}}
        self.assertRegex(self.rows(wide, catalog="own")[0], r"p7: 7  and 3 more$")

    def test_depth(self):
        chain = [column(f"c{i}" if i else "root", f"c{i + 1}") for i in range(60)]
        lines = self.lines(run_of(activity(surface_of(*chain, text("c60", "Deep")))))
        end = lines.index("as sent")
        self.assertEqual(lines[end - 1], f"│ {'  ' * 48}Column c48  (too deep to draw)")
        self.assertIn('"Deep"', "".join(lines[end:]))

    def test_shared_children_that_explode(self):
        levels = [column(f"c{i}" if i else "root", *[f"c{i + 1}"] * 9) for i in range(40)]
        rows = self.rows(*levels, text("c40", "Hi"))
        self.assertEqual((len(rows), rows[-1]), (1001, "│ (the rest is too much to draw)"))

    def test_many_updates_to_one_large_surface_take_linear_time(self):
        names = [f"t{i}" for i in range(900)]
        large = surface_of(column("root", *names), *(text(each, {"path": "/n"}) for each in names))
        updates = [activity([operation("updateDataModel", path="/n", value=i)], f"u{i}")
                   for i in range(2000)]
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        shown = self.show(run_of(activity(large), *updates), "--max-conversation-bytes=8MiB")
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before, 5)
        self.assertLess(len(shown), 2 << 20)
        self.assertIn("Text t899  text: 0 ← /n", shown)
        self.assertIn('"value": 1999', shown)

    def test_surfaces_past_their_memory_are_printed_as_json(self):
        shown = self.show(run_of(activity(HELLO)), "--max-a2ui-bytes=1024")
        self.assertIn('"name": "Ada"', shown)


class Route(test_recorded.RecordedTest):
    maxDiff = None

    def test_the_form_of_the_json(self):
        self.start()
        parts = [column("root", "hello", "size", "gone"), GREETING[1], text("size", {"path": "/n"})]
        arguments = {"surfaceId": "s", "components": parts, "data": {"name": "Ada"}, "more": 1}
        number = self.record(sse(STARTED, *call("render_a2ui", arguments), FINISHED))
        answer = self.get("surfaces", id=number)
        finding, = answer["surfaces"][0]["rows"][0].pop("findings")
        self.assertEqual((finding["rule"], finding["eventIndex"]), ("MISSING_CHILD", 3))
        carrier = {"messageIndex": 1, "messageId": "c1", "toolCallIndex": 0, "toolCallId": "c1"}
        self.assertEqual(answer, {
            "surfaces": [{"surfaceId": "s", **carrier, "findings": [], "rows": [
                {"depth": 0, "id": "root", "type": "Column", "values": []},
                {"depth": 1, "id": "hello", "type": "Text", "findings": [],
                 "values": [{"name": "text", "text": "Ada", "path": "/name"}]},
                {"depth": 1, "id": "size", "type": "Text", "findings": [],
                 "values": [{"name": "text", "path": "/n", "blank": True}]},
                {"depth": 1, "id": "gone", "note": "missing", "values": [], "findings": []}]}],
            "leftOut": [{**carrier, "parts": [arguments]}]})
        self.assertEqual(self.get("surfaces", id=number, event=1), {"surfaces": [], "leftOut": []})

    def test_a_bare_stream_after_each_message(self):
        self.start()
        number = self.record(sse(*HELLO))
        self.assertEqual([self.get("surfaces", id=number, event=event)["surfaces"][0]["rows"][1:]
                          for event in range(3)],
                         [[], *([{"depth": 1, "id": "hello", "type": "Text", "findings": [],
                                  "values": [{"name": "text", "path": "/name", **value}]}]
                                for value in ({"blank": True}, {"text": "Ada"}))])


if __name__ == "__main__":
    unittest.main()
