// The form of `kibble trace --json`, which is also the atlas's data. Tokens, nodes and tensors are referred to
// by their places in `vocabulary`, `nodes` and `whole_model.tensors`.

/** @typedef {number[][]} Rows one for each token of the prompt */
/** @typedef {{left: number, right: number, result: number, count: number}} Merge a count of 0 is unknown */

/**
 * @typedef {{op: "embed", table: number, by_position: boolean}
 *   | {op: "linear", weight: number, bias: number | null}
 *   | {op: "norm", centred: boolean, epsilon: number, groups: number, gain: number | null, bias: number | null}
 *   | {op: "rope", frequencies: number[]}
 *   | {op: "scale", factor: number}
 *   | {op: "pointwise", formula: string}
 *   | {op: "attention", heads: number, kv_heads: number, window: number}
 *   | {op: "recent", tokens: number}
 *   | {op: "fade" | "convolution" | "scan"}
 *   | {op: "route", softmax: boolean, normalised: boolean}
 *   | {op: "dispatch"}
 *   | {op: "combine"}} Op
 */

/**
 * @typedef {object} Numbers
 * @property {Rows} values each row is `slots` runs of `width` numbers
 * @property {Rows} [experts] that a route chose, one for each slot
 * @property {(number | null)[][][]} [scores] of each head of an attention; null is masked
 * @property {Rows[]} [weights] the softmax of the scores
 */

/**
 * @typedef {Op & Numbers & {
 *   name: string, procedure: string, inputs: number[], width: number, slots: number, route: number | null
 * }} GraphNode
 */

/**
 * @typedef {object} Packing the start of a matrix's first row
 * @property {string} name
 * @property {number} bits
 * @property {number[]} weights
 * @property {number | null} scale
 * @property {number[]} levels none for floats
 * @property {number[]} codes
 * @property {number[]} bytes
 * @property {{base: number, digits: number[][]} | null} lanes the digits of the rows that share numbers
 */

/**
 * @typedef {object} WholeModel
 * @property {string[]} alphabet
 * @property {Record<string, string>} replacements for typed characters
 * @property {number} unknown
 * @property {{name: string, rows: number[][]}[]} tensors
 */

/**
 * @typedef {object} Trace
 * @property {string} name
 * @property {number} parameters
 * @property {number} context
 * @property {string} prompt as the model reads it
 * @property {number[]} tokens
 * @property {number[]} probabilities of the next token
 * @property {{text: string, spelling: string, piece: boolean}[]} vocabulary spelled as in tokenizer.json
 * @property {Merge[]} merges
 * @property {Packing[]} packings one for each format
 * @property {WholeModel | null} whole_model if the page can compute other prompts
 * @property {GraphNode[]} nodes in the order of execution
 */

export {};
