// The buttons that download a model as a project, a sprite or a model file, and what to do with each.

import { html } from "../../../templates/pages/dom.js";
import { modelFile, withModel } from "./models.js";
import { Activity, button, download, row } from "./widgets.js";
import { screenWords, t } from "./words.js";

/** @import { Built } from "./protocol.js" */
/** @import { Report } from "./widgets.js" */

/**
 * @typedef {object} Subject What is to be downloaded.
 * @property {string} model
 * @property {string} fileStem
 * @property {number} [temperature] the Creativity that the user has set, if any
 * @property {{name: string, facts: string, picture?: Blob}} [character]
 */

const SCRATCH_EDITOR = "https://scratch.mit.edu/projects/editor/";
const TURBOWARP_EDITOR = "https://turbowarp.org/editor";

/** @param {number} x */
const roughly = (x) => Number(x.toPrecision(x < 10 ? 1 : 2));

/** @type {(href: string, label: string) => HTMLElement} */
const link = (href, label) => html("a", { href, target: "_blank", rel: "noreferrer" }, label);

/**
 * A sprite's name starts the names of its variables, so it must be one word. Each kind of model has its own,
 * so that one game can hold them all.
 * @type {(characterName: string, facts: import("./protocol.js").ModelFacts) => string}
 */
function spriteName(characterName, { isChat, isChooser }) {
  const word = [...characterName.replace(/[^\p{L}\p{M}\p{N}]/gu, "")].slice(0, 15).join("");
  return word || (isChooser ? "chooser" : isChat ? "kibble" : "writer");
}

/** A browser would replace these characters itself, and the steps would then name a file that is not there. */
const safeStem = (/** @type {string} */ stem) =>
  stem.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, " ").trim() || "model";

/**
 * Uploading a sprite sets its variables to 0, so only the game's own blocks can give it a temperature.
 * @type {(name: string, chooses: boolean, temperature: number) => HTMLElement}
 */
function scriptFor(name, chooses, temperature) {
  const message = chooses ? "choose" : "generate";
  const result = chooses
    ? t("block join", { first: `${name}_choice`, second: `${name}_safety_reply` })
    : `${name}_reply`;
  const creativity = [
    ["data", t("block set number", { variable: `${name}_temperature`, number: String(temperature) })],
    ["data", t("block set random", { variable: `${name}_seed` })],
  ];
  const blocks = [
    ["sensing", t("block ask")],
    ["data", t("block set", { variable: `${name}_prompt` })],
    ...(chooses || temperature === 0 ? [] : creativity),
    ["events", t("block broadcast", { message: `${name}_${message}` })],
    ["looks", t("block say", { variable: result })],
  ];
  return html(
    "div",
    { class: "script" },
    ...blocks.map(([kind, text]) => html("code", { class: kind }, text)),
  );
}

/** @type {(built: Built, fileName: string, script?: HTMLElement) => HTMLElement[]} */
function instructions({ fitsScratch, bytesLeft = 0, scratchSpeed, turbowarpSpeed }, fileName, script) {
  const speeds = [
    scratchSpeed ? t("speed in scratch", { tokens: roughly(scratchSpeed) }) : "",
    turbowarpSpeed ? t("speed in turbowarp", { tokens: roughly(turbowarpSpeed) }) : "",
    t("speed note"),
  ];
  const editors = [
    ...(fitsScratch ? [link(SCRATCH_EDITOR, "Scratch"), " / "] : []),
    link(TURBOWARP_EDITOR, "TurboWarp"),
  ];
  const kind = script ? "sprite" : "project";
  const megabytes = Math.floor(bytesLeft / 1e4) / 100;
  return [
    html("p", { class: "verdict" }, fitsScratch ? t("fits scratch", { megabytes }) : t("turbowarp only")),
    html("p", {}, speeds.join(" ").trim(), script ? ` ${t("sprite note")}` : ""),
    html(
      "ol",
      {},
      html("li", {}, `${t("step 1")} `, ...editors),
      html("li", {}, t(`${kind} step 2`, { file: fileName })),
      html("li", {}, t(`${kind} step 3`), script ?? ""),
    ),
  ];
}

/**
 * @param {() => Promise<Subject>} subject
 * @param {("project" | "sprite" | "model")[]} kinds The first is the main one.
 */
export function downloadBox(subject, kinds) {
  const activity = new Activity();
  const result = html("div", { class: "instructions", "aria-live": "polite" });

  /** @type {(spriteOnly: boolean, report: Report) => Promise<void>} */
  async function build(spriteOnly, report) {
    const { model, fileStem, temperature, character } = await subject();
    const picture = spriteOnly ? undefined : character?.picture;
    const words = character?.name ? { ...screenWords, title: character.name } : screenWords;
    await withModel(model, report, async (engine, facts) => {
      const name = spriteOnly ? spriteName(character?.name ?? "", facts) : "kibble";
      report(t("building"));
      const built = await engine.request(
        "build",
        {
          spriteOnly,
          name,
          facts: character?.facts,
          picture: picture && "picture",
          temperature: spriteOnly ? undefined : temperature,
          words,
        },
        { files: picture ? [["picture", picture]] : [] },
      );
      const fileName = `${safeStem(fileStem)}.${spriteOnly ? "sprite3" : "sb3"}`;
      download(built.file, fileName);
      const script = spriteOnly
        ? scriptFor(name, facts.isChooser, temperature ?? facts.temperature)
        : undefined;
      result.append(...instructions(built, fileName, script));
    });
  }

  /** @param {Report} report */
  async function saveModel(report) {
    const { model, fileStem } = await subject();
    download(await modelFile(model, report), `${safeStem(fileStem)}.safetensors`);
    result.append(html("p", {}, t("model file note")));
  }

  const buttons = kinds.map((kind, i) => {
    const task = (/** @type {Report} */ report) => {
      result.replaceChildren();
      return kind === "model" ? saveModel(report) : build(kind === "sprite", report);
    };
    return button(t(`download ${kind}`), () => activity.run(task), i === 0 ? { class: "main" } : {});
  });
  return html("div", {}, row(...buttons), activity.element, result);
}
