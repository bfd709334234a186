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
  sharedData,
  temporary,
} from "../support/helpers.js";

const sample = fixture("tokenizer/sample.txt");
const byteLevel = fixture("tokenizer/byte-level.json");

test("tokenizer train writes the file that Hugging Face's library was checked with", () => {
  const output = temporary("tokenizer.json");
  kibble("tokenizer", "train", "--data", sample, "--vocab-size", 400, "-o", output);
  assert.deepEqual(fs.readFileSync(output), fs.readFileSync(byteLevel));
});

test("decode undoes encode, with each kind of tokenizer file", () => {
  const model = temporary("tiny.safetensors");
  kibble("import", fixture("llama2c/tiny.bin"), "-o", model);
  const text = "-5 foxes\t🐈 [a,b] <|eot|>";
  for (const tokenizer of [byteLevel, fixture("llama2c/tokenizer.bin"), model]) {
    const ids = kibble("tokenizer", "encode", tokenizer, "--", text).trim().split(" ");
    assert.equal(kibble("tokenizer", "decode", tokenizer, ...ids), `${text}\n`);
  }
  assert.deepEqual(kibbleJson("tokenizer", "encode", byteLevel, "").tokens, []);
});

test("tokenizer stats", () => {
  const counted = kibbleJson("tokenizer", "stats", byteLevel, "--data", temporary("three.txt", "Q the Q"));
  assert.equal(counted.characters_per_token, 7 / 4);
  assert.equal(counted.tokens_per_word, 4 / 3);
});

test("mistakes are refused, and nothing is written", () => {
  const output = temporary("never.json");
  assertRefuses(["tokenizer"], /subcommand/);
  assertRefuses(["tokenizer", "train", "--data", sample, "--vocab-size", 100, "-o", output], /need 263/);
  assertRefuses(["tokenizer", "decode", byteLevel, 400], /no token 400/);
  assertRefuses(["tokenizer", "encode", sample, "hi"], /sample\.txt: not a Hugging Face tokenizer\.json/);
  assertRefuses(["import", sample, "-o", output], /sample\.txt: not a llama2\.c checkpoint/);
  assert.ok(!fs.existsSync(output));
});

test("a tokenizer is never written under a name that is read as something else", () => {
  for (const name of ["model.safetensors", "tok512.BIN", "tokenizer.model"]) {
    const other = temporary(name, "hours of work");
    assertRefuses(["tokenizer", "train", "--data", sample, "-o", other], /end the name with \.json/);
    assert.equal(fs.readFileSync(other, "utf8"), "hours of work");
  }
});

test("an input is never the output", () => {
  const text = temporary("only-copy.txt", "the only copy");
  assertRefuses(["tokenizer", "train", "--data", text, "-o", text], /only-copy\.txt.*another name/);
  const folder = temporary("texts");
  fs.mkdirSync(folder);
  const inFolder = path.join(folder, "only-copy.txt");
  fs.copyFileSync(text, inFolder);
  assertRefuses(["tokenizer", "train", "--data", folder, "-o", inFolder], /only-copy\.txt.*another name/);
  assert.equal(fs.readFileSync(inFolder, "utf8"), "the only copy");
  const checkpoint = temporary("only-copy.bin", fs.readFileSync(fixture("llama2c/tiny.bin")));
  assertRefuses(["import", checkpoint, "-o", checkpoint], /only-copy\.bin.*another name/);
});

const stories260K = sharedData("llama2c/stories260K.bin");

test("stories260K tells its story", needsFile(stories260K), () => {
  const model = temporary("stories260K.safetensors");
  kibble("import", stories260K, "-o", model);
  const greedy = ["--temperature", 0, "--max-tokens", 40];
  const { text } = kibbleJson("generate", model, "--prompt", "Once upon a time", ...greedy);
  assert.match(text, /^, there was a little girl named Lily\. She loved to play outside in the park\./);
});
