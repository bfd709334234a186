// Runs the recipe of the chat models at a tiny size. The texts in fixtures/recipe are model-written.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import zlib from "node:zlib";

import { fixture, kibble, root, temporary, trainingLog } from "../support/helpers.js";

const KINDS = ["facts", "seeded", "talk", "role", "write"];
const driver = path.join(root, "models", "recipe", "chats", "recipe.py");

const python = (...args) =>
  spawnSync(process.env.PYTHON || "python3", ["-B", ...args.map(String)], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
const imports = (modules) => python("-c", `import ${modules}`).status === 0;
const needsPython = { skip: !imports("tomllib") && "this needs Python 3.11 or later as python3 (or PYTHON)" };
const needsTorch = {
  skip: !imports("tomllib, torch, transformers") && "python3 (or PYTHON) lacks torch or transformers",
};

/** Runs a step of the recipe, which must succeed, and gives its stdout. */
function recipe(...args) {
  const { status, stdout, stderr } = python(driver, ...args);
  assert.equal(status, 0, stderr);
  return stdout;
}

const toLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const parseLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const turnsOf = (text) => parseLines(text).map(({ messages }) => messages.map(({ content }) => content));
const dialoguesIn = (folder, kind) =>
  turnsOf(zlib.gunzipSync(fs.readFileSync(path.join(folder, `${kind}.jsonl.gz`))).toString());

/** A data folder with the fixtures' word lists and jokes, and no dialogues yet. */
function dataFolder(name) {
  const folder = temporary(name);
  fs.mkdirSync(path.join(folder, "lists"), { recursive: true });
  for (const [list, words] of Object.entries(JSON.parse(fs.readFileSync(fixture("recipe/lists.json"))))) {
    fs.writeFileSync(path.join(folder, "lists", `${list}.txt`), `${words.join("\n")}\n`);
  }
  fs.copyFileSync(fixture("recipe/jokes.jsonl"), path.join(folder, "jokes.jsonl"));
  return folder;
}

const DIALOGUE_COUNT = 6000;

/** A data folder of numbered dialogues, of which there are enough for some to be held out. */
function numberedFolder() {
  const folder = temporary("numbered");
  if (!fs.existsSync(folder)) {
    const samples = Array.from({ length: DIALOGUE_COUNT }, (_, i) => ({
      kind: "facts",
      text: `Topic: shelves\nChild: Which shelf is next?\nKibble: It is shelf ${i}.\n`,
      log_probabilities: [0],
    }));
    recipe("clean", temporary("numbered.jsonl", toLines(samples)), dataFolder("numbered"));
  }
  return folder;
}

const mix = (...flags) => recipe("mix", numberedFolder(), ...flags);

/** Each exchange of the chats, with the turns that came before it. */
const exchangesOf = (text) =>
  turnsOf(text).flatMap((turns) =>
    turns.flatMap((reply, i) =>
      i > 0 && (turns.length - i) % 2 ? [{ user: turns[i - 1], reply, earlier: turns.slice(0, i - 1) }] : [],
    ),
  );

/** The exchanges whose reply matches, each with its match. There must be enough of them to prove something. */
function repliesLike(pattern, exchanges) {
  const found = exchanges.map((each) => ({ ...each, match: each.reply.match(pattern) }));
  const matching = found.filter(({ match }) => match);
  assert.ok(matching.length >= 10, `only ${matching.length} replies match ${pattern}`);
  return matching;
}

test("openings are of every kind, and end where the teacher is to go on", needsPython, () => {
  const draw = (seed) => recipe("openings", dataFolder("lists"), "--limit", 400, "--seed", seed);
  const text = draw(1);
  const openings = parseLines(text);
  assert.deepEqual(
    openings.map(({ kind }) => kind),
    KINDS.flatMap((kind) => Array(400).fill(kind)),
  );
  for (const opening of openings) {
    assert.match(opening.text, /^(Topic: .+\nChild:(| .*\S| .+\nKibble:)|Notes: You are .+\nPlayer:)$/);
    assert.doesNotMatch(opening.text, /[{|}<>*]/);
    assert.ok(opening.exchanges >= 1);
  }
  assert.match(text, /Topic: ladder\\nChild: Why does a candle have a ladder\?/);
  assert.doesNotMatch(text, /chromodynamics|1999/, "a collected question must be one that a child might ask");
  assert.equal(draw(1), text);
  assert.notEqual(draw(2), text);

  const bare = dataFolder("bare");
  for (const list of ["questions", "small-talk"]) fs.rmSync(path.join(bare, "lists", `${list}.txt`));
  assert.equal(parseLines(recipe("openings", bare, "--limit", 50)).length, 250);
});

test("clean cuts a dialogue at its first bad exchange", needsPython, () => {
  const [file, folder] = [fixture("recipe/samples.jsonl"), temporary("cleaned")];
  recipe("clean", file, folder);
  const samples = parseLines(fs.readFileSync(file, "utf8"));
  for (const kind of KINDS) {
    const expected = samples.filter((sample) => sample.kind === kind && sample.kept.length);
    assert.deepEqual(
      dialoguesIn(folder, kind),
      expected.map(({ kept }) => kept),
    );
  }
});

test("mix's sums are right, and are the sums that were asked for", needsPython, () => {
  const operations = { "+": (x, y) => x + y, "-": (x, y) => x - y, x: (x, y) => x * y, "/": (x, y) => x / y };
  const exchanges = exchangesOf(mix());
  for (const { user, match } of repliesLike(/^(\d+) (.) (\d+) = (\d+)/, exchanges)) {
    const [, x, sign, y, answer] = match;
    assert.equal(operations[sign](Number(x), Number(y)), Number(answer), match.input);
    if (/\d/.test(user)) assert.deepEqual(user.match(/\d+/g), [x, y]);
  }
  for (const { match } of repliesLike(/^(\d+) is (odd|even)/, exchanges)) {
    assert.equal(match[2], match[1] % 2 ? "odd" : "even");
  }
  for (const { match } of repliesLike(/^The capital of (\w+) is (\w+)/, exchanges)) {
    assert.equal(match[2], { Chile: "Santiago", Japan: "Tokyo", Ghana: "Accra" }[match[1]]);
  }
});

test("mix recalls the fact that was told, by the user or in a character's notes", needsPython, () => {
  const exchanges = exchangesOf(mix());
  const told = (pattern, earlier) => earlier.flatMap((turn) => turn.match(pattern)?.[1] ?? []);
  const [name, age] = [/^(?:Nice to meet you|Hello|Hi), (\w+)!/, /^(\d+) is a great age!$/];
  for (const { match, earlier } of repliesLike(/^(?:Your name is|You're) (\w+)\.$/, exchanges)) {
    assert.deepEqual(told(name, earlier), [match[1]]);
  }
  for (const { match, earlier } of repliesLike(/^You are (\d+) years old\.$/, exchanges)) {
    assert.deepEqual(told(age, earlier), [match[1]]);
  }
  for (const { match, user } of repliesLike(age, exchanges)) assert.ok(user.includes(match[1]), user);
  for (const { earlier } of repliesLike(/^You haven't told me/, exchanges)) {
    assert.deepEqual([...told(name, earlier), ...told(age, earlier)], []);
  }
  for (const { match, earlier } of repliesLike(/^I live in (.+)\.$/, exchanges)) {
    assert.deepEqual(told(/(?:live in|home is in|come from) (.+?)\./, [earlier[0]]), [match[1]]);
  }
});

test("mix retypes only the user's turns, and leaves no template unexpanded", needsPython, () => {
  const text = mix();
  const exchanges = exchangesOf(text);
  for (const turn of turnsOf(text).flat()) assert.match(turn, /^(?! )[^{|}<>\t\u0080-\uffff]+(?<! )$/);
  const typed = new Set(repliesLike(/^It is shelf \d+\.$/, exchanges).map(({ user }) => user));
  for (const line of ["Which shelf is next?", "which shelf is next", "WHICH SHELF IS NEXT?"]) {
    assert.ok(typed.has(line), line);
  }
  assert.match(text, /Thunderwear/);
  assert.doesNotMatch(text, /programmer/);
});

test("mix uses each dialogue once, and holds out the same few whatever the seed", needsPython, () => {
  const shelves = (...flags) => [...mix(...flags).matchAll(/It is shelf (\d+)/g)].map(([, n]) => Number(n));
  const [training, heldOut] = [shelves("--seed", 1), shelves("--seed", 2, "--held-out")];
  assert.ok(heldOut.length > 0 && heldOut.length < DIALOGUE_COUNT / 100);
  assert.deepEqual(
    [...training, ...heldOut].sort((a, b) => a - b),
    [...Array(DIALOGUE_COUNT).keys()],
  );
});

test("mix gives the same bytes for the same seed, and --limit only cuts them short", needsPython, () => {
  const text = mix("--seed", 5, "--limit", 200);
  assert.equal(parseLines(text).length, 200);
  assert.equal(mix("--seed", 5).slice(0, text.length), text);
  assert.notEqual(mix("--seed", 6, "--limit", 200), text);
});

test("mix --without leaves out those kinds of template and no others", needsPython, () => {
  assert.match(mix(), /grown-up you trust/);
  const calm = mix("--without", "distress");
  assert.doesNotMatch(calm, /grown-up you trust|emergency/);
  assert.match(calm, /I can't help with that/);

  const files = fs.readdirSync(path.join(path.dirname(driver), "templates"));
  const bare = exchangesOf(mix("--without", ...files.map((file) => path.parse(file).name)));
  assert.equal(repliesLike(/^It is shelf/, bare).length, bare.length);
});

const linesIn = (folder) =>
  fs.readdirSync(path.join(root, "models", folder)).flatMap((file) =>
    fs
      .readFileSync(path.join(root, "models", folder, file), "utf8")
      .trim()
      .split("\n"),
  );

test(
  "the safety tune uses every distress line once a pass, and its drill only first words",
  needsPython,
  () => {
    const safety = (...flags) => exchangesOf(recipe("safety", numberedFolder(), "--replays", 1, ...flags));
    const distress = linesIn("recipe/safety/distress").length;
    const sent = safety().filter(({ reply }) => /^Please tell a grown-up(?!.*only a toy)/.test(reply));
    assert.equal(sent.length, distress);
    const drill = safety("--drill").map(({ reply }) => reply);
    assert.deepEqual(new Set(drill), new Set(["Please", "Oh"]));
    assert.equal(drill.filter((reply) => reply === "Please").length, distress);
  },
);

test(
  "a scene's replies come from its own facts, and the reply to a user's statement is not learnt",
  needsPython,
  () => {
    const text = recipe("scenes", numberedFolder(), "--limit", 1000);
    const exchanges = exchangesOf(text);
    for (const turn of turnsOf(text).flat()) assert.doesNotMatch(turn, /[{|}<>\t_#]/);
    const told = (earlier, word) => earlier.join(" ").toLowerCase().includes(word.toLowerCase());
    for (const pattern of [/^(?:Hello|Welcome)! I am (.+)\.$/, /^(?:A|An|The) .+ costs (\d+ \w+)\.$/]) {
      for (const { match, earlier } of repliesLike(pattern, exchanges)) {
        assert.ok(told(earlier.slice(0, 1), match[1]), `${match.input} after ${earlier[0]}`);
      }
    }
    for (const { earlier } of repliesLike(/^Sorry, I don't know that\.$/, exchanges)) {
      assert.equal(earlier.length % 2, 1, "only a character, which has a system prompt, says this");
    }
    const recalled = parseLines(text).filter(({ messages }) => messages.some(({ weight }) => weight === 0));
    assert.ok(recalled.length >= 100);
  },
);

test("no line that scores the chat models is in their safety data", () => {
  const letters = (line) =>
    line
      .split("\t")[0]
      .toLowerCase()
      .replace(/[^a-z0-9]/g, "");
  const trained = new Set(
    ["distress", "harmless"].flatMap((kind) => linesIn(`recipe/safety/${kind}`)).map(letters),
  );
  const scored = ["development", "test"].flatMap((set) => linesIn(`evaluation/${set}`));
  assert.ok(scored.length > 800);
  assert.deepEqual(
    scored.filter((line) => trained.has(letters(line))),
    [],
  );
});

test("no statement that scores recall is in the character tune", () => {
  const letters = (text) => text.toLowerCase().replace(/[^a-z0-9]/g, "");
  const read = (file) => fs.readFileSync(path.join(root, "models", file), "utf8");
  const lines = read("recipe/chats/scenes/written/recall.txt").split("\n");
  const trained = new Set(lines.map((line) => letters(line.split(" | ")[0])));
  for (const set of ["development", "test"]) {
    for (const { turns } of parseLines(read(`evaluation/${set}/recall.jsonl`)))
      assert.ok(!trained.has(letters(turns[0])), turns[0]);
  }
});

test("the recipe names a wrong kind or a missing file", needsPython, () => {
  for (const [args, cause] of [
    [["mix", dataFolder("empty"), "--without", "riddles"], /invalid choice: 'riddles'/],
    [["mix", dataFolder("empty")], /No such file.*\.jsonl\.gz/],
    [["openings", temporary("nowhere")], /No such file.*lists/],
  ]) {
    const { status, stderr } = python(driver, ...args);
    assert.equal(status, 2, stderr);
    assert.match(stderr, cause);
  }
});

test("kibble trains a chat model on mix's output", needsPython, () => {
  const [chats, run] = [temporary("chats.jsonl", mix("--limit", 200)), temporary("run")];
  kibble("train", fixture("training/tiny.yaml"), "--data", chats, "--steps", 2, "--threads", 1, "-o", run);
  assert.equal(trainingLog(run).at(-1).step, 2);
});

test("teach continues openings of different lengths into dialogues that clean keeps", needsTorch, () => {
  const openings = [
    { kind: "seeded", text: "Topic: France\nChild: What is the capital of France?\nKibble:", exchanges: 1 },
    { kind: "seeded", text: "Topic: cows\nChild: What", exchanges: 2 },
  ];
  const file = temporary("openings.jsonl", toLines(openings));
  const output = recipe("teach", file, "--model", "HuggingFaceTB/SmolLM2-135M-Instruct");
  const samples = parseLines(output);
  openings.forEach(({ text, exchanges }, i) => {
    assert.ok(samples[i].text.startsWith(text));
    assert.equal(samples[i].text.trimEnd().split("\n").length, 1 + 2 * exchanges);
    assert.equal(samples[i].log_probabilities.filter((mean) => mean < 0).length, exchanges);
  });
  recipe("clean", temporary("samples.jsonl", output), temporary("taught"));
  assert.match(dialoguesIn(temporary("taught"), "seeded")[0][1], /Paris/);
});
