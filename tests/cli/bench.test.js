import assert from "node:assert/strict";
import { test } from "node:test";

import { assertRefuses, built, kibbleJson, needsVm, tinyModel } from "../support/helpers.js";

const model = tinyModel(1);
const project = built(model, "tiny.sb3");

// Speeds differ from run to run, so only their presence and their relations are tested.
for (const vm of ["turbowarp", "scratch"]) {
  test(`bench measures everything in ${vm}`, needsVm(vm), () => {
    const profile = vm === "turbowarp" ? ["--profile"] : [];
    const report = kibbleJson(
      "bench",
      project,
      "--vm",
      vm,
      "--tokens",
      8,
      "--position",
      30,
      "--rounds",
      1,
      ...profile,
    );
    for (const [name, value] of Object.entries({ ...report, ...report.flat_out })) {
      if (/second|heap/.test(name)) assert.ok(value > 0, name);
    }
    assert.equal(report.on_screen, true);
    assert.equal(report.active_parameters, kibbleJson("explain", model).active_parameters);
    assert.ok(report.times_plain_loop > 0);
    assert.ok(Math.abs(report.late_position - 30) <= 6, `position ${report.late_position}`);
    if (vm === "turbowarp") assert.ok(report.profile.some(({ procedure }) => /^multiply/.test(procedure)));
  });
}

test("bench refuses what cannot be measured", needsVm(), () => {
  assertRefuses(["bench", project, "--position", 100000], /--position may be \d+ at most/);
  assertRefuses(["bench", project, "--tokens", 10000], /too short .* lower --tokens/);
  assertRefuses(["bench", project, "--vm", "scratch", "--profile"], /--profile needs --vm turbowarp/);
});
