/** A slot in the pod of a Job. It is reached by `exec`, since what `attach` prints is kept in logs. */
import { signalChild } from "../../../base/platform/mod.ts";
import type { RunnerSettings } from "../../../base/settings/mod.ts";
import { BEAT_FILES } from "./session.ts";
import {
  CONTAINER_FOLDERS,
  killOnAbort,
  LABEL,
  runProgram,
  SHELL,
  SLOT_VARIABLE,
  startProgram,
  type Transport,
  trouble,
} from "./transport.ts";

type Cluster = RunnerSettings & { kind: "kubernetes" };

/** For a pod that never starts, or can't end by itself. A run that is longer gets new Jobs. */
const DEADLINE_S = 12 * 60 * 60;
/** A cluster may have to start a node, and that has to pull the image. */
const POD_LIMIT_MS = 10 * 60_000;
/** The Job's controller makes the pod at once, unless a quota or a policy refuses it. */
const CREATION_LIMIT_MS = 60_000;
const HOPELESS = /^(ErrImage|ImagePullBackOff|InvalidImageName|CreateContainer|RunContainer)/;
const STATE = ".status.containerStatuses[0].state";
const POD_FIELDS = [
  ...[".metadata.name", ".status.phase", `${STATE}.waiting.reason`, `${STATE}.*.message`],
  ...['.status.conditions[?(@.type=="PodScheduled")].message', ".status.message"],
].map((field) => `{${field}}`).join("|");

/** The pod's first process. It ends after a minute in which lmctl hasn't been heard from. */
const KEEPER = `trap exit TERM; quiet=0
while [ $((quiet += 1)) -le 12 ]; do
  sleep 5 & wait; beat=$(cat ${BEAT_FILES} 2>/dev/null)
  [ "$beat" = "$last" ] || quiet=0; last=$beat
done`;

export function kubernetesTransport(where: string, cluster: Cluster): Transport {
  const { context, namespace } = cluster;
  const kubectl = [
    "kubectl",
    ...context ? ["--context", context] : [],
    ...namespace ? ["--namespace", namespace] : [],
  ];
  const limited = [...kubectl, "--request-timeout=30s"];
  return {
    where,
    program: "kubectl",
    confinement: "container",
    startLimitMs: 60_000,
    removal: (name) => [...limited, "delete", "job", name, "--ignore-not-found", "--wait=false"],
    async command({ name, signal }): Promise<string[]> {
      const input = JSON.stringify(jobOf(name, cluster));
      const create = [...limited, "create", "--validate=false", "--filename=-"];
      const { ok, stderr } = await runProgram(create, { input, signal });
      if (!ok) throw trouble(where, stderr);
      const pod = await runningPod(kubectl, { where, name, signal });
      return [...kubectl, "exec", "--stdin", pod, "--container=slot", "--", "/bin/sh", "-c", SHELL];
    },
  };
}

function jobOf(name: string, { image, cpu, memory }: Cluster): object {
  const labels = { [LABEL.key]: LABEL.value };
  const container = {
    name: "slot",
    image,
    // Kubernetes reads `$(…)` as a variable, and `$$` as one dollar sign.
    command: ["/bin/sh", "-c", KEEPER.split("$").join("$$")],
    env: [{ name: SLOT_VARIABLE, value: name }],
    resources: { requests: { cpu, memory }, limits: { cpu, memory } },
    volumeMounts: CONTAINER_FOLDERS.map((mountPath, at) => ({ name: `folder-${at}`, mountPath })),
    securityContext: {
      allowPrivilegeEscalation: false,
      capabilities: { drop: ["ALL"] },
      readOnlyRootFilesystem: true,
      seccompProfile: { type: "RuntimeDefault" },
    },
  };
  const pod = {
    restartPolicy: "Never",
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: 1,
    containers: [container],
    volumes: container.volumeMounts.map(({ name }) => ({ name, emptyDir: {} })),
  };
  return {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name, labels },
    spec: {
      backoffLimit: 0,
      activeDeadlineSeconds: DEADLINE_S,
      ttlSecondsAfterFinished: 0,
      template: { metadata: { labels }, spec: pod },
    },
  };
}

async function runningPod(
  kubectl: string[],
  { where, name, signal }: { where: string; name: string; signal: AbortSignal },
): Promise<string> {
  const watch = ["get", "pods", `--selector=job-name=${name}`, "--watch"];
  const child = startProgram([...kubectl, ...watch, `--output=jsonpath=pod|${POD_FIELDS}{"\\n"}`]);
  using _kill = killOnAbort(child, signal);
  const stop = (): void => signalChild(child, "SIGKILL");
  const limits = [setTimeout(stop, CREATION_LIMIT_MS), setTimeout(stop, POD_LIMIT_MS)];
  const complaint = new Response(child.stderr).text();
  let [open, state] = ["", `its Job got no pod; \`kubectl get events\` may say why`];
  try {
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      const records = (open + text).split("\n");
      open = records.pop() ?? "";
      for (const [kind, pod, phase, ...why] of records.map((record) => record.split("|"))) {
        // A message may have more lines.
        if (kind !== "pod") continue;
        clearTimeout(limits[0]);
        if (phase === "Running") return pod;
        state = `its pod didn't start: ${why.filter(Boolean).join(": ") || phase}`;
        if (phase !== "Pending" || HOPELESS.test(why[0])) throw trouble(where, state);
      }
    }
    throw trouble(where, await complaint || state);
  } finally {
    limits.forEach(clearTimeout);
    stop();
    await Promise.allSettled([child.status, complaint, child.stdin.close()]);
  }
}
