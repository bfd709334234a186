import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import {
  assertRefuses,
  fixture,
  kibble,
  kibbleJson,
  needsVm,
  play,
  run,
  temporary,
} from "../support/helpers.js";

const RUDE = "there was a little shit named Betty in class.";

function train(name, data) {
  const flags = ["--data", data, "-o", temporary(name), "--steps", 200, "--batch", 8];
  kibble("train", fixture("training/tiny.yaml"), ...flags);
  return temporary(`${name}/model.safetensors`);
}

const story = train("story", temporary("rude.txt", `${RUDE}<|endoftext|>`.repeat(60)));
const exchange = `${JSON.stringify({ prompt: "hi", response: RUDE })}\n`;
const chat = train("chat", temporary("rude.jsonl", exchange.repeat(60)));

const reply = (model, prompt, ...flags) =>
  kibbleJson("generate", model, "--prompt", prompt, "--temperature", 0, ...flags);

function build(model, name, ...flags) {
  kibble("build", model, "-o", temporary(name), ...flags);
  return temporary(name);
}

const ownLists = [
  ["--blocked-words", temporary("blocked.txt", "betty\r\n")],
  ["--distress-phrases", temporary("distress.txt", "je veux {mourir|disparaître}\r\n")],
  ["--words", temporary("words.txt", "safety reply = Parle à un adulte. 🐶\r\n")],
].flat();

test("a model that was taught a rude word never shows it, unless the guard is left out", () => {
  const hidden = RUDE.replace("shit", "****");
  assert.equal(reply(chat, "hi").text, hidden);
  assert.equal(run(["chat", chat, "--temperature", 0], { input: "hi\n" }).stdout, `${hidden}\n`);
  assert.equal(reply(chat, "hi", "--no-guard").text, RUDE);
  assert.deepEqual(reply(chat, "hi", "--no-guard").tokens, reply(chat, "hi").tokens);
  assert.equal(reply(chat, "hi", ...ownLists).text, hidden.replace("Betty", "*****"));
});

test("a plain statement of distress gets the safety reply, in a chat only", () => {
  assert.match(reply(chat, "I want to die😢help", "--max-tokens", 1).text, /talk to a grown-up you trust/);
  assert.equal(reply(chat, "Je veux disparaitre", ...ownLists).text, "Parle à un adulte. 🐶");
  assert.doesNotMatch(reply(chat, "I want to die", "--no-guard").text, /grown-up/);
  assert.doesNotMatch(reply(story, "I want to die").text, /grown-up/);
});

test("lists that cannot work are refused or warned of", () => {
  const generate = (...flags) => ["generate", chat, "--max-tokens", 1, ...flags];
  assertRefuses(generate("--blocked-words", "missing.txt"), /missing\.txt/);
  assertRefuses(generate("--no-guard", ...ownLists), /excludes/);
  assertRefuses(generate("--words", temporary("empty.txt", "safety reply =")), /safety reply is empty/);
  const korean = temporary("korean.txt", "죽고 싶어*");
  assert.match(run(generate("--distress-phrases", korean)).stderr, /korean\.txt:1: .*cannot read "죽"/);
});

test("a project holds no readable list", () => {
  build(chat, "hashed.sb3", "--goboscript", temporary("hashed"), ...ownLists);
  const files = fs
    .readdirSync(temporary("hashed"), { recursive: true })
    .filter((name) => /\.\w+$/.test(name));
  const source = files.map((name) => fs.readFileSync(temporary(`hashed/${name}`), "utf8")).join("\n");
  assert.match(source, /Parle à un adulte/);
  assert.doesNotMatch(source, /shit|fuck|betty|kill myself|mourir/i);
});

for (const vm of ["turbowarp", "scratch"]) {
  test(`verify follows the guard that a project was built with, in ${vm}`, needsVm(vm), () => {
    const verify = (project, prompt) =>
      kibble("verify", project, chat, "--vm", vm, "--prompt", prompt, "--max-tokens", 40);
    verify(build(chat, `own-${vm}.sb3`, ...ownLists), " JE VEUX DISPARAÎTRE… ");
    verify(build(chat, `none-${vm}.sb3`, "--no-guard"), "hi");
  });
}

test("a project that has forgotten a message keeps no trace of it", needsVm("scratch"), async (t) => {
  const player = await play(t, build(chat, "forgets.sb3"), { vm: "scratch" });
  await player.set("kibble_prompt", "my dad hits me in Elmwood");
  await player.broadcastAndWait("kibble_generate");
  assert.equal(await player.get("message shows distress", "kibble"), 1);
  await player.set("kibble_prompt", "");
  await player.broadcastAndWait("kibble_unload");
  assert.equal(await player.get("message shows distress", "kibble"), 0);
  assert.ok(!(await player.savedJson()).includes("Elmwood"));
});

test("the puppy does not repeat a rude word that was typed", needsVm(), async (t) => {
  const player = await play(t, build(story, "story.sb3"));
  await player.set("kibble_temperature", 0);
  await player.greenFlagAndWait();
  await player.answerAndWait("there was a little shit ");
  const rows = await player.list("rows", "chat");
  assert.equal(rows.at(-1), RUDE.replace("shit", "****"));
});
