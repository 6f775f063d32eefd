/** Images made from this machine's own programs, so that no registry is needed. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Machine } from "./machine.ts";

/** BusyBox and git, as on Alpine. */
export const IMAGE = "localhost/lmctl-test:1";
/** BusyBox alone. */
export const IMAGE_WITHOUT_GIT = "localhost/lmctl-test-bare:1";
/** Nothing listens on that port of a test machine's own loopback. */
export const MISSING_IMAGE = "127.0.0.1:9/missing:1";

const MAKE_LAYERS = `
  mkdir -p bare/bin bare/etc bare/root git/usr/lib/git-core
  mkdir -m 1777 bare/tmp
  cp /bin/busybox bare/bin
  for name in $(busybox --list | grep -vx busybox); do ln -s busybox "bare/bin/$name"; done
  printf 'root:x:0:0::/root:/bin/sh\\nnobody:x:65534:65534::/:/bin/sh\\n' >bare/etc/passwd
  cp -L --parents /usr/bin/git $(ldd /usr/bin/git | grep -o '/[^ ]*') git
  for name in receive-pack upload-pack; do ln -s git git/usr/bin/git-$name; done
  ln -s ../../bin/git git/usr/lib/git-core/git
  for layer in bare git; do tar -cf $layer.tar -C $layer .; done`;

/** Gives the path of an archive of each image, in the form that `docker save` writes. */
export async function makeImages(machine: Machine) {
  const at = (name: string) => join(machine.folder, name);
  const digestOf = (name: string) =>
    `sha256:${createHash("sha256").update(Deno.readFileSync(at(name))).digest("hex")}`;
  await machine.run(`cd ${machine.folder}; ${MAKE_LAYERS}`);
  const archives: string[] = [];
  const images = { [IMAGE_WITHOUT_GIT]: ["bare.tar"], [IMAGE]: ["bare.tar", "git.tar"] };
  for (const [tag, layers] of Object.entries(images)) {
    const config = {
      os: "linux",
      architecture: Deno.build.arch === "aarch64" ? "arm64" : "amd64",
      // Kubernetes runs this command to hold a pod's namespaces.
      config: { Env: ["PATH=/usr/bin:/bin"], Cmd: ["sleep", "86400"] },
      rootfs: { type: "layers", diff_ids: layers.map(digestOf) },
    };
    const manifest = [{ Config: "config.json", RepoTags: [tag], Layers: layers }];
    Deno.writeTextFileSync(at("config.json"), JSON.stringify(config));
    Deno.writeTextFileSync(at("manifest.json"), JSON.stringify(manifest));
    const archive = at(`image-${archives.length}.tar`);
    await machine.run(
      `tar -cf ${archive} -C ${machine.folder} manifest.json config.json ${layers.join(" ")}`,
    );
    archives.push(archive);
  }
  return archives;
}

/** A network for containers. It has no gateway, so it leads nowhere. */
export function bridgeNetwork(name: string) {
  const ipam = { type: "host-local", ranges: [[{ subnet: "198.51.100.0/24" }]] };
  const plugins = [{ type: "bridge", bridge: "containers", ipam }];
  return JSON.stringify({ cniVersion: "0.4.0", name, plugins });
}
