import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { assertRefuses, fixture, run, temporary } from "../support/helpers.js";

const noGpu = { env: { CUDA_VISIBLE_DEVICES: "-1" } };

// In CI the back end must have been compiled and linked.
const cause =
  process.env.KIBBLE_CUDA === "ON"
    ? /--device cuda: .*NVIDIA driver/
    : /--device cuda: .*(NVIDIA driver|built without CUDA)/;

const training = (folder, device) => [
  ...["train", fixture("training/tiny.yaml"), "--data", fixture("texts/stories.txt")],
  ...["-o", folder, "--steps", 1, "--device", device],
];

test("without a GPU, --device cuda is refused with the cause, before the data is read", () => {
  const folder = temporary("refused");
  assertRefuses(["selftest", "--device", "cuda"], cause, noGpu);
  assertRefuses([...training(folder, "cuda"), "--data", "absent.txt"], cause, noGpu);
  assert.ok(!fs.existsSync(folder));
});

test("without a GPU, --device auto trains on the CPU", () => {
  const folder = temporary("auto");
  const { status, stderr } = run(training(folder, "auto"), noGpu);
  assert.equal(status, 0, stderr);
  assert.ok(fs.existsSync(path.join(folder, "model.safetensors")));
});
