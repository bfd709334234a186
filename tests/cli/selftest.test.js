import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { assertRefuses, kibbleJson, needsPosix, needsVm, play, run, temporary } from "../support/helpers.js";

test("selftest passes in both VMs, and keeps a project that can fail", needsVm(), async (t) => {
  const project = temporary("kernels.sb3");
  const { passed, checks } = kibbleJson("selftest", "-o", project);
  assert.ok(passed && checks.length > 20);
  for (const check of checks)
    assert.deepEqual([check.turbowarp, check.scratch], ["pass", "pass"], check.name);

  const player = await play(t, project, { warpTimer: true });
  await player.greenFlag();
  await player.until("kibble_self_test_result", "pass");
  assert.ok(Buffer.byteLength(await player.savedJson()) < 5_000_000, "scratch.mit.edu would take it");

  const answers = await player.list("answers of Python", "self test");
  await player.setList("answers of Python", answers.with(-1, 7), "self test");
  await player.broadcast("kibble_self_test");
  await player.frames(3);
  await player.broadcastAndWait("kibble_self_test");
  assert.equal(await player.get("kibble_self_test_result"), "fail: one-token projection");
  assert.match((await player.list("verdicts")).at(-1), /^fail: answer 56 is .*, but Python gives 7$/);
});

test("a check that fails or does not run gives exit 1", needsPosix, () => {
  // In place of Node, a runner whose project has two verdicts.
  const runner = `#!/bin/sh
if [ "$1" = --version ]; then echo v20.0.0; exit; fi
while read -r call; do
  case $call in
    '["list"'*) echo '{"result": ["pass", "fail: answer 1 is 7"]}' ;;
    '["broadcastAndWait"'*) echo '{"result": {"start": 0, "seconds": 0, "longestFrame": 0}}' ;;
    *) echo '{"result": 0}' ;;
  esac
done`;
  fs.chmodSync(temporary("node", runner), 0o755);
  const selftest = (...flags) => run(["selftest", ...flags], { env: { PATH: temporary("") } });

  const table = selftest();
  assert.equal(table.status, 1, table.stderr);
  assert.match(table.stdout, /FAIL +FAIL\n {2}turbowarp: fail: answer 1 is 7\n[^]*\n1 of \d+ checks pass/);
  const { status, stdout } = selftest("--json");
  const { passed, checks } = JSON.parse(stdout);
  assert.deepEqual([status, passed, checks.at(-1).scratch], [1, false, "fail: it did not run"]);
});

test("selftest writes nothing but an .sb3", () => {
  assertRefuses(["selftest", "-o", temporary("model.safetensors")], /end the name with \.sb3/);
});
