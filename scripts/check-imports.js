// Checks that imports between packages run one way, and that each library stays in the package that wraps it.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const BELOW_PROCESSES = [
  "protocol",
  "bus",
  "machine",
  "goal-file",
  "models",
  "agent",
  "memory",
  "web",
  "toolbox",
  "workspace",
];

/** The packages that each may import. */
const ALLOWED = {
  protocol: [],
  bus: ["protocol"],
  machine: ["protocol"],
  models: ["protocol", "machine"],
  agent: ["protocol"],
  memory: ["protocol"],
  web: ["protocol", "machine"],
  toolbox: ["protocol", "machine"],
  workspace: ["protocol", "machine"],
  "goal-file": ["protocol", "machine"],
  supervisor: BELOW_PROCESSES,
  "agent-worker": BELOW_PROCESSES,
  "sandbox-runner": BELOW_PROCESSES,
  sdk: ["protocol", "bus", "machine", "goal-file", "memory", "models", "workspace"],
  dashboard: ["protocol", "sdk"],
  library: ["protocol", "bus", "machine", "goal-file", "toolbox", "sdk", "dashboard"],
  cli: ["library", "sdk", "dashboard"],
};
const UNRESTRICTED = ["testkit", "bench"];
const WITHOUT_IO = ["protocol", "agent"];
const OWNERS = {
  nats: "bus",
  openai: "models",
  "@anthropic-ai/sdk": "models",
  dockerode: "sandbox-runner",
  "@modelcontextprotocol/sdk": "toolbox",
};

const packages = resolve(process.argv[2] ?? fileURLToPath(new URL("../packages", import.meta.url)));

function faultOf(name, file, specifier) {
  if (specifier.startsWith(".")) {
    return resolve(dirname(file), specifier).startsWith(join(packages, name, "/"))
      ? null
      : "it lies in another package";
  }
  if (specifier.startsWith("node:")) return WITHOUT_IO.includes(name) ? `${name} does no I/O` : null;
  const library = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  if (library.startsWith("@roslin/")) {
    const allowed = ALLOWED[name] ?? [];
    return allowed.includes(library.slice("@roslin/".length))
      ? null
      : `${name} may import only [${allowed.join(", ")}]`;
  }
  return (OWNERS[library] ?? name) === name ? null : `only ${OWNERS[library]} may`;
}

for (const name of readdirSync(packages).filter((each) => !UNRESTRICTED.includes(each))) {
  const source = join(packages, name, "src");
  for (const path of readdirSync(source, { recursive: true }).filter((each) => /\.tsx?$/.test(each))) {
    const file = join(source, path);
    for (const [, specifier] of readFileSync(file, "utf8").matchAll(/\b(?:from|import)[ (]"([^"\s]+)"/g)) {
      const fault = faultOf(name, file, specifier);
      if (!fault) continue;
      console.error(`${name}/src/${path} imports "${specifier}": ${fault}.`);
      process.exitCode = 1;
    }
  }
}
