// The studio's entry point. It draws the frame, and the page that the address names.

import { html } from "../../../templates/pages/dom.js";
import { loadEngine } from "./engine.js";
import { footer } from "./footer.js";
import { characterPage } from "./jobs/character.js";
import { choosePage } from "./jobs/choose.js";
import { insidePage } from "./jobs/inside.js";
import { talkPage } from "./jobs/talk.js";
import { writingPage } from "./jobs/writing.js";
import { problemBox } from "./problems.js";
import { closeStore, storeEvents } from "./store.js";
import { mustGoOn, teaching } from "./teaching.js";
import { t } from "./words.js";

/** @type {Record<string, {pose: string, draw: () => HTMLElement[]}>} */
const JOBS = {
  talk: { pose: "talk", draw: talkPage },
  character: { pose: "happy", draw: characterPage },
  writing: { pose: "munch", draw: writingPage },
  choose: { pose: "ready", draw: choosePage },
  inside: { pose: "asleep", draw: insidePage },
};

/** @type {(title: string, about: string, content: HTMLElement[]) => HTMLElement} */
const page = (title, about, content) =>
  html("div", {}, html("h1", { tabindex: -1 }, title), html("p", { class: "lead" }, about), ...content);

function homePage() {
  const tiles = Object.entries(JOBS).map(([id, { pose }]) =>
    html(
      "a",
      { class: "card tile", href: `#${id}` },
      html("img", { src: `puppy-${pose}.svg`, alt: "" }),
      html("b", {}, t(`job ${id}`)),
      html("span", {}, t(`job ${id} about`)),
    ),
  );
  return page(t("welcome"), t("welcome about"), [html("div", { class: "tiles" }, ...tiles)]);
}

const warning = html("div");
const main = html("main", {}, warning);
const back = html("a", { href: "#", class: "back" }, t("back"));

/**
 * A page stays in the document once it is drawn, so that a training goes on behind the other pages.
 * @type {Map<string, HTMLElement>}
 */
const pages = new Map();

/** @param {string} id */
function addPage(id) {
  const added = id ? page(t(`job ${id}`), t(`job ${id} about`), JOBS[id].draw()) : homePage();
  main.append(added);
  pages.set(id, added);
  return added;
}

function showPage() {
  const id = Object.keys(JOBS).find((job) => location.hash === `#${job}`) ?? "";
  const shown = pages.get(id) ?? addPage(id);
  for (const each of pages.values()) each.hidden = each !== shown;
  back.hidden = !id;
  document.title = id ? `${t(`job ${id}`)} - ${t("title")}` : t("title");
  return shown;
}

/** A tab that hears of a newer one later than this was frozen, and the newer one may have changed the work. */
const LATEST_OBJECTION_MILLISECONDS = 3000;

/**
 * Two tabs would overwrite each other's work, and one could bring back what the other has erased. So the older
 * tab gives way, unless it is training.
 */
function keepOneTabActive() {
  const tabs = new BroadcastChannel(`kibble ${new URL(".", location.href)}`);
  tabs.postMessage({ openedAt: Date.now() });
  tabs.onmessage = ({ data }) => {
    if (teaching.isRunning && Date.now() - data.openedAt < LATEST_OBJECTION_MILLISECONDS)
      return tabs.postMessage({ isTeaching: true });
    closeStore();
    location.replace((data.isTeaching ? "?teaching-elsewhere" : "?elsewhere") + location.hash);
  };
}

document.documentElement.lang = t("language code");
document.documentElement.dir = t("direction");
document.body.replaceChildren(
  html("header", {}, html("a", { href: "#", class: "brand" }, t("title")), back),
  main,
);

if (["?elsewhere", "?teaching-elsewhere"].includes(location.search)) {
  back.hidden = true;
  const about = location.search === "?elsewhere" ? "" : t("other tab teaching");
  main.append(page(t("other tab"), about, [html("a", { href: `./${location.hash}` }, t("use this tab"))]));
} else {
  keepOneTabActive();
  document.body.append(footer());
  if (mustGoOn) addPage("writing");
  showPage();
  addEventListener("hashchange", () => {
    showPage().querySelector("h1")?.focus();
    scrollTo(0, 0);
  });
  // A file that is dropped beside its target would otherwise replace the page.
  for (const type of /** @type {const} */ (["dragover", "drop"]))
    addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  const warn = () => warning.replaceChildren(problemBox({ message: t("problem storage"), detail: "" }));
  storeEvents.addEventListener("failure", warn, { once: true });

  // Both are tried again when they are next needed. The engine goes first, so that it is not fetched twice.
  await loadEngine().catch(() => {});
  await navigator.serviceWorker?.register("service-worker.js").catch(() => {});
}
