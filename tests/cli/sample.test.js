// The sample that scripts/quickstart.sh prints.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";

import { fixture, kibbleJson, program, root, tinyModel } from "../support/helpers.js";

const sample = (model) =>
  execFileSync(process.execPath, [path.join(root, "scripts/sample.js"), program, model], {
    encoding: "utf8",
  });

test("the bundled stories are separate documents, so that a model learns to end one", () => {
  assert.equal(kibbleJson("eval", tinyModel(1), "--data", fixture("texts/stories.txt")).documents, 41);
});

test("a sample is a whole story", () => {
  assert.match(sample("stories"), /^[A-Z][^]{200,}[a-z][.!?]"?\n$/);
});
