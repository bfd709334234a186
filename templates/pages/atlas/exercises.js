import { card, html, note } from "../dom.js";
import { ranking } from "./compute.js";
import { arrange } from "./layers.js";

/** @import { Trace } from "./types.js" */

/**
 * The position that each head of the first layer gives most weight, from the last token.
 * @param {Trace} trace
 */
const favourites = (trace) =>
  (arrange(trace.nodes).layers[0].mixer.weights ?? []).map((rows) => ranking(rows[rows.length - 1])[0]);

/** @type {{title: string, task: string, lesson: string, solved: (trace: Trace) => boolean}[]} */
const EXERCISES = [
  {
    title: "One bite",
    task: "Write a word of three letters or more that is a single token. The list of merges in step 1 helps.",
    lesson: "Common words get a token of their own, so the model reads them in one go.",
    solved: ({ tokens, vocabulary }) => tokens.length === 1 && /^ .{3}/u.test(vocabulary[tokens[0]].text),
  },
  {
    title: "A stranger",
    task: "Write a sign that the model has no token for, such as @.",
    lesson:
      "A keyboard character that the training text lacked becomes <unk>, so the model cannot tell them apart. An emoji is simply left out.",
    solved: ({ tokens, whole_model }) => tokens.length > 1 && tokens.includes(whole_model?.unknown ?? -1),
  },
  {
    title: "Twins",
    task: "Write a prompt that has the same token twice. Then compare their rows in steps 2 and 3.",
    lesson:
      "Twins get the same embedding. Only their positions, and what stands before them, make them differ.",
    solved: ({ tokens }) => new Set(tokens).size < tokens.length,
  },
  {
    title: "Two opinions",
    task: "Find a prompt whose last token looks hardest at one token in head 0 of the first layer, and at another in head 1.",
    lesson: "Each head has its own queries and keys, so each can look for something else.",
    solved: (trace) => new Set(favourites(trace).slice(0, 2)).size > 1,
  },
  {
    title: "Mind reader",
    task: "Write a prompt whose last token is just the one that the model expected most. Step 9 tells you what to add.",
    lesson: "That is all that writing is: take a likely token, add it to the prompt, and go round again.",
    solved: ({ tokens, nodes }) =>
      tokens.length > 1 && ranking(nodes[nodes.length - 1].values[tokens.length - 2])[0] === tokens.at(-1),
  },
];

/** @type {Set<string>} */
const solvedTitles = new Set();

/**
 * An exercise stays solved when the prompt changes again.
 * @param {Trace} trace
 */
export function markExercises(trace) {
  for (const { title, solved } of EXERCISES) if (solved(trace)) solvedTitles.add(title);
}

export const exerciseCards = () =>
  EXERCISES.map(({ title, task, lesson }) =>
    card(
      title,
      html("p", {}, task),
      solvedTitles.has(title)
        ? html("p", { class: "solved" }, `✓ Solved. ${lesson}`)
        : note("Not solved yet."),
    ),
  );
