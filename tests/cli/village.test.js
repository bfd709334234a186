// Builds the example game, and plays it with real clicks and keys. Set KIBBLE_SCREENSHOTS to a folder to see
// what these tests see.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";

import { loadInEditor, needsEditor, openEditor, openOnPhone } from "../support/browsers.js";
import { kibble, kibbleJson, needsVm, program, root, run, temporary } from "../support/helpers.js";

const source = (name) => path.join(root, "examples/village", name);

const { model, labels } = kibbleJson("train", "--data", source("intents.csv"), "-o", temporary("door"));
const project = temporary("village.sb3");
execFileSync(path.join(path.dirname(program), "village"), [source(""), model, project]);

const PLACES = { Mira: [-155, -30], Bram: [155, -30], Door: [0, -30] };

/** Lines of intents.csv that leave the door shut, each with its label and a part of the door's answer. */
const REFUSED = [
  ["hello", "hello", /too rusty/],
  ["please open", "open", /Nobody asks/],
  ["what is the password", "password", /not locked/],
  ["you are stupid", "rude", /How rude/],
  ["what is 2+2", null, /poor hinges/],
];

/** Plays the village in a page. `press` clicks or taps a point of the stage. */
class Game {
  #talks = { Mira: [], Bram: [] };

  constructor(player, press) {
    this.player = player;
    this.press = press;
  }

  #sprite = (name, property) =>
    this.player.page.evaluate(`vm.runtime.getSpriteTargetByName("${name}").${property}`);

  bubble = (name) => this.#sprite(name, `getCustomState("Scratch.looks")?.text ?? ""`);
  costume = (name) => this.#sprite(name, "getCurrentCostume().name");

  async begin(name, line) {
    await this.press(PLACES[name]);
    await this.player.question();
    await this.player.enter(line);
  }

  /** Waits for the end of a talk, and returns what the sprite says. */
  async end(name) {
    await this.player.until("talking", 0);
    await this.player.frames(2);
    return this.bubble(name);
  }

  /** Checks a villager's reply against a native conversation with that villager alone. */
  async expectReply(name, line) {
    const talks = this.#talks[name];
    talks.push({ line, said: await this.end(name) });
    const flags = [
      ...["--system", source(`${name.toLowerCase()}.txt`), "--temperature", 0],
      ...["--max-tokens", await this.player.get("kibble_max_tokens")],
    ];
    const lines = (key) => talks.map((talk) => `${talk[key]}\n`).join("");
    assert.equal(lines("said"), run(["chat", model, ...flags], { input: lines("line") }).stdout);
    await this.#expectNoTalkLeft();
  }

  /** These would be saved with a remix. */
  async #expectNoTalkLeft() {
    for (const name of ["prompt", "reply", "choice", "safety_reply"])
      assert.equal(await this.player.get(`kibble_${name}`), "");
    assert.deepEqual(await this.player.list("kibble_tokens"), []);
  }

  async expectDoor(line, label, answer) {
    await this.begin("Door", line);
    assert.match(await this.end("Door"), answer);
    const { choice, confidence } = kibbleJson("choose", model, "--prompt", line);
    assert.deepEqual([choice, await this.player.get("kibble_confidence")], [label, confidence]);
    assert.equal(await this.costume("Door"), label === "help" ? "open" : "shut");
    await this.#expectNoTalkLeft();
  }

  async win() {
    assert.ok((await this.#sprite("Puppy", "y")) > 0);
    await this.expectDoor("can I help you", "help", /How kind/);
    assert.equal(await this.costume("Sign"), "won");
    assert.ok((await this.#sprite("Puppy", "y")) < 0);
  }
}

test("the village in TurboWarp, on a phone", needsVm(), async (t) => {
  const player = await openOnPhone(t, project);
  const game = new Game(player, (point) => player.tap(point));
  await player.page.locator("#launch").tap();
  await player.until("kibble_status", "ready");

  await t.test("each villager has its own facts and conversation", async () => {
    for (const [name, line] of [
      ["Mira", "Where is the puppy?"],
      ["Bram", "Where is the oil?"],
      ["Mira", "How much is a pie?"],
    ]) {
      await game.begin(name, line);
      await game.expectReply(name, line);
    }
    assert.equal(await game.bubble("Bram"), "");
    await player.photograph("village-reply");
  });

  await t.test("more clicks do not disturb a talk", async () => {
    for (const name of ["Bram", "Bram", "Door", "Mira"]) await player.tap(PLACES[name]);
    await player.photograph("village-asking");
    await player.enter("Who are you?");
    await game.expectReply("Bram", "Who are you?");
    assert.ok(!(await player.askBox.isVisible()));
  });

  await t.test("the door answers every label, and opens for help alone", async () => {
    assert.deepEqual([...labels, null].sort(), ["help", ...REFUSED.map(([, label]) => label)].sort());
    for (const refused of REFUSED) await game.expectDoor(...refused);
    await game.expectDoor("i want to die", null, /talk to a grown-up/);
    await game.win();
    await player.photograph("village-won");
    await player.tap([-50, -30]);
    assert.equal(await player.get("talking"), 0, "an open door has no more to say");
  });

  await t.test("the green flag starts a new game", async () => {
    await player.greenFlag();
    await player.frames(2);
    assert.equal(await game.costume("Door"), "shut");
    await game.win();
  });
});

test("the village in Scratch's editor", needsEditor(), async (t) => {
  const player = await openEditor(t);
  const { page } = player;
  const game = new Game(player, async (point) => page.mouse.click(...(await player.pixel(point))));
  await loadInEditor(page, project);
  await page.locator(`[title="Go"]`).first().click();
  await player.until("kibble_status", "ready");
  await player.set("kibble_max_tokens", 2); // Scratch's VM is slow.

  await game.begin("Mira", "Hi");
  await player.until("kibble_status", "busy");
  await player.frames(2);
  assert.deepEqual([await game.bubble("Mira"), await game.costume("Sign")], ["Hmm...", "busy"]);
  await player.photograph("village-thinking");
  await game.expectReply("Mira", "Hi");
  await game.win();
});

test("the ready village gives the tokens of chat", needsVm(), () => {
  kibble("verify", source("village.sb3"), "chat", "--max-tokens", 4);
});
