// The requests that the page makes of the engine in ../engine, and what comes back. This file has only types.

/** @typedef {{prompt: string, reply: string}} Exchange */

/** @typedef {Record<string, string>} ScreenWords Lines of templates/screen/words.txt, by their keys. */

/** @typedef {{isChat: boolean, isChooser: boolean, temperature: number}} ModelFacts */

/**
 * @typedef {object} Reading What a file gives for training.
 * @property {number} documents
 * @property {number} chats how many of the documents are chats
 * @property {number} bytes
 * @property {string} opening the start of the text
 * @property {number} maskedContacts
 * @property {string[]} fieldsLeftOut
 * @property {string} skippedRecords in English, or empty
 * @property {string} skippedFiles in English, or empty
 */

/**
 * @typedef {object} Ending How a training ended.
 * @property {true} hasEnded
 * @property {boolean} wasStopped
 * @property {boolean} hasImproved
 * @property {boolean} needsMoreText
 * @property {boolean} mayRecite whether the model may repeat the text word for word
 */

/**
 * @typedef {object} ChooserReport
 * @property {number} heldOut the number of examples that were each tested on a chooser fitted to the others
 * @property {number} right
 * @property {number} unreadable
 * @property {number} maskedContacts
 * @property {{label: string, choice: string, text: string}[]} mistakes the commonest first
 */

/** @typedef {{name?: string, facts?: string, picture?: string, temperature?: number, words: ScreenWords}} BuildOptions */

/**
 * @typedef {object} Built Speeds are estimates, in tokens a second.
 * @property {boolean} fitsScratch
 * @property {number} [bytesLeft] of the 5 MB that scratch.mit.edu allows
 * @property {number} [scratchSpeed]
 * @property {number} [turbowarpSpeed]
 */

/**
 * Each command's arguments and result. A path names one of the files that are sent with the request.
 * @typedef {object} Commands
 * @property {[{path: string}, ModelFacts]} open The next five commands use this model.
 * @property {[{prompt: string, facts: string, history: Exchange[], temperature: number, seed: number,
 *   words: ScreenWords}, {text: string}]} reply
 * @property {[{prompt: string, words: ScreenWords}, {label: string, confidence: number, safetyReply: string}]}
 *   choose
 * @property {[{prompt: string}, {file: Blob}]} trace
 * @property {[BuildOptions & {spriteOnly: boolean}, Built & {file: Blob}]} build
 * @property {[{path: string, wordVectors: string}, ChooserReport & {file: Blob}]} fit_chooser
 * @property {[{path: string}, {examples: {text: string, label: string}[]}]} read_examples
 * @property {[{path: string, fields: string[], mostBytes: number}, Reading]} read
 * @property {[{paths: string[], fields: string[], base: string, minutes: number, checkpoint?: string}, {}]}
 *   start_training
 * @property {[{stop: boolean}, {hasEnded: false} | Ending]} step
 */

/**
 * @typedef {{type: "text", text: string}
 *   | {type: "from_scratch"}
 *   | {type: "resumed", step: number}
 *   | {type: "progress", step: number, loss: number, fractionDone: number, secondsLeft: number,
 *     tokensPerSecond: number}
 *   | {type: "validated", step: number, loss: number}
 *   | {type: "sample", step: number, text: string}
 *   | {type: "checkpoint" | "model", file: Blob}} EngineEvent
 */

/** @typedef {{fields: {name: string, sample: string}[], likeliest: string[]}} FieldChoice */

/**
 * @typedef {object} Failure
 * @property {"input" | "fields" | "diverged" | "memory" | "fault"} cause
 * @property {string} detail in English
 */

export {};
