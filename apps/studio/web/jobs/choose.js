// Teaching a model to choose one of the user's labels for a text.

import { html, note } from "../../../../templates/pages/dom.js";
import { chatBox } from "../chat.js";
import { downloadBox } from "../downloads.js";
import { withNewEngine } from "../engine.js";
import { modelPicker } from "../model-picker.js";
import { keepModel, ownModel, withModel, wordVectorsFile } from "../models.js";
import { Problem } from "../problems.js";
import { save, work } from "../store.js";
import {
  Activity,
  button,
  fileButton,
  labelled,
  refuseIfOver,
  row,
  section,
  textBox,
  usersText,
} from "../widgets.js";
import { t } from "../words.js";

/** @import { ChooserReport } from "../protocol.js" */
/** @import { Label } from "../store.js" */
/** @import { Report } from "../widgets.js" */

const LARGEST_TABLE_MB = 1;
const MOST_LABELS = 100;
const MOST_EXAMPLES = 2000;
const ENOUGH_EXAMPLES = 6;
const MISTAKES_SHOWN = 3;

/** The models read only English, so the suggestions in the empty boxes are not translated. */
const SUGGESTIONS = [
  ["price", "how much is the sword\nwhat does this cost"],
  ["directions", "where is the castle\nhow do I get to the forest"],
];

const { choose } = work;

/** @param {Label} label */
const textsOf = ({ examples }) => examples.split("\n").filter((line) => line.trim());

const allExamples = () =>
  choose.labels.flatMap((each) => textsOf(each).map((text) => ({ text, label: each.label.trim() })));

const fingerprint = () => JSON.stringify([choose.model, allExamples()]);

/** @param {ChooserReport} report */
function describe({ heldOut, right, unreadable, maskedContacts, mistakes }) {
  const name = (/** @type {string} */ label) => label || t("no label");
  const sparse = choose.labels.filter((each) => each.label.trim() && textsOf(each).length < ENOUGH_EXAMPLES);
  const lines = [
    ...mistakes
      .slice(0, MISTAKES_SHOWN)
      .map(({ text, label, choice }) => t("mistake", { text, label: name(label), choice: name(choice) })),
    sparse.length > 0 && t("few examples", { label: sparse[0].label, enough: ENOUGH_EXAMPLES }),
    unreadable > 0 && t("unreadable examples", { count: unreadable }),
    maskedContacts > 0 && t("masked", { count: maskedContacts }),
  ];
  return [
    heldOut > 0 ? html("p", { class: "verdict" }, t("accuracy", { right, all: heldOut })) : "",
    ...lines.filter((line) => line !== false).map((line) => usersText(line, { class: "note" })),
  ];
}

export function choosePage() {
  const [teaching, opening] = [new Activity(), new Activity()];
  const labels = html("div", { class: "cards" });
  const summary = html("div", { role: "status" });
  const chat = chatBox("choose", { model: () => "chooser", hint: t("hint choose"), chooses: true });
  const subject = async () => ({ model: "chooser", fileStem: "my-chooser" });
  const results = html(
    "div",
    {},
    section(t("try it"), chat.element),
    section(t("take it to scratch"), downloadBox(subject, ["sprite", "model"])),
  );

  /** @type {(label: Label, index: number) => HTMLElement} */
  function labelBox(label, index) {
    const [name, examples] = SUGGESTIONS[index] ?? ["", ""];
    const title = t("label", { number: index + 1 });
    function remove() {
      if (label.examples.trim() && !confirm(t("remove label"))) return;
      setLabels(choose.labels.filter((other) => other !== label));
      add.focus();
    }
    return html(
      "div",
      { class: "label", role: "group", "aria-label": title },
      labelled(title, textBox("input", label, "label", { placeholder: name, maxlength: 300 })),
      labelled(t("examples"), textBox("textarea", label, "examples", { rows: 6, placeholder: examples })),
      button(t("remove"), remove),
    );
  }

  /** @param {Label[]} list */
  function setLabels(list) {
    choose.labels = list;
    labels.replaceChildren(...list.map(labelBox));
    save();
    drawResults();
  }

  function drawResults() {
    results.hidden = !ownModel("chooser");
    if (!choose.report) return;
    const isCurrent = choose.fittedTo === fingerprint();
    if (!isCurrent && summary.textContent === t("teach again")) return;
    summary.replaceChildren(...(isCurrent ? describe(choose.report) : [note(t("teach again"))]));
  }

  /** @type {(labelCount: number, exampleCount: number) => void} */
  function refuseTooMany(labelCount, exampleCount) {
    if (labelCount > MOST_LABELS || exampleCount > MOST_EXAMPLES)
      throw new Problem(t("problem too many", { labels: MOST_LABELS, examples: MOST_EXAMPLES }));
  }

  /** Adds a table's rows to what has been typed. */
  async function openTable(/** @type {File} */ file) {
    refuseIfOver(file, LARGEST_TABLE_MB);
    const { examples } = await withNewEngine((engine) =>
      engine.request("read_examples", { path: file.name }, { files: [[file.name, file]] }),
    );
    const groups = Map.groupBy(examples, ({ label }) => label);
    refuseTooMany(groups.size, examples.length);
    const oneLine = (/** @type {string} */ text) => text.replace(/\s*\n\s*/g, " ");
    const added = [...groups].map(([label, rows]) => ({
      label: oneLine(label),
      examples: rows.map(({ text }) => oneLine(text)).join("\n"),
    }));
    setLabels([...choose.labels.filter((each) => (each.label + each.examples).trim()), ...added]);
  }

  /** @param {Report} report */
  async function teach(report) {
    const examples = allExamples();
    const labelCount = new Set(examples.map(({ label }) => label).filter(Boolean)).size;
    if (labelCount < 2) throw new Problem(t("problem few labels"));
    refuseTooMany(labelCount, examples.length);
    const fittedTo = fingerprint();
    const table = new Blob(examples.map((example) => `${JSON.stringify(example)}\n`));
    const wordVectors = await wordVectorsFile(report);
    const { file, ...fitted } = await withModel(choose.model, report, (engine) => {
      report(t("learning labels"));
      return engine.request(
        "fit_chooser",
        { path: "examples.jsonl", wordVectors: "words" },
        {
          files: [
            ["examples.jsonl", table],
            ["words", wordVectors],
          ],
        },
      );
    });
    Object.assign(choose, { report: fitted, fittedTo });
    chat.clear();
    await keepModel("chooser", file, { isChooser: true });
    drawResults();
  }

  const add = button(t("add label"), () => {
    setLabels([...choose.labels, { label: "", examples: "" }]);
    labels.lastElementChild?.querySelector("input")?.focus();
  });
  const opener = fileButton(t("open table"), {}, ([file]) => opening.run(() => openTable(file)));
  labels.append(...choose.labels.map(labelBox));
  labels.addEventListener("input", drawResults);
  drawResults();
  return [
    section(t("labels"), note(t("labels note")), labels, row(add, opener), opening.element),
    section(
      t("teach it"),
      modelPicker(choose, { only: ["chat", "assistant"], onChange: drawResults }),
      row(button(t("teach"), () => teaching.run(teach), { class: "main" })),
      teaching.element,
      summary,
    ),
    results,
  ];
}
