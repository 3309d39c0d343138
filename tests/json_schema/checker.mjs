// Our checker, through driver.c, which also holds each check to the promises of the headers.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

const build = process.env.AGUI_TEST_BUILD;

export const isSanitized = /^AGUI_SANITIZE:STRING=./m.test(readFileSync(`${build}/CMakeCache.txt`, "utf8"));
export const seed = process.env.AGUI_TEST_SEED ?? "1";
export const rounds = Number(process.env.AGUI_TEST_ROUNDS ?? 1) / (isSanitized ? 5 : 1);
export const [DOUBT_UNKNOWN, DOUBT_LIMIT] = [1, 2];

/** JSON that is passed on as it is written. */
export class Text {
  constructor(text) {
    this.text = text;
  }
}

export const textOf = (json) => (json instanceof Text ? json.text : JSON.stringify(json ?? null));
export const taskText = ({ schema, value, closed }) =>
  `{"schema":${textOf(schema)},"value":${textOf(value)}${closed ? ',"closed":true' : ""}}`;

export function ask(mode, tasks) {
  const driver = `${build}/tests/json_schema/json_schema_driver`;
  const input = tasks.map((task) => `${taskText(task)}\0`).join("");
  const lines = execFileSync(driver, [mode], { input, maxBuffer: 1 << 28, encoding: "utf8" });
  const answers = lines.trimEnd().split("\n");
  assert.equal(answers.length, tasks.length);
  return answers.map((line) => JSON.parse(line));
}

export const describe = (task) => taskText(task).slice(0, 2000);

/** The results with on_misfit. Those without it must have the same verdicts. */
export function check(tasks) {
  const results = ask("check", tasks);
  results.forEach(({ verdict, probe }, i) => {
    if (verdict !== probe.verdict) assert.fail(`the modes differ on ${describe(tasks[i])}`);
  });
  return results;
}

/** Each example is [schema, value, verdict]. */
export function assertVerdicts(examples) {
  const tasks = examples.map(([schema, value]) => ({ schema, value }));
  const wrong = check(tasks).flatMap(({ verdict }, i) =>
    verdict === examples[i][2] ? [] : [`${verdict} for ${describe(tasks[i])}`],
  );
  assert.deepEqual(wrong, []);
}
