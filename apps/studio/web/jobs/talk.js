// Talking to any model, and opening model files.

import { html, note } from "../../../../templates/pages/dom.js";
import { chatBox } from "../chat.js";
import { downloadBox } from "../downloads.js";
import { withNewEngine } from "../engine.js";
import { modelPicker } from "../model-picker.js";
import { keepModel, ownModel, removeModel, withModel } from "../models.js";
import { work } from "../store.js";
import { Activity, button, fileButton, refuseIfOver, row, section } from "../widgets.js";
import { t } from "../words.js";

const LARGEST_MODEL_MB = 100;

/** @param {string} id */
function partFor(id) {
  const { fileName, isChooser } = ownModel(id) ?? {};
  const usualHint =
    { chat: "hint chat", assistant: "hint chat", stories: "hint story" }[id] ?? "hint writing";
  const hint = t(isChooser ? "hint choose" : usualHint);
  const chat = chatBox(`talk ${id}`, { model: () => id, hint, chooses: isChooser });
  const subject = async () => ({
    model: id,
    fileStem: fileName?.replace(/\.[^.]*$/, "") ?? id,
    temperature: chat.temperature(),
  });
  // A project's screen only talks, so it would be of no use for a chooser.
  const downloads = downloadBox(subject, isChooser ? ["sprite", "model"] : ["project", "sprite", "model"]);
  return [
    section(t("try it"), chat.element, note(t("often wrong"))),
    section(t("take it to scratch"), downloads),
  ];
}

export function talkPage() {
  const activity = new Activity();
  const chosen = html("div");
  const remove = button(t("remove model"), async () => {
    await removeModel(work.talk.model);
    drawChosen();
  });

  /**
   * Each model's part of the page is kept, so that a reply goes on while another model is showing.
   * @type {Map<string, HTMLElement[]>}
   */
  const parts = new Map();

  function drawChosen() {
    const id = work.talk.model;
    remove.hidden = !ownModel(id)?.fileName;
    if (id && !parts.has(id)) parts.set(id, partFor(id));
    chosen.replaceChildren(...(parts.get(id) ?? []));
  }

  /** @type {(file: File, report: import("../widgets.js").Report) => Promise<void>} */
  async function open(file, report) {
    refuseIfOver(file, LARGEST_MODEL_MB);
    report(t("waking"));
    const { isChooser } = await withNewEngine((engine) =>
      engine.request("open", { path: file.name }, { files: [[file.name, file]] }),
    );
    work.talk.model = `opened ${Date.now()}`;
    await keepModel(work.talk.model, await new Response(file.stream()).blob(), {
      fileName: file.name,
      isChooser,
    });
    drawChosen();
  }

  function onChange() {
    drawChosen();
    const id = work.talk.model;
    activity.enqueue((report) => withModel(id, report, async () => {}));
  }

  const picker = modelPicker(work.talk, { onChange });
  const opener = fileButton(t("open model"), { accept: ".safetensors" }, ([file]) =>
    activity.enqueue((report) => open(file, report)),
  );
  drawChosen();
  return [html("section", { class: "card" }, picker, row(opener, remove), activity.element), chosen];
}
