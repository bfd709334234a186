// Files that an earlier version wrote, with what it made of them. They are never made again: a new format
// version adds a folder.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { fixture, kibble, kibbleJson, temporary, trainingLog } from "../support/helpers.js";

for (const version of fs.readdirSync(fixture("formats"))) {
  const file = (name) => fixture(`formats/${version}/${name}`);
  const expected = JSON.parse(fs.readFileSync(file("expected.json"), "utf8"));

  test(`a model of format ${version} writes and scores as it did, and builds`, () => {
    const model = file("model.safetensors");
    assert.deepEqual(
      kibbleJson("generate", model, "--prompt", "Once", "--seed", 1, "--max-tokens", 30).tokens,
      expected.tokens,
    );
    const scored = kibbleJson("eval", model, "--data", file("text.txt"));
    assert.ok(Math.abs(scored.bits_per_byte - expected.bits_per_byte) < 1e-6);
    kibble("build", model, "-o", temporary("old.sb3"));
  });

  test(`a checkpoint of format ${version} goes on from where it was`, () => {
    const run = temporary(`run-${version}`);
    fs.cpSync(file("checkpoint.safetensors"), `${run}/checkpoint.safetensors`);
    // The expected losses are of fp32, and the default precision depends on the processor.
    const flags = ["--resume", "--steps", 42, "--precision", "fp32"];
    kibble("train", file("spec.yaml"), "--data", file("text.txt"), "-o", run, ...flags);
    const losses = trainingLog(run).map(({ loss }) => loss);
    assert.equal(losses.length, 2);
    losses.forEach((loss, i) => assert.ok(Math.abs(loss - expected.next_losses[i]) < 5e-3, String(losses)));
  });
}
