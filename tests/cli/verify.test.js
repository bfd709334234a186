import assert from "node:assert/strict";
import fs from "node:fs";
import { before, test } from "node:test";

import {
  assertRefuses,
  fixture,
  kibble,
  kibbleJson,
  needsVm,
  run,
  temporary,
  tinyModel,
} from "../support/helpers.js";

const project = temporary("a tiny project; é $(x).SB3");
let model;

before(() => {
  model = tinyModel(1);
  kibble("build", model, "-o", project);
});

for (const [vm, checks] of [
  ["turbowarp", 4],
  ["scratch", 2],
]) {
  test(`a project gives its model's tokens in ${vm}`, needsVm(vm), () => {
    const report = kibbleJson("verify", project, model, "--vm", vm, "--prompt", 'Say "hi" \\ 🐈');
    assert.equal(report.match, true);
    assert.deepEqual(
      report.checks.map(({ tokens }) => tokens),
      Array(checks).fill(80),
    );
  });
}

test("a project of another model is a mismatch, from the first logit", needsVm(), () => {
  const { status, stdout } = run(["verify", project, tinyModel(2)]);
  assert.equal(status, 1);
  assert.match(stdout, /MISMATCH .* at token 1 of the reply, the logit of id \d+ is/);
});

test("a file that is no kibble project is refused", needsVm(), () => {
  const cutShort = temporary("cut.sb3", fs.readFileSync(project).subarray(0, 500));
  assertRefuses(["verify", "missing.sb3", model], /missing.sb3: cannot read it/);
  assertRefuses(["verify", fixture("texts/stories.txt"), model], /stories.txt: it is not a Scratch project/);
  assertRefuses(["verify", cutShort, model], /cut.sb3: it is damaged/);
});

test("swapped arguments are put right", () => {
  assertRefuses(["verify", "stories", "x.sb3"], /project comes first.*verify x.sb3 stories/);
});

test("what is missing for playing is named", needsVm(), () => {
  const args = ["verify", project, model];
  const nowhere = temporary("nowhere");
  assertRefuses(args, /needs Node.js 20/, { env: { PATH: nowhere, HOME: nowhere } });
  assertRefuses(args, /npm ci .*nowhere/, { env: { KIBBLE_CACHE: nowhere } });
  assertRefuses(args, /nowhere\/chrome does not start/, { env: { KIBBLE_CHROMIUM: `${nowhere}/chrome` } });
});
