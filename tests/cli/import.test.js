import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import {
  assertRefuses,
  fixture,
  kibble,
  kibbleJson,
  needsFile,
  needsVm,
  sharedData,
  temporary,
  trainingLog,
} from "../support/helpers.js";

const chat = fixture("huggingface/chat");
const stories = fixture("texts/stories.txt");
const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
const loss = (model, data, ...more) => kibbleJson("eval", model, "--data", data, ...more).bits_per_byte;

test("an imported chat model gives the reference's tokens in TurboWarp", needsVm(), () => {
  const model = temporary("chat.safetensors");
  assert.equal(kibbleJson("import", chat, "-o", model, "--bits", 4).chat, true);
  kibble("build", model, "-o", temporary("chat.sb3"));
  kibble("verify", temporary("chat.sb3"), model);
});

const byteLevel = ["--tokenizer", fixture("tokenizer/byte-level.json")];

for (const [family, ...more] of [["gpt2", ...byteLevel], ["gpt-neo", ...byteLevel], ["qwen3"]]) {
  test(`${family} is quantised, fine-tuned and played in TurboWarp`, needsVm(), () => {
    const [model, run] = [temporary(`${family}.safetensors`), temporary(`${family} run`)];
    kibble("import", fixture(`huggingface/${family}`), "-o", model, "--bits", 8, "--context", 128, ...more);
    kibble("build", model, "-o", temporary(`${family}.sb3`));
    kibble("verify", temporary(`${family}.sb3`), model);
    const small = ["--batch", 4, "--context", 64, "--device", "cpu", "--learning-rate", 0.002];
    kibble("train", "--from", model, "--data", stories, "-o", run, "--steps", 20, ...small);
    assert.ok(loss(path.join(run, "model.safetensors"), stories) < 0.99 * loss(model, stories));
  });
}

test("the same import gives the same bytes, and data gives others", () => {
  const bytes = (name, ...more) => {
    kibble("import", chat, "-o", temporary(name), "--bits", 4, ...more);
    return fs.readFileSync(temporary(name));
  };
  assert.ok(bytes("first.safetensors").equals(bytes("second.safetensors")));
  assert.ok(!bytes("third.safetensors", "--data", stories).equals(bytes("first.safetensors")));
});

test("4-bit weights have a scale for each group, unless that is turned off", () => {
  const version = (...more) => {
    kibble("import", chat, "-o", temporary("groups.safetensors"), "--bits", 4, ...more);
    return /"format_version":"(\d)"/.exec(fs.readFileSync(temporary("groups.safetensors"), "latin1"))[1];
  };
  assert.deepEqual([version(), version("--group", 0)], ["3", "1"]);
  assertRefuses(["import", chat, "-o", temporary("groups.safetensors"), "--group", 50], /multiple of 32/);
});

test("an import is fine-tuned from where it stands, on text and on chats", () => {
  const model = temporary("base.safetensors");
  kibble("import", chat, "-o", model, "--bits", 4);
  const tuned = (name, data, steps, ...more) => {
    const small = ["--batch", 4, "--context", 64, "--device", "cpu", ...more];
    kibble("train", "--from", model, "--data", data, "-o", temporary(name), "--steps", steps, ...small);
    return path.join(temporary(name), "model.safetensors");
  };
  const before = loss(model, stories);
  assert.ok(Math.abs(loss(tuned("unchanged", stories, 0), stories) / before - 1) < 0.005);
  assert.ok(loss(tuned("tuned", stories, 40, "--learning-rate", 0.0006), stories) < 0.99 * before);

  const messages = [
    { role: "user", content: "Hello" },
    { role: "assistant", content: "A fox." },
  ];
  const chats = temporary("chats.jsonl", `${JSON.stringify({ messages })}\n`.repeat(40));
  const prompted = (file) =>
    kibbleJson("generate", file, "--prompt", "Hello", "--max-tokens", 1).prompt_tokens;
  assert.deepEqual(prompted(tuned("chatty", chats, 4)), prompted(model));
  const rates = trainingLog(temporary("chatty")).map((row) => row.learning_rate);
  assert.ok(Math.max(...rates) < 0.001, "an import is tuned gently");
});

test("import and export lose nothing of the user's", () => {
  const folder = temporary("copy");
  fs.cpSync(fixture("huggingface/biased"), folder, { recursive: true });
  const weights = path.join(folder, "model.safetensors");
  const model = temporary("biased.safetensors");
  assertRefuses(["import", folder, "-o", weights], /model\.safetensors: it is an input/);
  assertRefuses(["import", weights, "-o", model], /name the folder/);
  assertRefuses(["import", fixture("texts"), "-o", model], /no config\.json/);
  assertRefuses(["import", folder, "-o", model, "--context", 999], /from 2 to 256/);
  assert.ok(!fs.existsSync(model));
  kibble("import", folder, "-o", model, "--bits", 32);
  assertRefuses(["export", model, "--hf", folder], /would replace this file/);
  assert.ok(
    fs.readFileSync(weights).equals(fs.readFileSync(fixture("huggingface/biased/model.safetensors"))),
  );
});

test("a new model replaces only another, and none of a run or a sharded folder", () => {
  const [run, sharded] = [temporary("a run"), temporary("sharded")];
  fs.cpSync(fixture("formats/1/text.txt"), path.join(run, "text.txt"));
  kibble("train", "atlas", "--data", run, "--steps", 1, "-o", run);
  fs.cpSync(chat, sharded, { recursive: true });
  assertRefuses(["import", sharded, "-o", path.join(sharded, "model.safetensors")], /is an input/);
  for (const command of [
    ["import", chat, "--bits", 32],
    ["init", "atlas"],
  ]) {
    assertRefuses([...command, "-o", path.join(run, "model.safetensors")], /of a training run/);
    assertRefuses([...command, "-o", path.join(run, "text.txt")], /not a kibble model/);
    kibble(...command, "-o", temporary("again.safetensors"));
  }
  fs.mkdirSync(temporary("stale"));
  temporary("stale/chat_template.jinja", "another model's");
  assertRefuses(["export", temporary("again.safetensors"), "--hf", temporary("stale")], /would apply it/);
});

test("a scrap of data does not sway auto's choice of bits", () => {
  const imported = (...more) =>
    kibbleJson("import", fixture("huggingface/biased"), "-o", temporary("auto.safetensors"), ...more);
  // This model loses little enough at 4 bits only with the default groups.
  for (const [flags, bits] of [
    [[], "4"],
    [["--group", 0], "8"],
  ]) {
    const alone = imported(...flags);
    const withScrap = imported(...flags, "--data", temporary("scrap.txt", "hi"));
    assert.deepEqual([alone.bits, withScrap.bits], [bits, bits]);
    // Both are measured almost wholly on the model's own text.
    assert.ok(Math.abs(withScrap.bits_per_byte_before / alone.bits_per_byte_before - 1) < 0.02);
  }
});

/** As make_exports.py takes them. */
function fingerprints(file) {
  const bytes = fs.readFileSync(file);
  const start = 8 + Number(bytes.readBigUInt64LE());
  const header = Object.entries(JSON.parse(bytes.toString("utf8", 8, start)));
  const fingerprint = ({ shape, data_offsets: [begin, end] }) => {
    let sum = 0;
    for (let at = begin; at < end; at += 4)
      sum += bytes.readFloatLE(start + at) * Math.sin(1 + (at - begin) / 4);
    return [...shape, sum];
  };
  return new Map(
    header.filter(([, entry]) => entry.shape).map(([name, entry]) => [name, fingerprint(entry)]),
  );
}

const exports = readJson(fixture("huggingface/exports/expected.json"));

for (const [name, expected] of Object.entries(exports.models)) {
  test(`export of ${name} writes the folder that transformers scored as kibble does`, () => {
    const [model, folder] = [temporary(`${name}.safetensors`), temporary(name)];
    kibble("init", fixture(`huggingface/exports/${name}.yaml`), "-o", model);
    kibble("export", model, "--hf", folder);
    assert.deepEqual(readJson(path.join(folder, "config.json")), expected.config);
    const written = fingerprints(path.join(folder, "model.safetensors"));
    assert.deepEqual([...written.keys()].sort(), Object.keys(expected.tensors).sort());
    for (const [tensor, numbers] of written) {
      assert.ok(
        numbers.every((number, i) => Math.abs(number - expected.tensors[tensor][i]) < 1e-3),
        tensor,
      );
    }
    const own = loss(model, temporary("text.txt", exports.text), "--exact");
    assert.ok(Math.abs(own - expected.bits_per_byte) < 1e-4, `${own}, not ${expected.bits_per_byte}`);
  });
}

const stories260K = sharedData("llama2c/stories260K.bin");

test("stories260K keeps its score, and gets 8 bits since 4 cost too much", needsFile(stories260K), () => {
  const [model, valid] = [temporary("260K.safetensors"), sharedData("stories/valid.jsonl")];
  kibble("import", stories260K, "-o", model, "--bits", 4);
  assert.ok(loss(model, valid) <= 1.02);
  const chosen = kibbleJson("import", stories260K, "-o", model, "--calibration-tokens", 1024);
  assert.equal(chosen.bits, "8");
  assert.ok(chosen.bits_per_byte_after < 1.005 * chosen.bits_per_byte_before);
});
