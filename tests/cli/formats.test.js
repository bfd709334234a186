// Files that an earlier version wrote, with what it made of them. They are never made again: a new format
// version adds a folder.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { assertRefuses, fixture, kibble, kibbleJson, temporary, trainingLog } from "../support/helpers.js";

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

test("a model of format 3, with scales for groups, writes as it did, and builds", () => {
  const model = fixture("groups/format-3.safetensors");
  assert.deepEqual(
    kibbleJson("generate", model, "--prompt", "Once", "--seed", 1, "--max-tokens", 12).tokens,
    [245, 190, 197, 166, 256, 51, 122, 256, 135, 159, 233, 159],
  );
  kibble("build", model, "-o", temporary("groups.sb3"));
});

const runs = fs.readdirSync(fixture("runs")).filter((name) => /^\d+$/.test(name));
const expectedLosses = JSON.parse(fs.readFileSync(fixture("runs/losses.json"), "utf8"));

for (const version of runs) {
  test(`a run folder of format ${version} resumes with its settings, and its report shows the whole run`, () => {
    const run = temporary(`folder-${version}`);
    fs.cpSync(fixture(`runs/${version}`), run, { recursive: true });
    const resume = ["train", fixture("runs/spec.yaml"), "--data", `${run}/text.txt`, "-o", run, "--resume"];
    assertRefuses([...resume, "--schedule", "stable"], /started with --schedule cosine;/);
    assertRefuses([...resume, "--top-k", 8], /started with --top-k 7;/);
    assertRefuses([...resume, "--replay", 0.5], /started with --replay 0;/);
    assert.equal(kibbleJson(...resume).steps, 12);

    kibble(...resume, "--steps", 20);
    const losses = trainingLog(run).map(({ loss }) => loss);
    assert.equal(losses.length, 20);
    losses.forEach((loss, i) => assert.ok(Math.abs(loss - expectedLosses[i]) < 1e-3, String(losses)));
    const page = JSON.parse(fs.readFileSync(`${run}/report.html`, "utf8").match(/id="data">\s*([^<]*)/)[1]);
    assert.deepEqual(
      page.points.map(({ loss }) => loss),
      losses,
    );
    assert.deepEqual([page.validations[0][0], page.samples[0][0]], [12, 12]);
  });
}
