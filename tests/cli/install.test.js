import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { fixture, kibble, needsVm, program, root, temporary } from "../support/helpers.js";

const build = path.dirname(program);

const execute = (command, args, options) =>
  execFileSync(command, args, { encoding: "utf8", cwd: temporary(""), stdio: "pipe", ...options });

/** The words that run a command with the checkout hidden from it, where the system allows that. */
const WITHOUT_CHECKOUT = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', root];
const canHide =
  spawnSync(WITHOUT_CHECKOUT[0], [...WITHOUT_CHECKOUT.slice(1), "test", "!", "-e", program]).status === 0;

test("cmake --install gives a program that needs no checkout", needsVm("scratch"), (t) => {
  execute("cmake", ["--install", build, "--prefix", temporary("my prefix")]);
  if (!canHide) t.diagnostic("the checkout stays in view, as this system allows no mount namespace");
  const [command, ...words] = [...(canHide ? WITHOUT_CHECKOUT : []), temporary("my prefix/bin/kibble")];
  const installed = (...args) => execute(command, [...words, ...args]);
  assert.equal(installed("presets"), kibble("presets"));
  const story = ["generate", "stories", "--max-tokens", "5"];
  assert.equal(installed(...story), kibble(...story));
  fs.copyFileSync(fixture("texts/stories.txt"), temporary("text.txt"));
  installed("train", "atlas", "--data", "text.txt", "--steps", "1", "-o", ".");
  installed("trace", "model.safetensors", "--prompt", "a", "-o", "atlas.html");
  installed("build", "model.safetensors", "-o", "model.sb3");
  installed("verify", "model.sb3", "model.safetensors", "--vm", "scratch", "--max-tokens", "3");
  assert.ok(fs.existsSync(temporary("my prefix/share/doc/kibble/docs/spec.md")));
  assert.ok(!fs.existsSync(temporary("my prefix/lib")), "the system's libraries are not copied");
});

test("the tarball carries its libraries", { skip: process.platform !== "linux" && "this needs ldd" }, () => {
  execute("cpack", ["--config", path.join(build, "CPackConfig.cmake"), "-G", "TGZ", "-B", "packages"]);
  const archive = fs.readdirSync(temporary("packages")).find((name) => name.endsWith(".tar.gz"));
  execute("tar", [
    "-xzf",
    path.join("packages", archive),
    "--strip-components=1",
    "--one-top-level=unpacked",
  ]);
  assert.equal(execute(temporary("unpacked/bin/kibble"), ["presets"]), kibble("presets"));
  const fromTheSystem = execute("ldd", ["unpacked/bin/kibble"]).match(/^\s*lib\S+(?= => (?!.*unpacked))/gm);
  for (const name of fromTheSystem) assert.match(name, /lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so/);
});

const COLAB = `import shutil
class files:
    upload = lambda: {"my own 'text'.txt": b"", "kibble-main.zip": b""}
    download = lambda name: shutil.copy(name, "downloaded.sb3")
`;

test(
  "the notebook makes a project of a text",
  { ...needsVm(), ...(!process.env.CI && { skip: "it runs scripts/setup.sh, so only in CI" }) },
  (t) => {
    const runs = () => fs.readdirSync(root).filter((name) => name.startsWith("run-quickstart"));
    const earlier = runs();
    t.after(() => {
      for (const name of runs())
        if (!earlier.includes(name)) fs.rmSync(path.join(root, name), { recursive: true });
    });
    // The archive holds only a link to the checkout, because a copy would take minutes to build.
    fs.symlinkSync(root, temporary("kibble-main"));
    execute("cmake", ["-E", "tar", "cf", "kibble-main.zip", "--format=zip", "kibble-main"]);
    fs.copyFileSync(fixture("texts/stories.txt"), temporary("my own 'text'.txt"));
    fs.mkdirSync(temporary("google"));
    temporary("google/colab.py", COLAB);

    const { cells } = JSON.parse(fs.readFileSync(path.join(root, "notebooks/quickstart.ipynb"), "utf8"));
    const script = cells
      .filter((cell) => cell.cell_type === "code")
      .map((cell) => cell.source.join(""))
      .join("\n")
      .replace("minutes = 5", "minutes = 0.05")
      .replace(/^!(.*)/gm, (_, command) => `assert os.system(${JSON.stringify(command)}) == 0`);
    assert.match(execute("python3", ["-c", script]), /project\.sb3/);
    assert.equal(fs.readFileSync(temporary("downloaded.sb3"), "latin1").slice(0, 2), "PK");
  },
);
