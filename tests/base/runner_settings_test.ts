import assert from "node:assert/strict";
import { checkSettings } from "../../team/base/settings/check.ts";

async function read(text) {
  const settings = await checkSettings("config", new TextEncoder().encode(text));
  return JSON.parse(JSON.stringify(settings));
}

async function assertRefused(rows) {
  for (const [text, says] of rows) {
    await assert.rejects(read(text), (error) => {
      assert.match(error.explanation, says);
      return true;
    }, text);
  }
}

Deno.test("each kind of runner is read", async () => {
  const { runner, runners } = await read(`runner = "lab, local"
    [runners.box]
    image = "node:22"
    engine = "podman"
    [runners.lab]
    ssh = ["build1", "me@build2", "ssh://me@build3:2222"]
    slots = 4
    [runners.bare]
    ssh = "build1, build2"
    sandbox = false
    [runners.cluster]
    kubernetes = { context = "arn:aws:eks:1:cluster/work", namespace = "agents" }
    image = "example.test/node@sha256:0a"
    slots = 50
    cpu = "2"
    memory = "4Gi"`);
  assert.deepEqual(runner, ["lab", "local"]);
  const hosts = ["build1", "me@build2", "ssh://me@build3:2222"];
  assert.deepEqual(runners, {
    box: { kind: "container", image: "node:22", engine: "podman" },
    lab: { kind: "ssh", hosts, slots: 4, sandbox: true },
    bare: { kind: "ssh", hosts: ["build1", "build2"], sandbox: false },
    cluster: {
      kind: "kubernetes",
      context: "arn:aws:eks:1:cluster/work",
      namespace: "agents",
      image: "example.test/node@sha256:0a",
      slots: 50,
      cpu: "2",
      memory: "4Gi",
    },
  });
  assert.deepEqual((await read('runner = ["local", "local"]')).runner, ["local"]);
});

Deno.test("limits are spelt for the program that gets them, however they were written", async () => {
  for (
    const [line, container, pod] of [
      ['memory = "512m"', "512m", "512M"],
      ['memory = "4Gi"', "4g", "4Gi"],
      ['memory = "1.5 GiB"', "1.5g", "1.5Gi"],
      ['memory = "4GB"', "4g", "4G"],
      ['cpu = "500m"', "0.5", "0.5"],
      ["cpu = 1.5", "1.5", "1.5"],
    ]
  ) {
    const { runners } = await read(
      `[runners.a]\nimage = "i"\n${line}\n[runners.b]\nkubernetes = {}\nimage = "i"\n${line}`,
    );
    const [key] = line.split(" ");
    assert.deepEqual([runners.a[key], runners.b[key]], [container, pod]);
  }
});

Deno.test("a value that ssh, docker or kubectl would read as an option is refused", () =>
  assertRefused([
    ['[runners.a]\nssh = ["b", "-v"]', /runners\.a\.ssh in config:2 must be a list of hosts/],
    ['[runners.a]\nssh = " -v"', /runners\.a\.ssh in config:2/],
    ['[runners.a]\nssh = ["b -p 22"]', /config:2.*options go in ~\/\.ssh\/config/],
    ['[runners.a]\nssh = ["me@-v"]', /runners\.a\.ssh in config:2/],
    ['[runners.a]\nssh = ["ssh://-v"]', /runners\.a\.ssh in config:2/],
    ['[runners.a]\nssh = ["b;c"]', /runners\.a\.ssh in config:2/],
    ['[runners.a]\nimage = "--help"', /runners\.a\.image in config:2 must be the name of an image/],
    ['[runners.a]\nimage = "i"\ncpu = "-1"', /runners\.a\.cpu in config:3/],
    ['[runners.a]\nimage = "i"\nmemory = "--help"', /runners\.a\.memory in config:3/],
    ['[runners.a]\nimage = "i"\nkubernetes.context = "-v"', /kubernetes\.context in config:3/],
    ['[runners.a]\nimage = "i"\nkubernetes = { namespace = "-A" }', /\.namespace in config:3/],
    ['[runners.-a]\nimage = "i"', /runners\.-a in config:1 must be named in/],
  ]));

Deno.test("a bad runner table is refused by its key and line", () =>
  assertRefused([
    ['[runners.a]\nssh = ["b"]\nimage = "i"', /runners\.a\.image in config:3 .*one kind/],
    ['[runners.a]\nkubernetes = {}\nssh = ["b"]', /runners\.a\.kubernetes in config:2 .*one kind/],
    ['[runners.a]\nkubernetes = {}\nimage = "i"\nengine = "docker"', /\.engine in config:4/],
    ['[runners.a]\nimage = "i"\nsandbox = false', /runners\.a\.sandbox in config:3 must be left/],
    ["\n[runners.a]\nslots = 2", /runners\.a in config:2 must be given ssh hosts or an image/],
    ["[runners.a]\nkubernetes = {}", /runners\.a in config:1 must be given an image/],
    ['[runners.local]\nimage = "i"', /runners\.local in config:1 must be named otherwise/],
    ['[runners."a,b"]\nimage = "i"', /runners\."a,b" in config:1 must be named in/],
    ["[runners.a]\nssh = []", /runners\.a\.ssh in config:2 must be a list/],
    ['[runners.a]\nssh = ["b:2222"]', /config:2.*ssh:\/\/build1:2222/],
    ['[runners.a]\nssh = ["b"]\nslots = 0', /runners\.a\.slots in config:3 must be a whole/],
    ['[runners.a]\nssh = ["b"]\nslots = 1.5', /runners\.a\.slots in config:3/],
    ['[runners.a]\nssh = ["b"]\nsandbox = "maybe"', /runners\.a\.sandbox in config:3/],
    ['[runners.a]\nssh = ["b"]\nslot = 2', /runners\.a\.slot in config:3.*did you mean "slots"/s],
    ['[runners.a]\nhosts = ["b"]', /runners\.a\.hosts in config:2.*takes ssh/s],
    ['[runners.a]\nimage = "i"\nengine = "lxc"', /config:3 must be "docker" or "podman"/],
    ['[runners.a]\nimage = "i"\nmemory = 4', /runners\.a\.memory in config:3 .*with its unit/],
    ["[runners.a]\nimage = true", /runners\.a\.image in config:2 .*in quotes/],
    ['[runners.a]\nimage = "i"\ncpu = 0', /runners\.a\.cpu in config:3/],
    ['[runners.a]\nimage = "i"\nkubernetes = true', /\.kubernetes in config:3 must be a table/],
    ['[runners.a.kubernetes]\nnamespce = "n"', /namespce in config:2.*did you mean "namespace"/s],
    ['[runners]\nssh = ["b"]', /runners\.ssh in config:2 must be a table/],
    ['[[runners]]\nssh = ["b"]', /runners in config:1 must be a table/],
    ['[runner.a]\nssh = ["b"]', /\[runner\] in config:1.*\[runners\.NAME\]/s],
  ]));

Deno.test("the setting runner is refused unless it names runners that exist", () =>
  assertRefused([
    ['\nrunner = "lba"\n[runners.lab]\nssh = "b"', /runner in config:2 names "lba".*mean "lab"/s],
    ['runner = "local,constructor"', /runner in config:1 names "constructor"/],
    ['runner = ""', /runner in config:1 is "", but must be names/],
    ["runner = [1]", /runner in config:1 is \[1\], but must be names/],
    ['runners = "lab"', /config:1.*did you mean "runner"/s],
    ['[runners.lab]\nssh = "b"\nrunner = "lab"', /config:3.*above any \[table\]/s],
    ['[other]\nrunner = ["lab"]', /config:2.*above any \[table\]/s],
  ]));
