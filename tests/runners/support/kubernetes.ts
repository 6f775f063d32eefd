/** A Kubernetes of one node, with its scheduler and controllers, on a machine of its own. */
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { expandHome } from "../../../team/base/platform/paths.ts";
import { bridgeNetwork, IMAGE, makeImages } from "./images.ts";
import { Machine, PRIVATE_FILE } from "./machine.ts";
import { lines, type Rig } from "./rig.ts";

const INSTALL = `
  packages="containerd runc containernetworking-plugins iproute2 busybox-static bubblewrap socat procps"
  if [ -n "$(dpkg-query -Wf '\${db:Status-Status}\\n' $packages 2>&1 | grep -vx installed)" ]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages >/dev/null
  fi
  if [ ! -e "$1/finished" ]; then
    micromamba create -y -q -p "$1/programs" -c conda-forge kubernetes-server=1.34 kubernetes-client=1.34 etcd
    touch "$1/finished"
  fi`;
const CACHE = join(
  Deno.env.get("XDG_CACHE_HOME") || expandHome("~/.cache"),
  "lmctl-kubernetes-1.34",
);
/** Kubernetes refuses 127.x for a node. This address is on the machine's own loopback. */
const NODE = "203.0.113.1";
const NAMESPACE = "agents";
const KINDS = "jobs,pods,secrets,configmaps,persistentvolumeclaims";
const CONTROLLERS =
  "job,ttl-after-finished,garbagecollector,podgc,nodelifecycle,serviceaccount,root-ca-cert-publisher";

const CONTAINERD = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${IMAGE}"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "/run/networks" }
`;

const KUBELET = {
  apiVersion: "kubelet.config.k8s.io/v1beta1",
  kind: "KubeletConfiguration",
  authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
  authorization: { mode: "AlwaysAllow" },
  failSwapOn: false,
  cgroupsPerQOS: false,
  enforceNodeAllocatable: [],
  makeIPTablesUtilChains: false,
  oomScoreAdj: 0,
  resolvConf: "",
  // A disk that others have filled must not evict pods, or remove images that can't be pulled again.
  evictionHard: { "memory.available": "1Mi" },
  imageGCHighThresholdPercent: 100,
  // With this, kubelet goes on though it can't raise its own limits.
  featureGates: { KubeletInUserNamespace: true },
};

/** kubelet insists on these values. It is shown ordinary files, and the real settings stay as they are. */
const SHOW_SETTINGS = `
  for setting in vm/overcommit_memory=1 kernel/panic=10 kernel/panic_on_oops=1; do
    file=$(mktemp -p /run)
    echo "\${setting#*=}" >"$file"
    mount --bind "$file" "/proc/sys/\${setting%=*}"
  done`;

export class Kubernetes implements Rig {
  readonly kind = "image";
  readonly privateFile = PRIVATE_FILE;
  readonly table =
    `kubernetes = { context = "test", namespace = "${NAMESPACE}" }\nimage = "${IMAGE}"`;
  programs: Rig["programs"];
  machine: Machine;
  #kubectl: string[];
  #held: AsyncDisposableStack;

  /** Waits until no other runs on this machine, since one takes much of two cores. */
  static async start() {
    await using held = new AsyncDisposableStack();
    Deno.mkdirSync(CACHE, { recursive: true });
    await held.use(Deno.openSync(CACHE)).lock(true);
    const rig = new Kubernetes();
    const bin = await install();
    rig.machine = held.use(await Machine.start({ forContainers: true }));
    await rig.#start(bin);
    rig.#held = held.move();
    return rig;
  }

  /** Runs kubectl in the runner's namespace. */
  kubectl(args: string) {
    return this.machine.run(`${this.#kubectl.join(" ")} -n ${NAMESPACE} ${args}`);
  }

  async leftovers() {
    const names = lines(await this.kubectl(`get ${KINDS} -o name`));
    return names.filter((name) => name !== "configmap/kube-root-ca.crt");
  }

  records() {
    return this.kubectl(`get ${KINDS},events -o json`);
  }

  filesWith(text: string) {
    return this.machine.filesWith(text);
  }

  [Symbol.asyncDispose]() {
    return this.#held.disposeAsync();
  }

  async #start(installed: string) {
    const { machine } = this;
    const [config, token] = [join(machine.folder, "kubeconfig"), crypto.randomUUID()];
    const access = `--kubeconfig=${config}`;
    const bin = (name: string) => join(installed, name);
    this.#kubectl = [bin("kubectl"), access, `--cache-dir=${machine.folder}/cache`];
    this.programs = { kubectl: machine.onNetwork(...this.#kubectl) };
    const kubectl = this.#kubectl.join(" ");
    Deno.writeTextFileSync(config, kubeconfig(token));
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    await machine.write("/run/accounts.key", privateKey.export({ type: "pkcs1", format: "pem" }));
    await machine.write("/run/tokens", `${token},admin,1,system:masters\n`);
    await machine.write("/run/containerd.toml", CONTAINERD);
    await machine.write("/run/kubelet.json", JSON.stringify(KUBELET));
    await machine.write("/run/networks/pods.conflist", bridgeNetwork("pods"));
    await machine.run(SHOW_SETTINGS);
    // kubelet would make a folder for plugins in /usr/libexec.
    await machine.run(
      `hostname node; ip address add ${NODE}/32 dev lo; mount --make-rshared /var/lib
      mount -t tmpfs tmpfs /usr/libexec`,
    );

    await machine.serve(
      ["containerd", "-c", "/run/containerd.toml"],
      "test -S /run/containerd/containerd.sock",
    );
    for (const archive of await makeImages(machine)) {
      await machine.run(`ctr -n k8s.io images import ${archive}`);
    }
    await machine.serve([
      bin("etcd"),
      "--data-dir=/var/lib/etcd",
      "--listen-client-urls=http://127.0.0.1:2379",
      "--advertise-client-urls=http://127.0.0.1:2379",
    ], "ss -Hltn | grep :2379");
    await machine.serve([
      bin("kube-apiserver"),
      "--etcd-servers=http://127.0.0.1:2379",
      "--bind-address=127.0.0.1",
      `--advertise-address=${NODE}`,
      "--cert-dir=/run/certificates",
      "--token-auth-file=/run/tokens",
      "--service-cluster-ip-range=203.0.113.128/25",
      "--service-account-issuer=https://127.0.0.1:6443",
      "--service-account-key-file=/run/accounts.key",
      "--service-account-signing-key-file=/run/accounts.key",
      "--kubelet-preferred-address-types=InternalIP",
    ], `${kubectl} get --raw /readyz`);
    await this.kubectl(`create namespace ${NAMESPACE}`);
    const alone = [access, "--leader-elect=false", "--secure-port=0"];
    await machine.serve([bin("kube-scheduler"), ...alone], "true");
    await machine.serve([
      bin("kube-controller-manager"),
      ...alone,
      `--controllers=${CONTROLLERS}`,
      "--root-ca-file=/run/certificates/apiserver.crt",
    ], `${kubectl} -n ${NAMESPACE} get serviceaccount default`);
    await machine.serve(
      [bin("kubelet"), access, "--config=/run/kubelet.json", `--node-ip=${NODE}`],
      `[ "$(${kubectl} get node node -o 'jsonpath={.metadata.name}{.spec.taints}')" = node ]`,
    );
  }
}

/** Installs what is missing, and gives the folder with Kubernetes's own programs. */
async function install() {
  const args = ["-ec", INSTALL, "sh", CACHE];
  const { success } = await new Deno.Command("sh", { args }).spawn().status;
  assert.ok(success, "can't install Kubernetes, which takes root, apt-get and micromamba");
  return join(CACHE, "programs", "bin");
}

function kubeconfig(token: string) {
  const cluster = { server: "https://127.0.0.1:6443", "insecure-skip-tls-verify": true };
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "test", cluster }],
    users: [{ name: "admin", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "admin" } }],
    "current-context": "test",
  });
}
