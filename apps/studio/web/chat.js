// A conversation with a model, drawn like a project's chat screen.

import { html } from "../../../templates/pages/dom.js";
import { withModel } from "./models.js";
import { save, work } from "./store.js";
import { Activity, button, labelled, textBox, usersText } from "./widgets.js";
import { screenWords, t } from "./words.js";

/** @import { Engine } from "./engine.js" */
/** @import { Chat } from "./store.js" */

const LONGEST_PROMPT = 2000;
const MOST_EXCHANGES = 100; // Far fewer fit in a model's context.

/** @type {(speaker: "user" | "model", text: string) => HTMLElement} */
const bubble = (speaker, text) =>
  usersText(text, { class: `bubble ${speaker}`, role: "article", "aria-label": t(`speaker ${speaker}`) });

/** @type {(engine: Engine, prompt: string) => Promise<string>} */
async function choiceInWords(engine, prompt) {
  const { label, confidence, safetyReply } = await engine.request("choose", {
    prompt,
    words: screenWords,
  });
  if (safetyReply) return safetyReply;
  return label ? t("choice", { label, percent: Math.round(100 * confidence) }) : t("no choice");
}

/**
 * @param {string} key under which the conversation is stored
 * @param {object} options
 * @param {() => string} options.model returns the model's id
 * @param {() => string} [options.facts]
 * @param {string} options.hint what to type
 * @param {boolean} [options.chooses] whether the model gives a label in place of a reply
 * @param {HTMLElement} [options.face]
 */
export function chatBox(key, { model, facts = () => "", hint, chooses = false, face }) {
  /** @type {Chat} */
  const chat = (work.chats[key] ??= { exchanges: [], draft: "", seed: 0 });
  const activity = new Activity();
  const log = html("div", { class: "bubbles", tabindex: 0, role: "group", "aria-label": t("conversation") });
  // A screen reader hears each reply once, when it is whole.
  const spoken = html("p", { class: "unseen", "aria-live": "polite" });
  const input = textBox("input", chat, "draft", {
    "aria-label": hint,
    placeholder: hint,
    maxlength: LONGEST_PROMPT,
  });
  const slider = html("input", { type: "range", min: 0, max: 1.5, step: 0.1, autocomplete: "off" });

  const scrollToEnd = () => (log.scrollTop = log.scrollHeight);
  const drawExchanges = () =>
    log.replaceChildren(
      ...chat.exchanges.flatMap((each) => [bubble("user", each.prompt), bubble("model", each.reply)]),
    );

  /** @type {(engine: Engine, prompt: string, temperature: number, shown: HTMLElement) => Promise<string>} */
  async function reply(engine, prompt, temperature, shown) {
    slider.value = String(temperature);
    const request = { prompt, facts: facts(), history: chat.exchanges, temperature, seed: chat.seed++ };
    const onEvent = (/** @type {import("./protocol.js").EngineEvent} */ event) => {
      if (event.type === "text") shown.append(event.text);
      scrollToEnd();
    };
    return (await engine.request("reply", { ...request, words: screenWords }, { onEvent })).text;
  }

  /** @param {import("./widgets.js").Report} report */
  async function send(report) {
    const prompt = chat.draft;
    const shown = bubble("model", "");
    input.value = spoken.textContent = "";
    log.append(bubble("user", prompt), shown);
    scrollToEnd();
    try {
      const text = await withModel(model(), report, (engine, { temperature }) => {
        report("");
        return chooses
          ? choiceInWords(engine, prompt)
          : reply(engine, prompt, chat.temperature ?? temperature, shown);
      });
      if (!log.contains(shown)) return; // A new chat has begun meanwhile.
      chat.exchanges = [...chat.exchanges, { prompt, reply: text }].slice(-MOST_EXCHANGES);
      spoken.textContent = text;
    } catch (error) {
      input.value ||= prompt;
      throw error;
    } finally {
      chat.draft = input.value;
      drawExchanges();
      scrollToEnd();
      await save();
    }
  }

  function clear() {
    chat.exchanges = [];
    save();
    drawExchanges();
  }

  const form = html("form", { class: "row" }, input, html("button", { class: "main" }, t("send")));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (chat.draft.trim()) activity.run(send);
  });
  slider.value = String(chat.temperature ?? 0.5);
  slider.addEventListener("change", () => {
    chat.temperature = slider.valueAsNumber;
    save();
  });
  drawExchanges();
  new ResizeObserver(scrollToEnd).observe(log); // It has no size until its page is shown.

  const side = html(
    "div",
    { class: "side" },
    face ?? html("img", { src: "puppy-ready.svg", alt: "" }),
    chooses ? "" : labelled(t("creativity"), slider),
    button(t("new chat"), clear),
  );
  return {
    element: html("div", { class: "chat" }, side, log, form, activity.element, spoken),
    clear,
    temperature: () => chat.temperature,
  };
}
