// The models that the studio has: the shipped ones, and those that the user has made or opened.

import { get, set } from "idb-keyval";
import * as site from "kibble-site";

import { Engine } from "./engine.js";
import { fetchAsset } from "./fetching.js";
import { Problem } from "./problems.js";
import { database, deleteFile, loadFile, save, saveFile, work } from "./store.js";
import { t } from "./words.js";

/** @import { ModelFacts } from "./protocol.js" */
/** @import { Report } from "./widgets.js" */

export const SHIPPED = ["chat", "assistant", "stories"];
const shippedDatabase = database("models");

/** Sends "change" when one of the user's models is added, replaced or removed. */
export const modelEvents = new EventTarget();

/** @param {string} id */
export const ownModel = (id) => work.models.find((model) => model.id === id);

/** @param {string} id */
export const modelName = (id) => ownModel(id)?.fileName ?? t(`model ${id}`);

/** @type {(id: string, asset: site.Asset, report: Report) => Promise<Blob>} */
async function shippedFile(id, asset, report) {
  const stored = await get(id, shippedDatabase).catch(() => undefined);
  if (stored?.url === asset.url) return stored.file;
  const label = t("fetching", { megabytes: Math.ceil(asset.bytes / 1e6) });
  report(label, 0);
  const file = await fetchAsset(asset, (fractionDone) => report(label, fractionDone));
  // Without storage, the file is simply fetched again next time.
  await set(id, { url: asset.url, file }, shippedDatabase).catch(() => {});
  return file;
}

/** @type {(id: string, report: Report) => Promise<Blob>} */
export async function modelFile(id, report) {
  if (SHIPPED.includes(id)) return shippedFile(id, site.models[id], report);
  const file = await loadFile(`model ${id}`);
  if (!file) throw new Problem(t("problem lost"));
  return file;
}

/** @param {Report} report */
export const wordVectorsFile = (report) => shippedFile("word vectors", site.wordVectors, report);

/** @type {(id: string, file: Blob, facts: {fileName?: string, isChooser?: boolean}) => Promise<void>} */
export async function keepModel(id, file, facts) {
  await saveFile(`model ${id}`, file);
  work.models = [...work.models.filter((model) => model.id !== id), { ...facts, id, version: Date.now() }];
  await save();
  modelEvents.dispatchEvent(new Event("change"));
}

/** @param {string} id */
export async function removeModel(id) {
  work.models = work.models.filter((model) => model.id !== id);
  delete work.chats[`talk ${id}`];
  await Promise.all([save(), deleteFile(`model ${id}`)]);
  modelEvents.dispatchEvent(new Event("change"));
}

const engine = new Engine();
/** @type {{key: string, facts: ModelFacts} | undefined} */
let open;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/** @type {(id: string, report: Report) => Promise<ModelFacts>} */
async function openModel(id, report) {
  const key = `${id} ${ownModel(id)?.version}`;
  if (open?.key === key && engine.isRunning) return open.facts;
  const file = await modelFile(id, report);
  report(t("waking"));
  engine.close();
  open = undefined;
  open = { key, facts: await engine.request("open", { path: "model" }, { files: [["model", file]] }) };
  return open.facts;
}

/**
 * Gives the task an engine in which the model is open. Tasks take turns, so that only one model is in memory.
 * @template T
 * @param {string} id
 * @param {Report} report
 * @param {(engine: Engine, facts: ModelFacts) => Promise<T>} task
 */
export function withModel(id, report, task) {
  report(t("waking"));
  const result = queue.then(async () => task(engine, await openModel(id, report)));
  queue = result.catch(() => {});
  return result;
}
