// The page's texts, in the language that was chosen. languages/en.txt describes the format.

import { englishScreenWords, languages } from "kibble-site";

import { goOnAfterReload } from "./teaching.js";

const SCREEN = "screen: ";
export const OWN_LANGUAGE = "own";

/** @param {string} file */
export function parseWords(file) {
  const lines = file.split(/\r?\n|\r/).filter((line) => !line.startsWith("#"));
  const pairs = lines.map((line) => /^\s*(.+?)\s*=\s*(.*\S)/.exec(line)).filter((pair) => pair !== null);
  return new Map(pairs.map(([, key, text]) => [key, text]));
}

/** The file that a translator starts from. It ends with the words of a project's screen. */
export const englishFile =
  languages.en +
  [...parseWords(englishScreenWords)].map(([key, text]) => `${SCREEN}${key} = ${text}\n`).join("");

/** The language is a setting of the computer and not someone's work, so erasing leaves it. */
function setting(/** @type {string} */ key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null; // The browser forbids storage.
  }
}

const ownTranslation = setting("kibble translation");

/** @type {Record<string, string>} */
const files = { ...languages, ...(ownTranslation ? { [OWN_LANGUAGE]: ownTranslation } : {}) };

export const language =
  [
    new URLSearchParams(location.search).get("language"),
    setting("kibble language"),
    ...navigator.languages.map((tag) => tag.split("-")[0]),
  ].find((code) => code && Object.hasOwn(files, code)) ?? "en";

export const english = parseWords(englishFile);
const translation = parseWords(files[language]);

/** Each language's code, and its name for itself. */
export const languageNames = Object.entries(files).map(([code, file]) => [
  code,
  parseWords(file).get("language") ?? code,
]);

/** @type {(code: string, ownFile?: string) => void} */
export function switchLanguage(code, ownFile) {
  if (ownFile) localStorage.setItem("kibble translation", ownFile);
  location.search = `language=${code}`;
  localStorage.setItem("kibble language", code);
  goOnAfterReload();
  if (code === language) location.reload();
}

/**
 * Returns a text, with each {name} in it replaced by its value.
 * @param {string} key
 * @param {Record<string, string | number>} [values]
 */
export function t(key, values = {}) {
  const text = translation.get(key) ?? english.get(key);
  if (text === undefined) throw new Error(`languages/en.txt has no "${key}"`);
  return text.replace(/\{(\w+)\}/g, (whole, name) => values[name]?.toLocaleString() ?? whole);
}

/** The lines for a project's screen that the language translates. */
export const screenWords = Object.fromEntries(
  [...translation]
    .filter(([key, text]) => key.startsWith(SCREEN) && english.has(key) && english.get(key) !== text)
    .map(([key, text]) => [key.slice(SCREEN.length), text]),
);
