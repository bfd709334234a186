// Makes files that kibble would never write.

import { createHash } from "node:crypto";
import fs from "node:fs";
import zlib from "node:zlib";

import { fixture } from "./helpers.js";

/** The CRC-32 ends a gzip stream, before the length. */
const crc32 = (bytes) => zlib.gzipSync(bytes, { level: 0 }).subarray(-8).readUInt32LE();

/** Little-endian, each given as [its bytes, its value]. */
function numbers(...fields) {
  return Buffer.concat(
    fields.map(([size, value]) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer, 0, size)),
  );
}

export const counterProject = () => JSON.parse(fs.readFileSync(fixture("projects/counter.json"), "utf8"));

/** Puts something of another type or meaning, or nothing, at a place in the tree that the seed chooses. */
export function misplaceValue(tree, seed) {
  const placesIn = (parent) =>
    Object.entries(parent).flatMap(([key, child]) => [
      [parent, key],
      ...(child && typeof child === "object" ? placesIn(child) : []),
    ]);
  const places = placesIn(tree);
  const digest = createHash("sha256").update(String(seed)).digest();
  const pick = (choices, at) => choices[digest.readUInt32LE(at) % choices.length];
  const [[parent, key], [otherParent, otherKey]] = [pick(places, 0), pick(places, 4)];
  const other = structuredClone(otherParent[otherKey]);
  parent[key] = pick([undefined, null, -1, 1e308, "", "__proto__", true, [], {}, other, other, other], 8);
}

/** The bytes of the file after `edit({metadata, tensors})`, with the right checksum. */
export function editSafetensors(path, edit) {
  const file = fs.readFileSync(path);
  const start = 8 + file.readUInt32LE();
  const { __metadata__: metadata, ...tensors } = JSON.parse(file.subarray(8, start));
  for (const tensor of Object.values(tensors))
    tensor.bytes = file.subarray(start).subarray(...tensor.data_offsets);
  delete metadata.crc32;
  edit({ metadata, tensors });

  const sorted = (object) => Object.keys(object).sort();
  const summed = [
    ...sorted(metadata).flatMap((key) => [key, metadata[key]]),
    ...sorted(tensors).flatMap((name) => [name, tensors[name].bytes]),
  ];
  metadata.crc32 = crc32(Buffer.concat(summed.map((part) => Buffer.from(part))))
    .toString(16)
    .padStart(8, "0");
  const header = { __metadata__: metadata };
  let offset = 0;
  for (const [name, { dtype, shape, bytes }] of Object.entries(tensors)) {
    header[name] = { dtype, shape, data_offsets: [offset, (offset += bytes.length)] };
  }
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([
    numbers([8, text.length]),
    text,
    ...Object.values(tensors).map(({ bytes }) => bytes),
  ]);
}

/** An archive of the files, by name. With `statedSize` it lies about how large they are. */
export function zip(files, { statedSize } = {}) {
  const [bodies, directory] = [[], []];
  let offset = 0;
  for (const [name, contents] of Object.entries(files)) {
    const [label, bytes] = [Buffer.from(name), Buffer.from(contents)];
    const [method, packed, sum] =
      bytes.length > 0 ? [8, zlib.deflateRawSync(bytes), crc32(bytes)] : [0, bytes, 0];
    const facts = numbers(
      [4, 20],
      [2, method],
      [4, 0],
      [4, sum],
      [4, packed.length],
      [4, statedSize ?? bytes.length],
      [4, label.length],
    );
    directory.push(
      Buffer.concat([Buffer.from("PK\x01\x02\x14\0"), facts, Buffer.alloc(10), numbers([4, offset]), label]),
    );
    bodies.push(Buffer.concat([Buffer.from("PK\x03\x04"), facts, label, packed]));
    offset += bodies.at(-1).length;
  }
  const listing = Buffer.concat(directory);
  const end = numbers(
    [4, 0],
    [2, bodies.length],
    [2, bodies.length],
    [4, listing.length],
    [4, offset],
    [2, 0],
  );
  return Buffer.concat([...bodies, listing, Buffer.from("PK\x05\x06"), end]);
}
