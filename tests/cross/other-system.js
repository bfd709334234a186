// Uses a build for another system as a user would, and compares its results with those of this system's build.
// scripts/cross_test.sh runs this file, and names the program and its emulator.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { fixture, kibble, needsVm, temporary, trainingLog } from "../support/helpers.js";

const { KIBBLE_EMULATOR: emulator, KIBBLE_CROSS_BUILD: program } = process.env;
const options = { cwd: temporary(""), encoding: "utf8" };

/** Runs the other system's kibble, which must succeed, and gives its stdout. */
function other(...args) {
  const { status, stdout, stderr } = spawnSync(emulator, [program, ...args.map(String)], options);
  assert.equal(status, 0, `kibble ${args.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

const bytesOf = (name) => fs.readFileSync(temporary(name));
const assertSameBytes = (first, second) => assert.ok(bytesOf(first).equals(bytesOf(second)), first);

fs.mkdirSync(temporary("내 문서"));
const text = "내 문서/토끼 이야기.txt";
const stories = fs.readFileSync(fixture("texts/stories.txt"), "utf8");
temporary(text, `${stories}\n옛날 옛적에 토끼가 살았어요.\n`.replaceAll("\n", "\r\n"));
fs.copyFileSync(fixture("training/tiny.yaml"), temporary("내 문서/작은 모델.yaml"));
const train = (run, ...flags) => ["train", "내 문서/작은 모델.yaml", "--data", text, "-o", run, ...flags];

test("a text becomes a project that plays, with spaces and Korean in every path", needsVm("scratch"), () => {
  const model = "첫 실행/model.safetensors";
  other(...train("첫 실행", "--steps", 20, "--batch", 2));
  other("build", model, "-o", "내 문서/내 작품.sb3", "--target", "scratch");
  kibble("verify", "내 문서/내 작품.sb3", model, "--vm", "scratch", "--max-tokens", 8);

  const ask = ["generate", model, "--prompt", "옛날 토끼가", "--max-tokens", 40, "--seed", 3, "--json"];
  assert.deepEqual(JSON.parse(other(...ask)), JSON.parse(kibble(...ask)));
  other(...train("첫 실행", "--steps", 2, "--overwrite"));
});

test("a run that Ctrl-C interrupts resumes to the same model as an unbroken one", async () => {
  const flags = ["--steps", "150", "--batch", "2", "--threads", "2"];
  other(...train("한 번에", ...flags));

  const child = spawn(emulator, [program, ...train("나눠서", ...flags)], { ...options, stdio: "ignore" });
  const ended = once(child, "exit");
  const log = temporary("나눠서/training-log.csv");
  const isTraining = () => fs.existsSync(log) && fs.readFileSync(log, "utf8").includes("\n5,");
  while (child.exitCode === null && !isTraining()) await sleep(2);
  child.kill("SIGINT");
  await ended;
  assert.ok(trainingLog(temporary("나눠서")).length < 150, "the run was not interrupted");
  assert.ok(fs.existsSync(temporary("나눠서/checkpoint.safetensors")));

  other(...train("나눠서", "--resume"));
  assertSameBytes("나눠서/model.safetensors", "한 번에/model.safetensors");
  assert.equal(trainingLog(temporary("나눠서")).length, 150);
});

for (const model of ["stories", "chat", "assistant"]) {
  test(`${model} gives the same tokens and the same project`, () => {
    for (const temperature of [0, 0.9]) {
      const ask = ["generate", model, "--prompt", "Tell me about a café", "--max-tokens", 32, "--seed", 7];
      ask.push("--temperature", temperature);
      assert.equal(other(...ask), kibble(...ask));
    }
    const flags = model === "assistant" ? [] : ["--target", "scratch"];
    other("build", model, "-o", `${model} there.sb3`, ...flags);
    kibble("build", model, "-o", `${model} here.sb3`, ...flags);
    assertSameBytes(`${model} there.sb3`, `${model} here.sb3`);
  });
}

test("a missing file is named in the error, in Korean too", () => {
  const { status, stderr } = spawnSync(emulator, [program, "generate", "없는 파일.safetensors"], options);
  assert.equal(status, 2);
  assert.match(stderr, /없는 파일\.safetensors/);
});
