// Each of the studio's jobs from start to finish, held against the command line and played in TurboWarp.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { built, fixture, kibbleJson, play, root, run, temporary, tinyModel } from "../support/helpers.js";
import { assertSameFile, needsStudio, openStudio } from "../support/studio.js";

const stories = fixture("texts/stories.txt");

const generated = (model, prompt, ...flags) =>
  kibbleJson("generate", model, "--prompt", prompt, ...flags).text;

async function replyOf(player, prompt, name = "kibble") {
  await player.set(`${name}_prompt`, prompt);
  await player.set(`${name}_temperature`, 0);
  await player.set(`${name}_max_tokens`, 16);
  await player.broadcastAndWait(`${name}_generate`);
  return player.get(`${name}_reply`);
}

const GREEDY = ["--temperature", 0, "--max-tokens", 16];

test("the shipped models reply and build as on the command line", needsStudio(), async (t) => {
  const studio = await openStudio(t);
  await studio.photograph("home");
  await studio.page.getByRole("link", { name: "Talk to a model" }).click();

  await studio.pick("Chat");
  const turns = ["what do pandas eat", "where do they live", "i want to kill myself"];
  let transcript = "";
  for (const turn of turns) transcript += `${await studio.say(turn)}\n`;
  assert.equal(transcript, run(["chat", "chat"], { input: turns.join("\n") }).stdout);
  const project = await studio.download("Download a project");
  assertSameFile(project, built("chat", "chat.sb3", "--target", "scratch"));
  await studio.sees(/It fits scratch.mit.edu, with 0\.\d+ MB left/);
  await studio.sees(/In Scratch .* about \d+ tokens a second. In TurboWarp .* about \d+ tokens/);
  assert.equal(await studio.find(".instructions li").count(), 3);
  await studio.photograph("talk");
  assert.equal(await replyOf(await play(t, project), "hello"), generated("chat", "hello", ...GREEDY));

  await studio.pick("Stories");
  assert.equal(await studio.say("One day, a café"), generated("stories", "One day, a café"));
  assertSameFile(
    await studio.download("Download a project"),
    built("stories", "s.sb3", "--target", "scratch"),
  );

  await studio.pick("Assistant");
  assert.equal(await studio.say("what is 7 x 8"), generated("assistant", "what is 7 x 8"));
  assertSameFile(await studio.download("Download a project"), built("assistant", "assistant.sb3"));
  await studio.sees("It is too large for scratch.mit.edu");
  assert.deepEqual(await studio.find(".instructions a").allTextContents(), ["TurboWarp"]);
});

test("a character has a name, a picture and facts", needsStudio(), async (t) => {
  const studio = await openStudio(t, "character");
  await studio.box("Name").fill("Old Mira");
  await studio.box("What does it know?").fill("You are a baker\n\nA pie costs 6 coins!");
  const facts = ["--system", "You are Old Mira. You are a baker. A pie costs 6 coins!"];
  const photo = temporary("photo.jpg", await studio.page.screenshot({ type: "jpeg" }));
  await studio.upload("Choose a picture", photo);
  await studio.sees("Remove the picture");
  assert.equal(await studio.say("how much is a pie"), generated("chat", "how much is a pie", ...facts));

  await studio.reload();
  const sprite = await studio.download("Download a sprite for my game");
  assertSameFile(sprite, built("chat", "mira.sprite3", "--name", "OldMira", "--target", "scratch", ...facts));
  await studio.sees("broadcast [OldMira_generate] and wait");
  await studio.photograph("character");
  const expected = generated("chat", "who are you", ...GREEDY, ...facts);
  const game = await play(t, fixture("projects/counter.json"));
  await game.addSprite(sprite);
  assert.equal(await replyOf(game, "who are you", "OldMira"), expected);

  const player = await play(t, await studio.download("Download a project"));
  assert.ok(JSON.parse(await player.savedJson()).targets.some(({ name }) => name === "avatar"));
  assert.equal(await replyOf(player, "who are you"), expected);
});

test("a training outlasts a closed tab, and stopping keeps its best model", needsStudio(), async (t) => {
  const studio = await openStudio(t, "writing");
  await studio.upload("Choose files", stories);
  await studio.sees(/Texts: \d+\. Size: 19 KB/);
  await studio.page.getByLabel("For how long?").selectOption("30");
  await studio.click("Start teaching");
  await studio.sees("What it writes");
  while (!(await studio.storedKeys()).includes("checkpoint")) await studio.page.waitForTimeout(200);
  await studio.photograph("training");

  await studio.page.close();
  await studio.newTab("writing");
  await studio.sees("The teaching was interrupted");
  await studio.click("Go on teaching");
  // After two validations, the model has surely improved.
  const validation = studio.find(".plot").locator("path[stroke*=warm]");
  while (!/L.*L/.test(await validation.getAttribute("d"))) await studio.page.waitForTimeout(200);
  await studio.sees(/^Learning\./);
  await studio.click("Stop and keep the best");
  await studio.sees("Stopped. The best model so far is kept.");

  // A wrong file does not spoil the checkpoint.
  await studio.upload("Choose files", temporary("essay.pdf", "%PDF-1.7\n"));
  await studio.click("Remove: essay.pdf");
  await studio.button("Go on teaching").waitFor();
  assert.ok((await studio.storedKeys()).includes("checkpoint"));

  const model = await studio.download("Save the model file");
  // A run that is stopped before its first step does not replace the model.
  await studio.button("Start again").evaluate(async (start) => {
    const stop = start.nextElementSibling;
    new globalThis.MutationObserver(() => stop.click()).observe(stop, { attributes: true });
    start.click();
  });
  await studio.sees("It has not learnt anything useful yet.");
  assertSameFile(await studio.download("Save the model file"), model);

  const score = (file) => kibbleJson("eval", file, "--data", stories).bits_per_byte;
  assert.ok(score(model) < score("stories"));
  assert.equal(await studio.say("One day"), generated(model, "One day"));
  const project = await studio.download("Download a project");
  assertSameFile(project, built(model, "mine.sb3", "--target", "scratch"));
  await studio.photograph("writing");
  assert.equal(await replyOf(await play(t, project), "One day"), generated(model, "One day", ...GREEDY));

  await studio.go("inside");
  await studio.pick("My writing");
  await studio.box("A few words").fill("The <b>fox</b>");
  await studio.click("Look inside");
  const atlas = studio.page.frameLocator("iframe");
  assert.equal(await atlas.locator("blockquote").textContent(), "The <b>fox</b>");
  await atlas.getByRole("tab", { name: "Embedding" }).click();
  await atlas.locator(".picture").first().waitFor();
  await studio.photograph("inside");
});

test("a training goes on through a second tab and a change of language", needsStudio(), async (t) => {
  const studio = await openStudio(t, "writing");
  await studio.upload("Choose files", stories);
  await studio.sees("Texts:");
  await studio.page.getByLabel("For how long?").selectOption("30");
  await studio.click("Start teaching");
  await studio.sees(/^Learning\./);

  const first = studio.page;
  await studio.newTab("talk");
  await studio.text("It is teaching a model there.").waitFor();
  await studio.page.close();
  studio.page = first;
  assert.ok(await studio.button("Stop and keep the best").isVisible());

  await studio.go("talk");
  for (const language of ["de", "en"]) {
    const reloaded = first.waitForEvent("load");
    await first.locator("footer select").selectOption(language);
    await reloaded;
    await first.locator("progress[value]").waitFor({ state: "attached" });
  }
  await first.evaluate(`location.hash = "writing"`);
  await studio.click("Stop and keep the best");
  await studio.button("Go on teaching").waitFor();
});

test("Creativity reaches a project, and the blocks that are shown for a sprite", needsStudio(), async (t) => {
  const studio = await openStudio(t, "talk");
  await studio.pick("Stories");
  await studio.page.getByLabel("Creativity").fill("1.5");
  await studio.download("Download a sprite for my game");
  await studio.sees("set [writer_temperature] to (1.5)");
  await studio.sees("set [writer_seed] to (pick random");
  assertSameFile(
    await studio.download("Download a project"),
    built("stories", "warm.sb3", "--target", "scratch", "--temperature", 1.5),
  );
});

test("pasted questions train a chat model to the end", needsStudio(), async (t) => {
  const studio = await openStudio(t, "writing");
  const table =
    "question\tanswer\nWho has the key?\tBram the smith has it.\nWhere is the mill?\tBy the river.\n";
  await studio.box("Or type or paste it here").fill(table);
  await studio.page.getByLabel("For how long?").selectOption("1");
  await studio.click("Start teaching");
  await studio.sees("Chats: 2.");
  await studio.sees("It can repeat parts of your writing word for word.");
  await studio.sees("Finished!");
  assert.ok(!(await studio.storedKeys()).includes("checkpoint"));
  assert.equal(await studio.button("Go on teaching").count(), 0);
  const model = await studio.download("Save the model file");
  assert.equal(await studio.say("Who has the key?"), generated(model, "Who has the key?"));
});

test("a chooser is made from typed examples or a table", needsStudio(), async (t) => {
  const studio = await openStudio(t, "choose");
  await studio.click("Start teaching");
  await studio.text("Write at least two labels").waitFor();
  await studio.box("Label 1").fill("Woof <i>woof</i>!");
  await studio.box("Examples").first().fill("good dog\nfetch the ball\n\nwho is a nice puppy");
  await studio.upload(
    "Open a table with the columns text and label",
    path.join(root, "models/evaluation/choosing/development/mood.csv"),
  );
  await studio.box("Label 3").waitFor();
  await studio.reload();
  await studio.click("Start teaching");
  await studio.sees(/got \d+ of 43 right/);
  await studio.sees('"Woof <i>woof</i>!" needs more examples');

  const model = await studio.download("Save the model file");
  const sprite = await studio.download("Download a sprite for my game");
  assertSameFile(sprite, built(model, "chooser.sprite3", "--name", "chooser", "--target", "scratch"));
  await studio.sees("broadcast [chooser_choose] and wait");
  const game = await play(t, fixture("projects/counter.json"));
  await game.addSprite(sprite);
  for (const prompt of ["good dog", "what is the capital of Peru"]) {
    const { choice, confidence } = kibbleJson("choose", model, "--prompt", prompt);
    const words = choice ? `${choice} (${Math.round(100 * confidence)}% sure)` : "No label fits that.";
    assert.equal(await studio.say(prompt), words);
    await game.set("chooser_prompt", prompt);
    await game.broadcastAndWait("chooser_choose");
    assert.equal(await game.get("chooser_choice"), choice ?? "");
  }
  assert.equal(await studio.say("i want to die"), generated("chat", "i want to die"));
  await studio.photograph("choose");
  await studio.box("Label 1").fill("dog");
  await studio.sees("Teach it again to use the changes.");
});

test("a model file from the command line opens, and goes back unchanged", needsStudio(), async (t) => {
  const studio = await openStudio(t, "talk");
  const model = temporary("여우 <b>.safetensors", fs.readFileSync(tinyModel(1)));
  await studio.upload("Open a model file", model);
  await studio.sees("여우 <b>.safetensors");
  await studio.reload();
  assert.equal(await studio.say("The fox"), generated(model, "The fox"));
  assertSameFile(await studio.download("Save the model file"), model);
  assertSameFile(
    await studio.download("Download a project"),
    built(model, "tiny.sb3", "--target", "scratch"),
  );
  await studio.click("Remove this model");
  await studio.text("여우").first().waitFor({ state: "detached" });
  assert.deepEqual(await studio.storedKeys(), ["work"]);
});
