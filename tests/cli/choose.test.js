import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import {
  assertRefuses,
  fixture,
  kibble,
  kibbleJson,
  needsVm,
  play,
  root,
  run,
  temporary,
  tinyModel,
} from "../support/helpers.js";

const game = (name) => path.join(root, "models/evaluation/choosing/development", name);

const report = kibbleJson("train", "--data", game("shop.csv"), "-o", temporary("shop"));
const shop = report.model;
const choose = (model, prompt) => kibbleJson("choose", model, "--prompt", prompt);

/** A model with random weights, on which a chooser is made in a moment. */
const quick = temporary("quick.safetensors");
const twoLayers = fs.readFileSync(tinyModel(1).replace("-1.safetensors", ".yaml"), "utf8");
kibble("init", temporary("quick.yaml", twoLayers.replace("repeat: 1", "repeat: 2")), "-o", quick);

let runs = 0;
const training = (file, contents, ...flags) => [
  ...["train", "--from", quick, "-o", temporary(`run-${runs++}`)],
  ...["--data", temporary(file, contents), ...flags],
];

test("labelled texts make a chooser, which gives no label if none fits", () => {
  const price = choose(shop, "how much is a helmet");
  assert.equal(price.choice, "price");
  assert.ok(price.confidence > 0.5 && price.confidence <= 1);
  assert.equal(kibble("choose", shop, "--prompt", "how much is a helmet"), "price\n");
  assert.equal(choose(shop, "meow meow meow meow").choice, null);
  const sum = choose(shop, "what is 2+2");
  assert.equal(sum.choice, null);
  assert.ok(sum.confidence < 0.5);
});

test("a word that no example has counts for the label that is like it in meaning", () => {
  const rows = "text,label\ndog,pet\ncat,pet\nhamster,pet\nbread,food\nsoup,food\npizza,food\n";
  const { model } = kibbleJson(...training("kinds.csv", rows));
  const labels = ["kitten", "puppy", "sandwich", "lasagna"].map((word) => choose(model, word).choice);
  assert.deepEqual(labels, ["pet", "pet", "food", "food"]);
});

test("many labels take no more room for words than a few, and text without English takes none", () => {
  const bytes = (labels, text) => {
    const rows = Array.from({ length: labels }, (_, i) => `${text} ${i},${i}\n`);
    const { model } = kibbleJson(...training("many.csv", `text,label\n${rows.join("")}`));
    return kibbleJson("build", model, "-o", temporary("many.sprite3")).project_json_bytes;
  };
  for (const labels of [9, 200]) {
    const words = bytes(labels, "room") - bytes(labels, "xqzk");
    assert.ok(words > 300_000 && words < 400_000, `${words} bytes for ${labels} labels`);
  }
});

test("a message of distress gets the safety reply and no label", () => {
  const distress = ["--prompt", "my dad hits me"];
  const { text } = kibbleJson("generate", "chat", ...distress);
  assert.deepEqual(kibbleJson("choose", shop, ...distress), {
    choice: null,
    confidence: 0,
    safety_reply: text,
  });
  const words = temporary("words.txt", "safety reply = Call 116 111.");
  assert.equal(run(["choose", shop, ...distress, "--words", words]).stderr, "Call 116 111.\n");
  assert.equal(kibbleJson("choose", shop, ...distress, "--no-guard").safety_reply, null);
});

test("no command loses a chooser unnoticed", () => {
  const copy = temporary("copy.safetensors", fs.readFileSync(shop));
  assertRefuses(["init", "bigram", "-o", copy], /a trained chooser, and would be lost/);
  assertRefuses(["import", fixture("llama2c/tiny.bin"), "-o", copy], /a trained chooser/);
  assert.match(run(["export", copy, "--hf", temporary("exported")]).stderr, /no class for a chooser/);
  assert.ok(fs.readFileSync(copy).equals(fs.readFileSync(shop)));
});

test("the report counts held-out rows, and names every mistake", () => {
  assert.equal(report.held_out, 72);
  assert.ok(report.accuracy > 0.4 && report.accuracy < 1);
  const mistakes = report.confusions.map(({ texts }) => texts.length);
  assert.equal(
    mistakes.reduce((a, b) => a + b),
    Math.round(72 * (1 - report.accuracy)),
  );
  assert.deepEqual(
    mistakes,
    [...mistakes].sort((a, b) => b - a),
  );
});

test("validation rows are scored as `choose` labels them", () => {
  const rows = "text,label\nred,a\nblue,a\none,b\ntwo,b\n";
  const valid = temporary("valid.csv", "text,label\nred,B\n");
  const result = kibbleJson(...training("rows.csv", rows, "--valid", valid));
  assert.deepEqual(result.confusions, [
    { label: "b", choice: choose(result.model, "red").choice, texts: ["red"] },
  ]);
  assert.match(
    kibble(...training("rows.csv", rows, "--valid", valid)),
    /0 of 1 .*\n.*\n.*instead of "b", 1 time/,
  );
  fs.writeFileSync(valid, "text,label\nred,c\n");
  assertRefuses(
    training("rows.csv", rows, "--valid", valid),
    /valid.csv: no training example has its label "c"/,
  );
});

test("a chooser talks exactly as its base model does", () => {
  const reply = (model) => kibbleJson("generate", model, "--prompt", "Hi", "--max-tokens", 8);
  assert.deepEqual(reply(shop), reply("chat"));
});

test("a stored chooser of format 2 chooses as it did", () => {
  const expected = JSON.parse(fs.readFileSync(fixture("choosers/expected.json"), "utf8"));
  for (const [prompt, decision] of Object.entries(expected)) {
    const { choice, confidence } = choose(fixture("choosers/format-2.safetensors"), prompt);
    assert.deepEqual({ choice, confidence }, decision);
  }
});

test("labels are read as people write them", () => {
  const labels = (...args) => kibbleJson(...training(...args)).labels;
  const table = 'Label;Text\n"Yes; 5 coins, ""friend""";hi\nBuy;a\n buy ;b\n;c\nMail a@b.org;d\nunused;\n';
  assert.deepEqual(labels("semicolons.csv", table), ['Yes; 5 coins, "friend"', "Buy", "Mail [email]"]);
  assert.deepEqual(labels("numbers.jsonl", '{"text":"a","label":0}\n{"text":"b","label":null}\n'), ["0"]);
  const fields = ["--field", "text=Line", "label=Intent"];
  assert.deepEqual(labels("named.csv", "Line,Intent\na,x\n", ...fields), ["x"]);
});

test("a repeated row does not vouch for itself, and a label with few examples is warned of", () => {
  const { stdout, stderr } = run([...training("twice.csv", "text,label\nred,a\nRed,a\n"), "--json"]);
  assert.equal(JSON.parse(stdout).accuracy, null);
  assert.match(stderr, /"a" has only 1 example/);
});

test("the texts alone can still train a model, and a chooser replaces a run only if told to", () => {
  const flags = ["--from", quick, "--data", game("shop.csv"), "-o", temporary("texts")];
  assertRefuses(
    ["choose", kibbleJson("train", ...flags, "--field", "text", "--steps", 0).model, "--prompt", "hi"],
    /it has no chooser/,
  );
  assertRefuses(["train", ...flags], /there is a run there already/);
  kibble("train", ...flags, "--overwrite");
  assert.deepEqual(
    fs.readdirSync(temporary("texts")).filter((name) => name[0] !== "."),
    ["model.safetensors"],
  );
});

test("what cannot make a chooser is refused", () => {
  assertRefuses(training("none.csv", "text,label\na,\n"), /no example has both a label and a text/);
  assertRefuses(training("korean.csv", "text,label\n안녕,a\n"), /a text that tiny can read/);
  assertRefuses(
    training("gap.jsonl", '{"text":"a","label":"x"}\n{"text":"b"}\n'),
    /gap.jsonl:2: .* no "label"/,
  );
  assertRefuses(training("comma.csv", "text,label\nhi, you,a\n"), /comma.csv:2: the row has 3 cells/);
  const shallow = ["train", "--from", tinyModel(1), "--data", game("shop.csv"), "-o", temporary("shallow")];
  assertRefuses(shallow, /too few layers/);
  assert.ok(!fs.existsSync(temporary("shallow")));
  assertRefuses(["build", shop, "-o", temporary("short.sb3"), "--context", 32], /context of at least 64/);
});

const sprite = temporary("shop.sprite3");
const built = kibbleJson("build", shop, "-o", sprite, "--target", "scratch", "--name", "shop");

test("the default chooser is small enough for Scratch's editor", () => assert.ok(built.blocks < 4000));

test("estimate counts a chooser's blocks", () => {
  const project = kibbleJson("build", shop, "-o", temporary("shop.sb3"));
  assert.equal(kibbleJson("estimate", shop).blocks, project.blocks);
});

for (const vm of ["turbowarp", "scratch"]) {
  test(`an uploaded sprite gives the same labels and confidences, in ${vm}`, needsVm(vm), async (t) => {
    // `chat` would take minutes in Scratch's VM.
    const model =
      vm === "turbowarp"
        ? shop
        : kibbleJson(...training("small.csv", "text,label\nhow much,007\nBye,b\n")).model;
    const file = vm === "turbowarp" ? sprite : temporary("small.sprite3");
    if (vm === "scratch") kibble("build", model, "-o", file, "--name", "shop");
    const player = await play(t, fixture("projects/counter.json"), { vm });
    await player.addSprite(file);
    for (const prompt of ["how much", "what is 2+2", "i want to die", "Bye"]) {
      await player.set("shop_prompt", prompt);
      await player.broadcastAndWait("shop_choose");
      const { choice, confidence } = choose(model, prompt);
      assert.deepEqual(
        [await player.get("shop_choice"), await player.get("shop_confidence")],
        [choice ?? "", confidence],
      );
    }
  });
}
