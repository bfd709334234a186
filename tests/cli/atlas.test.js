import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { retrace } from "../../templates/pages/atlas/compute.js";
import { arrange } from "../../templates/pages/atlas/layers.js";
import { mergesOf, tokenise } from "../../templates/pages/atlas/merging.js";
import { stepsOf } from "../../templates/pages/atlas/steps.js";
import {
  assertRefuses,
  fixture,
  kibble,
  kibbleJson,
  needsVm,
  temporary,
  tinyModel,
} from "../support/helpers.js";
import { assertFits, HOSTILE, openPage, PHONE } from "../support/pages.js";

const stories = fixture("texts/stories.txt");
const PROMPT = "Once there was a fox.";

const traceOf = (model, prompt) => kibbleJson("trace", model, `--prompt`, prompt);
const nodeOf = (trace, name) => trace.nodes.find((node) => node.name === name);
const total = (numbers) => numbers.reduce((a, b) => a + b);

function assertClose(actual, expected, tolerance, what) {
  const [a, b] = [actual, expected].map((numbers) => [numbers].flat(Infinity));
  assert.equal(a.length, b.length, what);
  a.forEach((x, i) =>
    assert.ok(x === null ? b[i] === null : Math.abs(x - b[i]) <= tolerance, `${what}: ${x}, ${b[i]}`),
  );
}

function initial(name, spec) {
  const model = temporary(`${name}.safetensors`);
  kibble("init", spec, "--data", stories, "-o", model);
  return model;
}

function pageOf(model, prompt) {
  kibble("trace", model, "--prompt", prompt, "-o", temporary("atlas.html"));
  return temporary("atlas.html");
}

const atlas = initial("atlas", "atlas");
const trained = kibbleJson("train", "atlas", "--data", stories, "--steps", 30, "-o", temporary("run")).model;

// Every op and formula, and every way to arrange layers.
const everything = initial(
  "everything",
  temporary(
    "everything.yaml",
    `schema_version: 1
model: {name: ${JSON.stringify(HOSTILE.slice(0, 60))}, d_model: 8, vocab_size: 90, max_seq_len: 40, n_heads: 4, n_kv_heads: 2, bits: {all: 32, router: 32}}
tokenizer_contract: {type: char_bpe}
embedding: {scale: 2, tie_word_embeddings: false}
training_hints: {init: normal_0.4}
layer_templates:
  a: {mixer: {attention: {window: 3}}, ffn: {type: moe, width: 5, moe: {experts: 3, top_k: 2, shared_experts: 1}}}
  b: {ffn: {type: moe, activation: relu2, width: 5, moe: {experts: 3, top_k: 1, router: sigmoid, expert_type: mlp}}}
  c: {ffn: {type: mlp, activation: gelu, width: 6}, norm: {type: layernorm}, residual: {type: parallel}}
layer_schedule:
  - {template: a}
  - {integrator: {type: discrete, steps: 2, body: b}}
  - {parallel: [{stream: x, body: [{template: c}]}, {stream: y, body: [{template: a}]}], merge: {type: gated}}
`,
  ),
);

test("the atlas preset keeps the promises of a decoder, before and after training", () => {
  for (const model of [atlas, trained]) {
    const trace = traceOf(model, PROMPT);
    assert.equal(trace.parameters, 1255);
    const positions = nodeOf(trace, "embedding.position").values;
    assert.deepEqual(positions[0], [0, 1, 0, 1]);
    assertClose(positions[3], [Math.sin(3), Math.cos(3), Math.sin(0.03), Math.cos(0.03)], 1e-7, "position 3");
    assertClose(total(trace.probabilities), 1, 1e-12, "the probabilities");
    const ops = (op) => trace.nodes.filter((node) => node.op === op);
    assert.deepEqual([ops("attention").length, ops("norm").length], [2, 4]);
    for (const table of ops("attention").flatMap(({ weights }) => weights)) {
      table.forEach((row, position) => {
        assert.ok(row.every((weight, other) => (weight === 0) === other > position));
        assertClose(total(row), 1, 1e-12, "a row of weights");
      });
    }
    for (const row of ops("norm").flatMap(({ values }) => values))
      assertClose(total(row), 0, 1e-12, "a normed row");

    const longer = traceOf(model, `${PROMPT} The`);
    assert.ok(longer.tokens.length > trace.tokens.length);
    for (const { name, values } of trace.nodes) {
      assertClose(nodeOf(longer, name).values.slice(0, values.length), values, 1e-12, name);
    }
  }
});

test("the atlas preset builds, and the trace names its project's procedures", needsVm(), () => {
  kibble("build", trained, "-o", temporary("atlas.sb3"), "--goboscript", temporary("source"));
  kibble("verify", temporary("atlas.sb3"), trained);
  const files = fs.readdirSync(temporary("source")).filter((name) => name.endsWith(".gs"));
  const source = files.map((name) => fs.readFileSync(temporary(`source/${name}`), "utf8")).join("");
  const steps = [0, 1].flatMap((layer) => stepsOf(traceOf(trained, PROMPT), { layer, head: 0 }));
  for (const name of steps.flatMap(({ procedures }) => procedures)) {
    assert.match(source, new RegExp(`proc ${name.replace(/\W+/g, "_")}\\b`));
  }
});

test("a table of positions grows when a model is fine-tuned on a longer context", () => {
  const flags = ["--from", trained, "--context", 48, "--steps", 3, "-o", temporary("longer")];
  const trace = traceOf(kibbleJson("train", "--data", stories, ...flags).model, ".".repeat(45));
  assertClose(nodeOf(trace, "embedding.position").values[45][0], Math.sin(45), 1e-7, "position 45");
});

test("a quantised model's trace is what generate computes", () => {
  const model = tinyModel(1);
  const trace = traceOf(model, PROMPT);
  const flags = ["--temperature", 0, "--repetition-penalty", 1, "--max-tokens", 1];
  const reply = kibbleJson("generate", model, "--prompt", PROMPT, ...flags);
  assert.deepEqual(trace.tokens, reply.prompt_tokens);
  assert.deepEqual([trace.probabilities.indexOf(Math.max(...trace.probabilities))], reply.tokens);
  assert.equal(trace.whole_model, null);
  for (const token of trace.tokens.slice(1)) {
    const made = mergesOf(trace, token).map((rank) => trace.merges[rank].result);
    assert.equal(made.length, [...trace.vocabulary[token].spelling].length - 1);
    assert.equal(made.at(-1) ?? token, token);
  }
  assert.deepEqual(
    trace.packings.map(({ bits }) => bits),
    [1, 4, 16],
  );
  for (const { bits, codes, bytes, scale, levels, weights } of trace.packings) {
    const joined = (parts, width) =>
      parts.reduceRight((all, part) => (all << BigInt(width)) + BigInt(part), 0n);
    assert.equal(joined(codes, bits), joined(bytes, 8));
    if (scale !== null)
      assert.deepEqual(
        levels.map((level) => level * scale),
        weights,
      );
  }
});

test("the page's own arithmetic agrees with the reference", () => {
  for (const model of [trained, everything]) {
    const first = traceOf(model, "a");
    for (const prompt of [PROMPT, "", "  the\tthe▁\u00A0🦊 <unk>", "🦊 “Fo\u0301x”… 🦊 "]) {
      const expected = traceOf(model, prompt);
      const tokens = tokenise(first, first.whole_model, prompt);
      assert.deepEqual(tokens, expected.tokens);
      const actual = retrace(first, first.whole_model, tokens);
      assertClose(actual.probabilities, expected.probabilities, 1e-8, "probabilities");
      expected.nodes.forEach((node, i) => {
        for (const key of ["values", "scores", "weights", "experts"].filter((each) => each in node)) {
          assertClose(actual.nodes[i][key], node[key], 1e-7, `${node.name} ${key}`);
        }
      });
    }
  }
});

test("every node has a place in one step", () => {
  for (const model of [atlas, everything]) {
    const { nodes } = traceOf(model, "a");
    const { layers, ...ends } = arrange(nodes);
    const placed = [ends, ...layers].flatMap((part) => Object.values(part).filter(Array.isArray).flat());
    assert.deepEqual(placed.map(({ name }) => name).sort(), nodes.map(({ name }) => name).sort());
  }
});

test("each kind of layer shows the node that looks furthest back", () => {
  const mixers = (preset) =>
    arrange(traceOf(initial(preset, preset), "a").nodes).layers.map(({ mixer }) => mixer);
  assert.deepEqual(
    mixers("hybrid")
      .map(({ op }) => op)
      .sort(),
    ["attention", "scan", "scan", "scan"],
  );
  assert.equal(mixers("hyena")[3].name, "layers.3.mixer.order_1.long");
  const filter = { name: "layers.0.mixer.blended", op: "convolution", inputs: [0] };
  assert.equal(arrange([filter]).layers[0].mixer, filter);
});

test("the page of ssmoelm and 16 tokens is under 20 MB", () => {
  const [model, prompt] = [temporary("ssmoelm.safetensors"), "0123456789012345"];
  kibble("init", "ssmoelm", "-o", model);
  assert.equal(kibbleJson("tokenizer", "encode", model, prompt).tokens.length, 16);
  assert.ok(fs.statSync(pageOf(model, prompt)).size < 20e6);
});

test("trace refuses what it cannot show", () => {
  assertRefuses(["trace", atlas, "--prompt", ".".repeat(32), "--json"], /33 tokens.*takes 32/);
  assertRefuses(["trace", atlas, "--prompt", "a"], /-o FILE.html/);
  assertRefuses(["trace", atlas, "--prompt", "a", "-o", atlas], /end the name with .html/);
});

test("the page follows what is typed, by keyboard alone", needsVm(), async (t) => {
  const page = await openPage(t, pageOf(atlas, "a"));
  await page.keyboard.press("Tab");
  await page.keyboard.press("Backspace");
  await page.keyboard.type(PROMPT);
  for (const key of ["Tab", ...Array(4).fill("ArrowRight"), "Tab", "ArrowDown", "Tab", "ArrowDown"]) {
    await page.keyboard.press(key);
  }
  const cells = await page
    .locator(".card", { hasText: "Weights of head 1" })
    .locator("tr:last-child td")
    .allTextContents();
  const weights = nodeOf(traceOf(atlas, PROMPT), "layers.1.attention.mixed").weights[1].at(-1);
  assert.deepEqual(
    cells,
    weights.map((weight) => weight.toFixed(2)),
  );

  await page.getByRole("tab", { name: "Exercises" }).click();
  const stranger = page.locator(".card", { hasText: "A stranger" });
  assert.match(await stranger.textContent(), /Not solved/);
  await page.fill("#prompt", "🦊");
  assert.match(await stranger.textContent(), /Not solved/);
  await page.fill("#prompt", "@".repeat(40));
  assert.match(await stranger.textContent(), /✓ Solved/);
  assert.match(await page.getByRole("status").textContent(), /41 tokens.*first 32/);
});

test("every step fits a phone, and prompts and names stay text", needsVm(), async (t) => {
  for (const [model, prompt] of [
    [tinyModel(1), HOSTILE],
    [everything, "</script><b>"],
  ]) {
    const page = await openPage(t, pageOf(model, prompt), PHONE);
    assert.match(await page.locator("header").textContent(), /<\/script><img/);
    await page.getByRole("tab").first().focus();
    for (const tab of await page.getByRole("tab").all()) {
      assert.equal(await tab.getAttribute("aria-selected"), "true");
      assert.ok((await page.locator(".card").count()) > 0, await tab.textContent());
      const { x, width } = await tab.boundingBox();
      assert.ok(x >= 0 && x + width <= PHONE.width);
      await assertFits(page);
      await page.keyboard.press("ArrowRight");
    }
  }
});

test("a heat map reads out its numbers", needsVm(), async (t) => {
  const model = tinyModel(1);
  const page = await openPage(t, pageOf(model, PROMPT));
  const { values } = nodeOf(traceOf(model, PROMPT), "embedding.token");
  const reading = async () => Number((await page.locator(".readout").textContent()).split(": ").at(-1));
  await page.getByRole("tab", { name: "Embedding" }).click();
  for (const key of ["Tab", "ArrowDown", "End"]) await page.keyboard.press(key);
  assertClose(await reading(), values[1][23], 1e-5, "by keyboard");
  await page.locator(".picture").hover({ position: { x: 2, y: 2 } });
  assertClose(await reading(), values[0][0], 1e-5, "by pointer");
});
