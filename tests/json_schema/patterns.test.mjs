// Patterns against JavaScript's own RegExp, and formats by example.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Random } from "../differential/random.mjs";
import { ask, assertVerdicts, check, describe, rounds, seed } from "./checker.mjs";

const words = (strings) => strings.raw[0].trim().split(/\s+/);

const CHARS = [..."aaabbbA1_- .:[\n\r\t\v\b\0\x85\xa0é\u2028\u2003\u180e\u3000\ufeffΩ漢😀🙏"];
const IN_CLASS = words`a b A 1 _ é 😀 \d \D \w \W \s \S \n \r \t \v \f \0 \cJ \x61 \u00e9 \u{1F600} \ud83d\ude00
  \. \[ \] \\ \/ \p{L} \P{L} \p{Lu} \P{Ll} \p{N} \p{Zs} \p{Script=Han} \P{sc=Greek} \p{XID_Start}
  \p{XID_Continue}`;
const ONLY_IN_CLASS = words`a-c 0-9 \x00-\x20 é-漢 😀-🙏 \b \- . $ * ( |`;
const ATOMS = [...IN_CLASS, ...words`a a a a a a b b b b . . . - : [] [^]`];
const QUANTIFIERS = words`* + ? * + ? *? +? ?? {2} {1,} {0,} {0,2} {1,2}?`;
const SPLINTERS = words`( ) [ ] { } | * + ? \ ^ - \1 \2 \k<n> (?<n> (?<= (?<! (?i) (?> (*F) {0} {,2} {2,1} \A \Z \h \Q
  \R \u \x \c \p{Letter} \p{Emoji} [:alpha:] \ud83d \8 \00`;

function randomPattern(random, depth) {
  const inner = () => randomPattern(random, depth - 1);
  const inClass = () => random.pick(random.pick([IN_CLASS, ONLY_IN_CLASS]));
  const atom = () => {
    if (depth > 0 && random.chance(0.25)) return `(${random.pick(["", "?:"])}${inner()})`;
    if (random.chance(0.7)) return random.pick(ATOMS);
    return `[${random.pick(["", "^"])}${random.several(1, 3, inClass).join("")}]`;
  };
  const term = () => {
    if (random.chance(0.15)) return random.pick(words`^ $ \b \B`);
    if (depth > 0 && random.chance(0.1)) return `(${random.pick(["?=", "?!"])}${inner()})`;
    if (random.chance(0.05)) return `(${random.pick(["?<=", "?<!"])}${random.pick(ATOMS)})`;
    return atom() + (random.chance(0.4) ? random.pick(QUANTIFIERS) : "");
  };
  return random.several(1, random.pick([1, 1, 2]), () => random.several(0, 3, term).join("")).join("|");
}

function regExpOf(pattern, flags) {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return null;
  }
}

// V8 also tries between the halves of a surrogate pair, which the standard does not.
function matches(pattern, text) {
  const sticky = new RegExp(pattern, "uy");
  for (let at = 0; at <= text.length; at += text.codePointAt(at) > 0xffff ? 2 : 1) {
    sticky.lastIndex = at;
    if (sticky.test(text)) return true;
  }
  return false;
}

function compare(random, patterns, mayBeUnsure) {
  const tasks = patterns.flatMap((pattern) =>
    random.several(6, 6, () => ({ schema: { pattern }, value: random.several(0, 4, () => random.pick(CHARS)).join("") })),
  );
  const verdicts = check(tasks).map(({ verdict }) => verdict);
  const wrong = tasks.filter(({ schema, value }, i) =>
    verdicts[i] === "UNSURE" ? !mayBeUnsure : matches(schema.pattern, value) !== (verdicts[i] === "FITS"),
  );
  assert.deepEqual(wrong.map(describe).sort((a, b) => a.length - b.length).slice(0, 8), []);
  for (const verdict of ["FITS", "MISFITS"]) {
    assert.ok(verdicts.filter((found) => found === verdict).length > tasks.length / 5, verdict);
  }
}

test("generated patterns match what they match in JavaScript", () => {
  const random = new Random(`patterns/${seed}`);
  const patterns = Array.from({ length: 1000 * rounds }, () => randomPattern(random, 2));
  const anchored = patterns.map((pattern) => (random.chance(0.4) ? `^(?:${pattern})$` : pattern));
  compare(random, anchored.filter((pattern) => regExpOf(pattern, "u")), false);
});

test("a damaged pattern is never misjudged, and is called broken only if it is", () => {
  const random = new Random(`damage/${seed}`);
  const patterns = Array.from({ length: 1500 * rounds }, () => {
    const chars = [...randomPattern(random, 1)];
    random.several(1, 2, () => chars.splice(random.between(0, chars.length), 0, random.pick(SPLINTERS)));
    return chars.join("");
  });
  compare(random, patterns.filter((pattern) => regExpOf(pattern, "u")), true);
  const flaws = ask("lint", patterns.map((pattern) => ({ schema: { pattern } })));
  const broken = patterns.filter((_, i) => flaws[i]);
  assert.ok(broken.length > patterns.length / 10);
  assert.deepEqual(broken.filter((pattern) => regExpOf(pattern, "u")), []);
});

const patternExamples = (examples) =>
  assertVerdicts(examples.map(([pattern, ...rest]) => [{ pattern }, ...rest]));

test("where PCRE2 differs from JavaScript, JavaScript counts", () => {
  patternExamples([
    ["(?<=\\s)\\s", "\r\n", "FITS"],
    ["^[]*a", "a", "FITS"],
    ["^\\s$", "\u00a0", "FITS"],
    ["^.$", "\u2028", "MISFITS"],
    ["^a$", "a\n", "MISFITS"],
    ["^\\v$", "\n", "MISFITS"],
    ["^[\\W\\p{N}]$", "漢", "FITS"],
    ["(?=a)b?a", "a", "FITS"],
    ["^\\ud83d\\ude00$", "😀", "FITS"],
    ["^(a)?\\1b$", "b", "UNSURE"],
    ["^(?:(a)|b)\\1$", "b", "FITS"],
    ["^\\_\\-\\@$", "_-@", "FITS"],
  ]);
});

test("what PCRE2 cannot match as JavaScript does is unsure", () => {
  patternExamples(
    [
      ["^(?:(a)|b)*\\1$", "ab"],
      ["(?<=\\1(a))b", "aab"],
      ["(?:x|^){0}b", "ab"],
      ["^\\p{L}$", "\u{10FFFF}"],
      ["^\\p{XID_Continue}$", "\u30fb"],
      ["\\p{Emoji}", "a"],
      ["^.$", "\ud83d"],
      ["\\ud83d", "a"],
      ["a".repeat(1025), "b"],
      ...words`\Aa a\Z \h \Qa\E (?i)a a++ (?>a) (*F) a{,2} [[:alpha:]] [\w-.] (?P<n>a) (?1) ( [b-a]`.map(
        (pattern) => [pattern, "!"],
      ),
    ].map((example) => [...example, "UNSURE"]),
  );
});

const FORMATS = {
  date: [["2026-01-31", "2026-02-31"], ["2026-13-01", "2026-1-1", "2026-01-01\n", "31.01.2026", ""]],
  time: [["23:59:60Z", "12:30", "12:30:00.5+05:30"], ["24:00", "12", "12:30 pm"]],
  "date-time": [["2026-01-01T12:00:00Z", "2026-01-01 12:00"], ["2026-01-01", "2026-01-01T25:00"]],
  uri: [["https://a.test/é?b#c", "/relative", "a:\u3000b", `data:,${"A".repeat(1e5)}`], ["", "two words"]],
  email: [["a@b.test", "é@b", '"a b@c"@d.test'], ["a", "a@", "a b@c", "a@b@c"]],
  uuid: [["123E4567-e89b-12d3-a456-426614174000"], ["123e4567e89b12d3a456426614174000"]],
};

test("formats are as loose as renderers are", () => {
  assertVerdicts(
    Object.entries(FORMATS).flatMap(([format, [good, bad]]) => [
      ...[...good, 1].map((value) => [{ format }, value, "FITS"]),
      ...bad.map((value) => [{ format }, value, "MISFITS"]),
    ]),
  );
});

test("fitting a loose format never counts against a value", () => {
  const [uri, date] = [{ format: "uri" }, { format: "date" }];
  assertVerdicts([
    [{ oneOf: [date, uri] }, "2026-01-01", "UNSURE"],
    [{ not: uri }, "word", "UNSURE"],
    [{ not: { items: uri } }, ["word"], "UNSURE"],
    [{ not: { contains: uri } }, ["word"], "UNSURE"],
    [{ if: uri, then: false }, "word", "UNSURE"],
    [{ contains: uri, maxContains: 1 }, ["a:b", "word"], "UNSURE"],
    [{ oneOf: [date, { format: "time" }] }, "2026-01-01", "FITS"],
    [{ oneOf: [uri, true, true] }, "word", "MISFITS"],
    [{ not: uri }, "two words", "FITS"],
    [{ ...uri, not: { anyOf: [{ ...uri, not: true }, true] } }, "word", "MISFITS"],
  ]);
});
