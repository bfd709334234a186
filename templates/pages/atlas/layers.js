// Sorts a graph's nodes into the atlas's steps, by their ops and names, so that every architecture has a place.

/** @import { GraphNode } from "./types.js" */

/**
 * @typedef {object} Layer one run of a layer; a loop's layer has several
 * @property {string} name
 * @property {GraphNode} mixer the node that looks back at earlier tokens
 * @property {GraphNode[]} turns
 * @property {GraphNode[]} projections
 * @property {GraphNode[]} mixing from the mixer to its output
 * @property {GraphNode[]} sums and whatever fits nowhere else
 * @property {GraphNode[]} feedForward
 */

/** @param {GraphNode} node */
const layerName = (node) => node.name.replace(/\.(attention\..*|mixer\..*|ffn\..*|[^.]*)$/, "");

/** @param {GraphNode} node */
const isShortFilter = (node) => node.op === "convolution" && node.inputs.length === 1;

/**
 * Each layer's first node that looks back at earlier tokens. A short filter counts only if there is no other.
 * @param {GraphNode[]} nodes
 */
function mixersOf(nodes) {
  /** @type {Map<string, GraphNode>} */
  const mixers = new Map();
  for (const node of nodes.filter(({ op }) => ["attention", "scan", "convolution"].includes(op))) {
    const found = mixers.get(layerName(node));
    if (!found || (isShortFilter(found) && !isShortFilter(node))) mixers.set(layerName(node), node);
  }
  return [...mixers.values()];
}

/** @param {GraphNode[]} nodes */
export function arrange(nodes) {
  const named = (/** @type {string} */ prefix) => nodes.filter((node) => node.name.startsWith(prefix));
  const [first, last] = [named("embedding."), named("final.")];
  const placing = first.findIndex((node) => node.op === "embed" && node.by_position);
  const embedding = placing < 0 ? first : first.slice(0, placing);

  /** @type {Layer[]} */
  const layers = mixersOf(nodes).map((mixer) => ({
    name: layerName(mixer),
    mixer,
    turns: [],
    projections: [],
    mixing: [],
    sums: [],
    feedForward: [],
  }));
  let layer = layers[0];
  for (const node of named("layers.")) {
    layer = layers.find(({ name }) => name === layerName(node)) ?? layer;
    if (node.op === "rope") layer.turns.push(node);
    else if (node.name.includes(".ffn.")) layer.feedForward.push(node);
    else if (layer.mixing.length === 0 && node !== layer.mixer) layer.projections.push(node);
    else if (!layer.mixing.at(-1)?.name.endsWith(".output")) layer.mixing.push(node);
    else layer.sums.push(node);
  }
  return { embedding, position: first.slice(embedding.length), layers, last };
}
