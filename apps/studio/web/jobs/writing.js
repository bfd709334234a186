// Teaching a model the user's own writing.

import { html, note } from "../../../../templates/pages/dom.js";
import { lineChart } from "../../../../templates/pages/report/chart.js";
import { chatBox } from "../chat.js";
import { downloadBox } from "../downloads.js";
import { modelEvents, ownModel } from "../models.js";
import { Problem } from "../problems.js";
import { deleteFile, save, work } from "../store.js";
import { mustGoOn, teaching } from "../teaching.js";
import { Activity, button, labelled, menu, row, section, usersText } from "../widgets.js";
import { t } from "../words.js";
import { sourcesBox } from "./sources.js";
import { canGoOn, newRun, train } from "./training.js";

/** @import { Run } from "../store.js" */

const MINUTES = [1, 2, 5, 10, 30];
const REDRAW_MILLISECONDS = 1000;
const SAMPLES_SHOWN = 4;

/** @param {Run} run */
function curveOf({ training, validation }) {
  if (training.length === 0) return [];
  const series = [
    { name: t("curve training"), colour: "var(--cool)", points: training },
    { name: t("curve validation"), colour: "var(--warm)", points: validation },
  ].filter(({ points }) => points.length > 0);
  const words = { label: t("curve label"), hint: t("curve hint"), step: t("step") };
  return [html("h3", {}, t("curve")), lineChart(series, { words })];
}

/** The first sample stays beside the latest ones, to compare them with. */
function samplesOf(/** @type {Run} */ { samples }) {
  const shown = samples.filter((_, i) => i === 0 || i > samples.length - SAMPLES_SHOWN).reverse();
  const items = shown.map(({ step, text }) =>
    html("li", {}, html("b", {}, `${t("step")} ${step}`), usersText(text)),
  );
  return items.length > 0 ? [html("h3", {}, t("samples")), html("ul", { class: "samples" }, ...items)] : [];
}

/** @type {(run: Run, isRunning: boolean) => string[]} */
function remarksOn(run, isRunning) {
  const { ending, isFromScratch } = run;
  const remarks = [
    !isRunning && !ending && canGoOn(run) && "paused",
    ending?.hasImproved && (ending.wasStopped ? "stopped" : "finished"),
    ending && !ending.hasImproved && "no better",
    ending?.needsMoreText && "more text",
    ending?.mayRecite && "may recite",
    isFromScratch && "from scratch",
  ];
  return remarks.filter((key) => typeof key === "string").map((key) => t(key));
}

export function writingPage() {
  const { writing } = work;
  const activity = new Activity();
  const [curve, samples, remarks] = [
    html("div"),
    html("div"),
    html("div", { role: "status", class: "remarks" }),
  ];
  /** @type {AbortController | undefined} */
  let running;
  let drawnAt = 0;

  const sources = sourcesBox(() => {
    activity.dismissProblem();
    draw();
  });
  const chat = chatBox("writing", { model: () => "writing", hint: t("hint writing") });
  const start = button(t("teach"), () => activity.run(teach), { class: "main" });
  const goOn = button(t("go on"), () => activity.run(continueRun), { class: "main" });
  const stop = button(t("stop"), () => running?.abort());
  const length = menu(
    MINUTES.map((minutes) => [String(minutes), t("minutes", { minutes })]),
    writing.minutes,
    (minutes) => ((writing.minutes = minutes), save()),
  );
  const subject = async () => ({ model: "writing", fileStem: "my-writing", temperature: chat.temperature() });
  const results = html(
    "div",
    {},
    section(t("try it"), chat.element),
    section(
      t("take it to scratch"),
      note(t("sharing note")),
      downloadBox(subject, ["project", "sprite", "model"]),
    ),
  );

  function draw() {
    const { run } = writing;
    const isRunning = running !== undefined;
    sources.element.disabled = length.disabled = start.hidden = isRunning;
    stop.hidden = !isRunning;
    goOn.hidden = isRunning || !run || !canGoOn(run);
    start.textContent = t(goOn.hidden ? "teach" : "start again");
    start.classList.toggle("main", goOn.hidden);
    results.hidden = !ownModel("writing");
    if (!run) return;
    drawnAt = performance.now();
    if (!curve.contains(document.activeElement)) curve.replaceChildren(...curveOf(run));
    samples.replaceChildren(...samplesOf(run));
    const lines = remarksOn(run, isRunning);
    if (remarks.textContent !== lines.join(""))
      remarks.replaceChildren(...lines.map((line) => html("p", {}, line)));
  }

  /** @param {import("../widgets.js").Report} report */
  async function continueRun(report) {
    if (!writing.run) return;
    running = new AbortController();
    teaching.isRunning = true;
    draw();
    stop.focus();
    const onUpdate = () => performance.now() > drawnAt + REDRAW_MILLISECONDS && draw();
    try {
      await train(writing.run, { report, onUpdate, stop: running.signal });
    } finally {
      const hadFocus = document.activeElement === stop;
      running = undefined;
      teaching.isRunning = false;
      draw();
      if (hadFocus) (goOn.hidden ? start : goOn).focus({ preventScroll: true });
    }
  }

  /** @param {import("../widgets.js").Report} report */
  async function teach(report) {
    await sources.addPasted();
    if (writing.sources.length === 0) throw new Problem(t("problem no text"));
    if (sources.activity.isBusy || !writing.sources.every(({ reading }) => reading))
      throw new Problem(t("problem unread"));
    if (ownModel("writing") && !confirm(t("replace model"))) return;
    await deleteFile("checkpoint");
    writing.run = newRun();
    chat.clear();
    await save();
    await continueRun(report);
  }

  const page = html(
    "div",
    {},
    section(t("give it writing"), sources.element),
    section(
      t("teach it"),
      row(labelled(t("how long"), length), goOn, start, stop),
      activity.element,
      remarks,
      curve,
      samples,
    ),
    results,
  );
  page.addEventListener("drop", ({ dataTransfer }) => {
    if (!running && dataTransfer?.files.length) sources.addFiles([...dataTransfer.files]);
  });
  modelEvents.addEventListener("change", draw);
  draw();
  if (mustGoOn && writing.run && canGoOn(writing.run)) activity.run(continueRun);
  return [page];
}
