// Checks that imports run one way, between packages and between files, and that each library stays in the package that wraps it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const PURE = ["base", "protocol", "state"];
const LOW = [...PURE, "system"];
const LIBRARIES = [
  ...LOW,
  "bus",
  "goal-file",
  "models",
  "memory",
  "images",
  "network",
  "web",
  "extensions",
  "workspace",
  "guidance",
  "acp",
];

/** The packages that each may import. */
const ALLOWED = {
  base: [],
  protocol: ["base"],
  state: ["base", "protocol"],
  system: ["base", "protocol"],
  bus: ["base", "protocol"],
  memory: ["base", "protocol"],
  models: LOW,
  images: LOW,
  network: LOW,
  web: [...LOW, "images", "network"],
  extensions: LOW,
  workspace: LOW,
  guidance: [...LOW, "workspace"],
  acp: LOW,
  "goal-file": [...LOW, "guidance", "acp"],
  agent: LOW,
  supervisor: LIBRARIES,
  "agent-worker": [...LIBRARIES, "agent"],
  "sandbox-runner": LIBRARIES,
  daemon: [...LOW, "bus"],
  client: [...LIBRARIES, "daemon"],
  dashboard: ["client"],
  mcp: ["client"],
  cli: ["client", "dashboard", "mcp"],
};
const UNRESTRICTED = ["testkit", "bench"];
const OWNERS = {
  nats: "bus",
  openai: "models",
  "@anthropic-ai/sdk": "models",
  "@agentclientprotocol/sdk": "acp",
  dockerode: "sandbox-runner",
  "@modelcontextprotocol/client": "extensions",
  "@modelcontextprotocol/server": ["mcp", "acp"],
};

const packages = resolve(process.argv[2] ?? fileURLToPath(new URL("../packages", import.meta.url)));

/** The agent's loop does no I/O either. Only the process around it does. */
function isPure(name, file) {
  return PURE.includes(name) || (name === "agent" && !file.includes("/src/process/"));
}

function faultOf(name, file, specifier) {
  if (specifier.startsWith(".")) {
    return resolve(dirname(file), specifier).startsWith(join(packages, name, "/"))
      ? null
      : "it lies in another package";
  }
  if (isPure(name, file) && /^(node:|@roslin\/system)/.test(specifier)) return `${name} does no I/O`;
  const library = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  if (library.startsWith("@roslin/")) {
    const allowed = ALLOWED[name] ?? [];
    return allowed.includes(library.slice("@roslin/".length))
      ? null
      : `${name} may import only [${allowed.join(", ")}]`;
  }
  const owners = [OWNERS[library] ?? name].flat();
  return owners.includes(name) ? null : `only ${owners.join(" and ")} may`;
}

/** One cycle for each import that closes one. Imports of types count too. */
function cyclesIn(imports) {
  const cycles = [];
  const finished = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) return cycles.push([...path.slice(path.indexOf(file)), file]);
    if (finished.has(file)) return;
    for (const next of imports.get(file) ?? []) visit(next, [...path, file]);
    finished.add(file);
  };
  for (const file of imports.keys()) visit(file, []);
  return cycles;
}

function report(fault) {
  console.error(fault);
  process.exitCode = 1;
}

const imports = new Map();
for (const name of readdirSync(packages)) {
  const source = join(packages, name, "src");
  // Git leaves the `node_modules` of a package that has been renamed.
  if (!existsSync(source)) continue;
  for (const path of readdirSync(source, { recursive: true }).filter((each) => /\.tsx?$/.test(each))) {
    const file = join(source, path);
    imports.set(file, new Set());
    for (const [, specifier] of readFileSync(file, "utf8").matchAll(/\b(?:from|import)[ (]"([^"\s]+)"/g)) {
      if (specifier.startsWith(".")) imports.get(file).add(resolve(dirname(file), specifier));
      const fault = UNRESTRICTED.includes(name) ? null : faultOf(name, file, specifier);
      if (fault) report(`${name}/src/${path} imports "${specifier}": ${fault}.`);
    }
  }
}
for (const cycle of cyclesIn(imports))
  report(`These files import each other: ${cycle.map((file) => relative(packages, file)).join(" -> ")}.`);
