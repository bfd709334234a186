// Whatever a user's texts and paths hold, it stays text in all that kibble writes.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { before, test } from "node:test";

import { assertRefuses, fixture, kibble, kibbleJson, needsVm, play, temporary } from "../support/helpers.js";

const MARKUP = '</text></script><script>x</script>"\\",{0}&;\n%include nothing\n=1+1';
const folder = temporary("Zoë's 이야기; $(x) -é");
const inside = (name) => path.join(folder, name);
const [model, project] = [inside("my run/model.safetensors"), inside("my story.sb3")];

before(() => {
  const spec = fs.readFileSync(fixture("training/tiny.yaml"), "utf8");
  const oddities = String.fromCharCode(...Array(32).keys(), 0x7f, 0x85, 0x2028, 0xfeff, 0xffff);
  fs.mkdirSync(folder);
  fs.writeFileSync(inside("my spec.yaml"), spec.replace("name: tiny", `name: ${JSON.stringify(MARKUP)}`));
  fs.writeFileSync(inside("É.JSONL"), JSON.stringify({ text: (MARKUP + oddities).repeat(9) }));
  kibble("train", inside("my spec.yaml"), "--data", inside("É.JSONL"), "-o", inside("my run"), "--steps", 2);
  const words = ["--credits", MARKUP, "--greeting", MARKUP];
  kibble("build", model, "-o", project, "--goboscript", inside("my source"), ...words);
});

test("the log holds numbers alone, and the report no markup of the user's", () => {
  const log = fs.readFileSync(inside("my run/training-log.csv"), "utf8");
  assert.match(log.slice(log.indexOf("\n")), /^[-+.,e\d\n]+$/);
  const report = fs.readFileSync(inside("my run/report.html"), "utf8");
  assert.ok(report.includes("%include nothing") && !report.includes("<script>x"));
});

test("goboscript source gains no directive, and pictures no element", () => {
  const names = fs.readdirSync(inside("my source"), { recursive: true });
  const all = (extension) =>
    names
      .filter((name) => name.endsWith(extension))
      .map((name) => fs.readFileSync(inside(`my source/${name}`), "utf8"))
      .join("\n");
  assert.match(all(".gs"), /\\n%include nothing/);
  assert.doesNotMatch(all(".gs"), /^\s*%include nothing/m);
  assert.match(all(".svg"), /&lt;script&gt;x/);
  assert.doesNotMatch(all(".svg"), /<script/);
});

test(
  "the project keeps the greeting, and tokenises such a prompt as the reference does",
  needsVm("scratch"),
  async (t) => {
    const player = await play(t, project, { vm: "scratch" });
    assert.ok((await player.savedJson()).includes(JSON.stringify(MARKUP)));
    await player.set("kibble_prompt", MARKUP.slice(-26));
    await player.set("kibble_max_tokens", 1);
    await player.broadcastAndWait("kibble_generate", "flat");
    const wanted = kibbleJson(
      "generate",
      model,
      "--prompt",
      MARKUP.slice(-26),
      "--max-tokens",
      1,
    ).prompt_tokens;
    assert.deepEqual((await player.list("kibble_tokens")).slice(0, wanted.length), wanted);
  },
);

test("text in another encoding is never trained on", () => {
  const wide = (text) => Buffer.from(text, "utf16le");
  for (const [name, bytes, cause] of [
    ["notepad.txt", wide("\uFEFFOnce upon a time"), /UTF-8/],
    ["unmarked.txt", wide("Once upon a time"), /UTF-16/],
    ["korean.txt", wide("\uFEFF옛날에").swap16(), /UTF-8/],
    ["excel.csv", Buffer.from("text\r\nfine\r\ncaf\xE9", "latin1"), /excel.csv:3: this is not UTF-8/],
    ["powershell.jsonl", wide('\uFEFF{"text": "a"}'), /UTF-8/],
    ["textedit.rtf", "{\\rtf1\\ansi Once upon a time}", /textedit.rtf:1: this is rich text/],
  ]) {
    assertRefuses(["train", "--data", temporary(name, bytes), "-o", temporary("never")], cause);
  }
  assert.ok(!fs.existsSync(temporary("never")));
});
