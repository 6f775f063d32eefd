/** Images made from this machine's own programs, so that no registry is needed. */
import type { Machine } from "./machine.ts";
import { standIns } from "./rig.ts";

/** BusyBox and git, as on Alpine. */
export const IMAGE = "localhost/lmctl-test:1";
export const IMAGE_WITHOUT_TAR = "localhost/lmctl-test-without-tar:1";
/** Nothing listens on that port of a test machine's own loopback. */
export const MISSING_IMAGE = "127.0.0.1:9/missing:1";

const BUSYBOX = `
  take() { cp -L --parents "$1" $(ldd "$1" | grep -o '/[^ ]*') .; }
  mkdir -p bin etc root var
  mkdir -m 1777 tmp var/tmp
  cp /bin/busybox bin
  for name in $(busybox --list | grep -vx busybox); do ln -s busybox "bin/$name"; done
  echo root:x:0:0::/root:/bin/sh >etc/passwd`;

const RECIPES = {
  [IMAGE]: "take /usr/bin/git",
  // Debian's BusyBox has a shell that finds tar in itself.
  [IMAGE_WITHOUT_TAR]: "take /usr/bin/dash; ln -sf /usr/bin/dash bin/sh; rm bin/tar",
};

/** Gives the path of an archive of each image, in the form that `docker save` writes. */
export function makeImages(machine: Machine) {
  return Promise.all(
    Object.entries(RECIPES).map(async ([tag, recipe], n) => {
      const folder = `/var/tmp/image-${n}`;
      await machine.install(`${folder}/files/usr/bin`, standIns("image"));
      const digest = await machine.run(`cd ${folder}/files; ${BUSYBOX}; ${recipe}
      tar -cf ../layer.tar .; sha256sum ../layer.tar | cut -d " " -f 1`);
      const config = {
        os: "linux",
        architecture: Deno.build.arch === "aarch64" ? "arm64" : "amd64",
        // Kubernetes runs this command to hold a pod's namespaces.
        config: { Env: ["PATH=/usr/bin:/bin"], Cmd: ["sleep", "86400"] },
        rootfs: { type: "layers", diff_ids: [`sha256:${digest}`] },
      };
      const manifest = [{ Config: "config.json", RepoTags: [tag], Layers: ["layer.tar"] }];
      await machine.write(`${folder}/config.json`, JSON.stringify(config));
      await machine.write(`${folder}/manifest.json`, JSON.stringify(manifest));
      await machine.run(`tar -cf ${folder}.tar -C ${folder} manifest.json config.json layer.tar`);
      return `${folder}.tar`;
    }),
  );
}

/** A network for containers. It has no gateway, so it leads nowhere. */
export function bridgeNetwork(name: string) {
  const ipam = { type: "host-local", ranges: [[{ subnet: "198.51.100.0/24" }]] };
  const plugins = [{ type: "bridge", bridge: "containers", ipam }];
  return JSON.stringify({ cniVersion: "0.4.0", name, plugins });
}
