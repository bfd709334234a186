// A model that thinks before it answers, from its chats to the real VMs.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertRefuses, fixture, kibble, kibbleJson, needsVm, temporary } from "../support/helpers.js";

const spec = temporary(
  "thinker.yaml",
  `schema_version: 1
model: {d_model: 32, vocab_size: 300, max_seq_len: 48, n_heads: 1, mlp_ratio: 2, bits: 8}
layer_templates: {decoder: {}}
layer_schedule: [{template: decoder}]
execution_modes:
  - {name: think, max_tokens: 12, loss_weight: 0.5, visible_to_user: false}
  - {name: answer, max_tokens: 10}`,
);

const chats = [
  { prompt: "cat?", response: "<think>it purrs</think>Meow." },
  { prompt: "dog?", response: "<think>it barks</think>Woof." },
];
const data = temporary("chats.jsonl", chats.map((chat) => JSON.stringify(chat)).join("\n"));
const { model } = kibbleJson(
  "train",
  spec,
  "--data",
  data,
  "--steps",
  300,
  "--batch",
  4,
  "-o",
  temporary("run"),
);

test("it learns its thoughts, and shows only the answer", () => {
  const { text, tokens } = kibbleJson("generate", model, "--prompt", "dog?", "--temperature", 0);
  assert.equal(text, "Woof.");
  assert.match(kibble("tokenizer", "decode", model, ...tokens), /it barks.*Woof\./);
});

for (const vm of ["turbowarp", "scratch"]) {
  test(`it gives the reference's tokens in ${vm}`, needsVm(vm), () => {
    kibble("build", model, "-o", temporary("thinker.sb3"));
    kibble("verify", temporary("thinker.sb3"), model, "--vm", vm, "--prompt", "cat?", "--max-tokens", 12);
  });
}

test("explain describes the thinking of a model that has any", () => {
  assert.match(
    kibble("explain", spec),
    /^Thinks for up to 12 tokens, which are hidden and end with <\/think>; then answers in up to 10 tokens$/m,
  );
  assert.doesNotMatch(kibble("explain", "small"), /Thinks/);
});

test("plain text cannot teach it", () => {
  const args = [
    "train",
    spec,
    "--data",
    fixture("texts/stories.txt"),
    "--steps",
    1,
    "-o",
    temporary("plain"),
  ];
  assertRefuses(args, /execution_modes, which are learnt from chats/);
});

test("replies whose thoughts end with another token are refused", () => {
  const other = temporary("other.jsonl", JSON.stringify({ prompt: "cat?", response: "it purrs<end>Meow." }));
  assertRefuses(
    ["train", spec, "--data", other, "-o", temporary("other")],
    /no reply in the data has <\/think>/,
  );
});
