// An output may replace what kibble wrote, and never someone's work.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { assertRefuses, fixture, kibble, root, run, temporary, tinyModel } from "../support/helpers.js";
import { counterProject, zip } from "../support/tamper.js";

const model = tinyModel(1);
const build = ["build", model];
const trace = ["trace", model, "--prompt", "hi"];
const learn = ["tokenizer", "train", "--data", fixture("tokenizer/sample.txt"), "--vocab-size", 300];

function assertKeeps(command, name, contents) {
  const file = temporary(name, contents);
  assertRefuses([...command, "-o", file], /would be lost; give the output another name/);
  assert.ok(fs.readFileSync(file).equals(Buffer.from(contents)));
}

/** Gives the new bytes. */
function assertReplaces(command, name, contents) {
  kibble(...command, "-o", temporary(name, contents));
  return fs.readFileSync(temporary(name));
}

test("a Scratcher's project or sprite stays", () => {
  const json = JSON.stringify(counterProject());
  assertKeeps(build, "mine.sb3", fs.readFileSync(fixture("projects/counter.sb3")));
  assertKeeps(build, "mine.sb3", zip({ "folder/project.json": json }));
  assertKeeps(build, "mine.sb3", json);
  assertKeeps(build, "mine.sprite3", zip({ "sprite.json": "{}" }));
  assertKeeps(["selftest"], "mine.sb3", zip({ "project.json": json }));
  assertKeeps([...build, "--goboscript", temporary("source")], "mine.sb3", json);
  assert.ok(!fs.existsSync(temporary("source")));
});

test("kibble's own project is replaced, until it is changed", () => {
  for (const name of ["own.sb3", "own.sprite3"]) {
    const built = assertReplaces(build, name, "");
    for (const old of [built, "no project", zip({ "notes.txt": "" })])
      assert.ok(assertReplaces(build, name, old).equals(built));

    // The JSON's entry in the archive's directory, as a program would leave it that changed only the contents.
    const entry = built.lastIndexOf(name === "own.sb3" ? "project.json" : "sprite.json") - 46;
    built[entry + 16] ^= 1;
    assertKeeps(build, name, built);
  }
  assertReplaces(build, "shipped.sb3", fs.readFileSync(path.join(root, "models/stories.sb3")));
});

test("a project is known as kibble's in any time zone", () => {
  for (const TZ of ["UTC", "Australia/Sydney", "America/Los_Angeles"])
    assert.equal(run([...build, "-o", temporary("travelled.sb3")], { env: { TZ } }).status, 0);
});

test("a built project that was zipped again stays", () => {
  assertKeeps(build, "edited.sb3", zip({ "project.json": '{"targets":[],"meta":{"agent":"kibble"}}' }));
});

test("trace replaces only an atlas that is as it was written", () => {
  const page = assertReplaces(trace, "atlas.html", "").toString();
  assertReplaces(trace, "atlas.html", page);
  assertKeeps(trace, "unsealed.html", page.replace(/<!-- kibble checksum .*\n$/, ""));
  assertKeeps(trace, "index.html", "<!doctype html><title>My page</title>");
  assertKeeps(trace, "atlas.html", page.replace("<title>", "<title>Class 5: "));
  assertKeeps(trace, "atlas.html", `${page}<p>Homework</p>`);

  const data = ["--data", fixture("texts/stories.txt")];
  kibble("train", fixture("training/tiny.yaml"), ...data, "--steps", 1, "-o", temporary("run"));
  assertKeeps(trace, "report.html", fs.readFileSync(temporary("run/report.html")));
});

test("tokenizer train replaces only a tokenizer that is as kibble wrote it", () => {
  const learnt = assertReplaces(learn, "tokenizer.json", "");
  assertReplaces(learn, "tokenizer.json", fs.readFileSync(fixture("tokenizer/byte-level.json")));
  assertKeeps(learn, "other.txt", "My other poem");
  assertKeeps(learn, "settings.json", "{}");
  assertKeeps(learn, "tokenizer.json", JSON.stringify(JSON.parse(learnt), null, 2));
});
