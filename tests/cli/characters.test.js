import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";

import {
  assertRefuses,
  built,
  fixture,
  kibble,
  kibbleJson,
  needsVm,
  play,
  program,
  temporary,
  tinyModel,
} from "../support/helpers.js";

const MIRA = "You are Mira, a baker. A pie costs 6 coins.";

const nativeReply = (model, prompt, ...flags) =>
  kibbleJson("generate", model, "--prompt", prompt, "--temperature", 1, "--max-tokens", 12, ...flags);

async function ask(player, prompt, name = "kibble") {
  await player.set(`${name}_prompt`, prompt);
  await player.set(`${name}_max_tokens`, 12);
  await player.set(`${name}_temperature`, 1);
  await player.broadcastAndWait(`${name}_generate`);
  return player.get(`${name}_reply`);
}

test("an uploaded sprite knows its facts, until the game gives it others", needsVm(), async (t) => {
  const player = await play(t, fixture("projects/counter.json"));
  await player.addSprite(built("chat", "mira.sprite3", "--system", MIRA));
  for (const [system, facts] of [
    [0, MIRA],
    ["You are Bram, a smith.", "You are Bram, a smith."],
  ]) {
    await player.set("kibble_system", system);
    await ask(player, "Who are you?");
    const { prompt_tokens, tokens } = nativeReply("chat", "Who are you?", "--system", facts);
    assert.deepEqual(await player.list("kibble_tokens"), [...prompt_tokens, ...tokens]);
  }
});

test("facts may come from a file, as people save one", () => {
  const file = temporary("Mira's facts.TXT", "\uFEFFYou are Mira, a baker.\r\n\r\nA pie costs 6 coins. \r\n");
  assert.deepEqual(nativeReply("chat", "Hi", "--system", file), nativeReply("chat", "Hi", "--system", MIRA));
  assertRefuses(["generate", "chat", "--system", "absent.txt"], /absent.txt/);
  assertRefuses(["generate", "chat", "--system", temporary("none.txt", "\n")], /none.txt: it holds no text/);
  kibble("generate", "chat", "--max-tokens", 1, "--system", "Your diary is in diary.txt");
});

test("chat reads the file of facts once, before the first turn", async () => {
  assertRefuses(["chat", "chat", "--system", "absent.txt"], /absent.txt/, { input: "" });
  const file = temporary("moved.txt", MIRA);
  const chat = spawn(program, ["chat", "chat", "--system", file, "--max-tokens", "2"]);
  await once(chat.stderr, "data");
  fs.rmSync(file);
  chat.stdin.end("Hi\nBye\n");
  assert.deepEqual(await once(chat, "exit"), [0, null]);
});

test("a project starts at the temperature that it was built with", needsVm(), async (t) => {
  const player = await play(t, built(tinyModel(1), "warm.sb3", "--temperature", 1.5));
  await player.greenFlag();
  await player.question();
  assert.equal(await player.get("kibble_temperature"), 1.5);
  assertRefuses(
    ["build", "chat", "-o", temporary("warm.sprite3"), "--temperature", 1],
    /set kibble_temperature/,
  );
});

test("a reply ends before the stop text", () => {
  const whole = nativeReply("stories", "Once upon a time");
  const stop = whole.text.slice(9, 16);
  const cut = nativeReply("stories", "Once upon a time", "--stop", stop);
  assert.equal(cut.text, whole.text.slice(0, whole.text.indexOf(stop)));
  assert.ok(cut.tokens.length < whole.tokens.length);
});

test("verify follows a project's name, facts and stop text", needsVm(), () => {
  const project = built("chat", "mira.sb3", "--name", "Mira", "--system", MIRA, "--stop", ". ");
  kibble("verify", project, "chat", "--max-tokens", 24);
});

const RED_PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC",
  "base64",
);

test("an avatar takes the puppy's place, without its metadata", needsVm(), async (t) => {
  const chunk = Buffer.from("\0\0\0\x0ctEXtHome\0Elmwood\0\0\0\0", "latin1");
  const photo = Buffer.concat([RED_PIXEL.subarray(0, 33), chunk, RED_PIXEL.subarray(33)]);
  const build = (name, picture) =>
    built(tinyModel(1), `${name}.sb3`, "--avatar", temporary(name, picture), "--name", "Mira");
  assert.deepEqual(fs.readFileSync(build("photo", photo)), fs.readFileSync(build("plain", RED_PIXEL)));

  const player = await play(t, temporary("photo.sb3"));
  await player.greenFlagAndWait();
  assert.ok((await player.sprites()).includes("avatar"));
  assert.doesNotMatch((await player.list("rows", "chat")).join(" "), /Woof/);

  const refused = (picture) => [
    "build",
    "stories",
    "-o",
    temporary("no.sb3"),
    "--avatar",
    temporary("picture", picture),
  ];
  assertRefuses(refused(RED_PIXEL.subarray(0, 50)), /cut short/);
  assertRefuses(refused(Buffer.from("ffd8ffe0", "hex")), /not a PNG or SVG picture/);
});

test("a character that a project could not keep is refused", () => {
  const build = (model, ...flags) => ["build", model, "-o", temporary("refused.sb3"), ...flags];
  assertRefuses(build("stories", "--system", MIRA), /takes no system prompt/);
  assertRefuses(build("chat", "--system", MIRA.repeat(20)), /keeps only 128 of them; shorten it/);
  assertRefuses(build("stories", "--stop", "끝"), /cannot write "끝"/);
  assertRefuses(["generate", "stories", "--stop", "끝"], /cannot write "끝"/);
  for (const name of ["two words", "_mouse_", "$&"])
    assertRefuses(build("stories", "--name", name), /cannot be a name/);
  assertRefuses(build("chat", "--name", "safety"), /already has a variable called safety_reply/);
  assertRefuses(build("stories", "--name", "Chat"), /already has a sprite called chat/);
});

test("build says how much of the site's limit is left", () => {
  const { json_bytes_left, saved_json_bytes } = kibbleJson(
    "build",
    "stories",
    "-o",
    temporary("room.sprite3"),
  );
  assert.ok(json_bytes_left > 1_500_000 && json_bytes_left + saved_json_bytes < 5_000_000);
});

for (const vm of ["turbowarp", "scratch"]) {
  const [first, second] = [tinyModel(1), tinyModel(2)];

  test(
    `two named models reply at the same time, one of them with pauses, in ${vm}`,
    needsVm(vm),
    async (t) => {
      const player = await play(t, fixture("projects/counter.json"), { vm });
      await player.addSprite(built(first, "first.sprite3"));
      await player.addSprite(built(second, "second.sprite3", "--name", "baker"));
      await player.set("kibble_prompt", "Hi");
      await player.set("kibble_max_tokens", 12);
      await player.set("kibble_temperature", 1);
      await player.broadcast("kibble_generate");
      await player.set("baker_frame_share", 0.1);
      assert.equal(await ask(player, "Once", "baker"), nativeReply(second, "Once").text);
      await player.until("kibble_status", "ready");
      assert.equal(await player.get("kibble_reply"), nativeReply(first, "Hi").text);
    },
  );

  test(`of a sprite that is uploaded twice, the newer one replies, in ${vm}`, needsVm(vm), async (t) => {
    const player = await play(t, fixture("projects/counter.json"), { vm });
    await player.addSprite(built(first, "first.sprite3"));
    const old = await ask(player, "Hi");
    await player.addSprite(built(second, "again.sprite3"));
    await player.until("kibble_status", "idle");
    assert.equal(await ask(player, "Hi"), nativeReply(second, "Hi").text);
    assert.notEqual(await player.get("kibble_reply"), old);
    await player.frames(15);
    assert.equal(await player.get("kibble_status"), "ready", "the new sprite's own clone stays");
    await player.stop();
    assert.equal(await ask(player, "Hi"), nativeReply(second, "Hi").text);
  });
}
