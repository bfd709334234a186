// A character: a chat model with a name, a picture and some facts.

import { html, note } from "../../../../templates/pages/dom.js";
import { chatBox } from "../chat.js";
import { downloadBox } from "../downloads.js";
import { modelPicker } from "../model-picker.js";
import { Problem } from "../problems.js";
import { deleteFile, loadFile, saveFile, work } from "../store.js";
import { Activity, button, fileButton, labelled, refuseIfOver, row, section, textBox } from "../widgets.js";
import { t } from "../words.js";

const LARGEST_PICTURE_MB = 30;
const PICTURE = { width: 312, height: 372 }; // three times its size on the stage

/** The models read only English, and these facts must fit in half of the smaller one's context. */
const LONGEST_FACTS = 400;

/**
 * Draws any picture that the browser can read as a small PNG. That also drops where and by whom a photo was taken.
 * @param {File} file
 */
async function smallPng(file) {
  refuseIfOver(file, LARGEST_PICTURE_MB);
  const image = html("img", { src: URL.createObjectURL(file) });
  try {
    await image.decode();
  } catch {
    throw new Problem(t("problem picture", { name: file.name }));
  } finally {
    URL.revokeObjectURL(image.src);
  }
  const scale = Math.min(PICTURE.width / image.width, PICTURE.height / image.height);
  const canvas = new OffscreenCanvas(Math.ceil(image.width * scale), Math.ceil(image.height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

/** The system prompt. */
function allFacts() {
  const { name, facts } = work.character;
  const sentences = facts.split("\n").map((line) => line.trim());
  return [name.trim() && `You are ${name.trim()}.`, ...sentences]
    .filter(Boolean)
    .map((sentence) => (/[\p{L}\p{N}]$/u.test(sentence) ? `${sentence}.` : sentence))
    .join(" ");
}

export function characterPage() {
  const { character } = work;
  const activity = new Activity();
  const faces = [html("img", { class: "face", alt: "" }), html("img", { alt: "" })];
  const remove = button(t("remove picture"), () => deleteFile("picture").then(showPicture));

  async function showPicture() {
    const picture = await loadFile("picture");
    URL.revokeObjectURL(faces[0].src);
    const source = picture ? URL.createObjectURL(picture) : "puppy-ready.svg";
    for (const face of faces) face.src = source;
    remove.hidden = !picture;
  }
  showPicture();

  const chooser = fileButton(t("choose picture"), { accept: "image/*" }, ([file]) =>
    activity.run(async () => saveFile("picture", await smallPng(file)).then(showPicture)),
  );
  const chat = chatBox("character", {
    model: () => character.model,
    facts: allFacts,
    hint: t("hint chat"),
    face: faces[1],
  });
  const warning = html("div", { class: "remarks", role: "status" });
  function warnOfOtherScripts() {
    const isUnreadable = /(?!\p{Script=Latin})\p{L}/u.test(allFacts());
    if (isUnreadable !== warning.hasChildNodes())
      warning.replaceChildren(...(isUnreadable ? [html("p", {}, t("other script"))] : []));
  }
  warnOfOtherScripts();

  const about = section(
    t("who is it"),
    labelled(t("name"), textBox("input", character, "name", { maxlength: 30, placeholder: "Mira" })),
    labelled(
      t("facts"),
      textBox("textarea", character, "facts", {
        rows: 4,
        maxlength: LONGEST_FACTS,
        placeholder: "You are a baker.\nA pie costs 6 coins.\nThe key is under the mat.",
      }),
    ),
    note(t("facts note", { letters: LONGEST_FACTS })),
    warning,
    row(faces[0], chooser, remove),
    activity.element,
    modelPicker(character, { only: ["chat", "assistant"] }),
  );
  // Earlier replies would keep the old facts alive.
  about.addEventListener("input", chat.clear);
  about.addEventListener("input", warnOfOtherScripts);

  async function subject() {
    const name = character.name.trim();
    const picture = await loadFile("picture");
    return {
      model: character.model,
      fileStem: name || "character",
      temperature: chat.temperature(),
      character: { name, facts: allFacts(), picture },
    };
  }
  return [
    about,
    section(t("try it"), chat.element, note(t("often wrong"))),
    section(t("take it to scratch"), downloadBox(subject, ["project", "sprite"])),
  ];
}
