// Assembles the studio's site from its sources and its compiled engine. scripts/studio.sh runs this.
// Usage: node site.js SITE ENGINE_FOLDER LICENCES_FOLDER [PORT]      With a port, it then serves the site.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import * as esbuild from "esbuild";

const [site, engineFolder, licencesFolder, port] = process.argv.slice(2);
const root = fileURLToPath(new URL("../..", import.meta.url));
const POSES = ["ready", "talk", "happy", "munch", "asleep"];
const FALLBACK = "Kibble Studio needs JavaScript and a recent browser, and must be opened from a web server.";

/** @param {string[]} parts */
const read = (...parts) => fs.readFileSync(path.resolve(root, ...parts));

/** @param {string | Uint8Array} bytes */
const hashOf = (bytes) => createHash("sha256").update(bytes).digest("hex").slice(0, 12);

/**
 * The site's files, by their paths in it.
 * @type {Map<string, string | Uint8Array>}
 */
const files = new Map();

/**
 * Adds a file under a name that changes with its bytes, so that no cache can mix two versions of the site.
 * @type {(name: string, bytes: Uint8Array) => {url: string, bytes: number}}
 */
function addAsset(name, bytes) {
  const url = `assets/${name.replace(".", `-${hashOf(bytes)}.`)}`;
  files.set(url, bytes);
  return { url, bytes: bytes.length };
}

/** @type {(entry: string, options?: esbuild.BuildOptions) => Promise<Uint8Array>} */
async function bundle(entry, options = {}) {
  const entryPoints = [path.join(root, "apps/studio/web", entry)];
  const { outputFiles } = await esbuild.build({
    entryPoints,
    bundle: true,
    minify: true,
    ...options,
    write: false,
  });
  return outputFiles[0].contents;
}

/** @type {(name: string, exports: object) => esbuild.Plugin} */
const dataModule = (name, exports) => ({
  name,
  setup(build) {
    build.onResolve({ filter: new RegExp(`^${name}$`) }, () => ({ path: name, namespace: name }));
    build.onLoad({ filter: /./, namespace: name }, () => ({
      contents: JSON.stringify(exports),
      loader: "json",
    }));
  },
});

/** @type {(folder: string, extension: string) => [string, Buffer][]} */
const filesIn = (folder, extension) =>
  fs
    .readdirSync(path.resolve(root, folder))
    .filter((name) => name.endsWith(extension))
    .sort()
    .map((name) => [path.basename(name, extension), read(folder, name)]);

/** @type {(name: string, entry: string, fallback: string, plugins?: esbuild.Plugin[]) => Promise<void>} */
async function addPage(name, entry, fallback, plugins) {
  const script = addAsset(`${entry}.js`, await bundle(`${entry}.js`, { format: "esm", plugins }));
  const style = addAsset(`${entry}.css`, await bundle(`${entry}.css`));
  const page = String(read("apps/studio/web/page.html"));
  files.set(
    name,
    page.replace("{script}", script.url).replace("{style}", style.url).replace("{fallback}", fallback),
  );
}

function addPuppies() {
  const puppy = String(read("templates/screen/puppy.svg"));
  for (const pose of POSES) {
    const style = `<style>[data-poses]:not([data-poses~="${pose}"]) { display: none }</style>`;
    files.set(`puppy-${pose}.svg`, puppy.replace("</svg>", `${style}</svg>`));
  }
}

function addLicences() {
  const licences = [
    ["kibble", read("LICENSE")],
    ["idb-keyval", read("node_modules/idb-keyval/LICENCE")],
    ...filesIn(licencesFolder, ""),
    ...filesIn("models", ".md").filter(([name]) => name !== "README"),
    ...filesIn("templates/chooser", ".md"),
  ];
  files.set(
    "licences.txt",
    "\uFEFF" + licences.map(([name, text]) => `==== ${name} ====\n\n${text}`).join("\n\n"),
  );
}

async function addServiceWorker() {
  const kept = [...files].filter(([url]) => !url.endsWith(".safetensors"));
  const offline = {
    urls: kept.map(([url]) => (url === "index.html" ? "./" : url)),
    version: hashOf(kept.map(([, bytes]) => hashOf(bytes)).join()),
  };
  files.set(
    "service-worker.js",
    await bundle("service-worker.js", { define: { OFFLINE: JSON.stringify(offline) } }),
  );
}

/** Replaces an earlier site, but nothing else that a folder may hold. */
function writeSite() {
  const isTaken = (/** @type {string} */ name) => fs.existsSync(path.join(site, name));
  if ([...files.keys()].some(isTaken) && !(isTaken("service-worker.js") && isTaken("puppy-ready.svg"))) {
    console.error(`error: ${site} holds another site; name an empty or new folder`);
    process.exit(2);
  }
  fs.mkdirSync(path.join(site, "assets"), { recursive: true });
  for (const name of fs.readdirSync(path.join(site, "assets"))) {
    if (/-[\da-f]{12}\./.test(name) && isTaken("puppy-ready.svg")) fs.rmSync(path.join(site, "assets", name));
  }
  for (const [name, bytes] of files) fs.writeFileSync(path.join(site, name), bytes);
}

const worker = await bundle("worker.js", {
  alias: { "kibble-engine": path.resolve(engineFolder, "engine.mjs") },
  define: { "import.meta.url": "location.href" },
});
const data = dataModule("kibble-site", {
  engine: addAsset("engine.wasm", read(engineFolder, "engine.wasm")),
  worker: addAsset("worker.js", worker),
  models: Object.fromEntries(
    filesIn("models", ".safetensors").map(([name, bytes]) => [name, addAsset(`${name}.safetensors`, bytes)]),
  ),
  wordVectors: addAsset("word-vectors.safetensors", read("templates/chooser/word-vectors.safetensors")),
  languages: Object.fromEntries(
    filesIn("apps/studio/languages", ".txt").map(([code, text]) => [code, String(text)]),
  ),
  englishScreenWords: String(read("templates/screen/words.txt")),
});
await addPage("index.html", "main", FALLBACK, [data]);
await addPage("atlas.html", "atlas-frame", "");
addPuppies();
addLicences();
await addServiceWorker();
writeSite();

if (port) {
  await (await esbuild.context({})).serve({ servedir: site, host: "127.0.0.1", port: Number(port) });
  console.log(`The studio is at http://127.0.0.1:${port}/ until you press Ctrl-C.`);
} else {
  console.log(`Wrote the studio to ${site}`);
}
