// Bundles each of Roslin's processes into dist/.
import { createHash } from "node:crypto";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));

/** These find native code or WebAssembly by their own paths. */
const EXTERNAL = ["dockerode", "@lydell/node-pty", "esbuild", "canvas", "@silvia-odwyer/photon-node"];

/** Every clone pays for each byte in start-up time and memory. */
const MAX_CLONE_BYTES = 151_000;

/** These start often, so each is run by `launch.cjs`, from V8's compiled code. */
const CACHED = {
  cli: "cli/src/main.ts",
  daemon: "daemon/src/home/main.ts",
  "swarm-host": "daemon/src/swarm-host/main.ts",
  supervisor: "supervisor/src/main.ts",
  worker: "agent-worker/src/main.ts",
  runner: "sandbox-runner/src/main.ts",
};
/** These are small or rare, or have to import a file that is known only at run time. */
const PLAIN = {
  engine: "models/src/local/main.ts",
  embedder: "models/src/embeddings/main.ts",
  reader: "web/src/reader/main.ts",
  "image-converter": "images/src/converter/main.ts",
  gateway: "daemon/src/cluster/gateway/main.ts",
  notifier: "system/src/notify/main.ts",
  bridge: "acp/src/bridge/main.ts",
  reaper: "sandbox-runner/src/reaper.ts",
  "tool-host": "extensions/src/modules/main.ts",
  "mcp-sdk": "mcp/src/sdk.ts",
};

/** Its `z` is the installed Zod, so that the types of the two agree. */
const LIBRARY = {
  format: "esm",
  splitting: true,
  outdir: "dist/library",
  outExtension: { ".js": ".mjs" },
  external: [...EXTERNAL, "zod"],
  define: {},
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
};

/** `string-width` loads ICU's data when it is imported, and yargs imports it twice. Most text needs none of that. */
const lazyWidth = {
  name: "lazy-width",
  setup(builder) {
    builder.onResolve({ filter: /^string-width$/, namespace: "file" }, ({ resolveDir }) => ({
      path: relative(root, resolveDir),
      namespace: "lazy-width",
    }));
    builder.onLoad({ filter: /(?:)/, namespace: "lazy-width" }, ({ path }) => ({
      resolveDir: root + path,
      contents: `export default (text, options) =>
        typeof text === "string" && /^[ -~]*$/.test(text) ? text.length : require("string-width").default(text, options);`,
    }));
  },
};

function bundle(entries, options) {
  return build({
    absWorkingDir: root,
    entryPoints: Object.fromEntries(Object.entries(entries).map(([name, file]) => [name, `packages/${file}`])),
    outdir: "dist",
    bundle: true,
    platform: "node",
    target: "node20",
    format: "cjs",
    logLevel: "warning",
    loader: { ".sh": "text", ".pl": "text" },
    external: EXTERNAL,
    // With its optional native part, msgpackr would load a library into every process for no gain at these sizes.
    alias: { msgpackr: "./packages/protocol/node_modules/msgpackr/index.js" },
    define: { "import.meta.url": "bundleUrl" },
    banner: { js: '"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;' },
    ...options,
  });
}

/**
 * esbuild escapes all but regular expressions and comments. One wide character left there would have each process decode
 * its whole bundle, and keep it at two bytes a character.
 */
function toAscii(source) {
  return source.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

rmSync(`${root}dist`, { recursive: true, force: true });
const cached = {
  outdir: "dist/bundles",
  supported: { "dynamic-import": false },
  minifyWhitespace: true,
  lineLimit: 160,
};
const [{ metafile }] = await Promise.all([
  bundle({ clone: "agent/src/process/main.ts" }, { ...cached, minify: true, keepNames: true, metafile: true }),
  bundle({ "agent-clone": "agent/src/process/agent-main.ts" }, { ...cached, minify: true, keepNames: true }),
  bundle(CACHED, { ...cached, plugins: [lazyWidth] }),
  bundle(PLAIN),
  bundle({ library: "cli/src/library.ts" }, LIBRARY),
  bundle(
    { toolkit: "extensions/src/modules/toolkit.ts" },
    { format: "esm", outExtension: { ".js": ".mjs" }, banner: {} },
  ),
  build({
    absWorkingDir: root,
    entryPoints: { page: "packages/dashboard/src/page/main.tsx", style: "packages/dashboard/src/styles/all.css" },
    outdir: "dist/dashboard",
    bundle: true,
    minify: true,
    format: "esm",
    logLevel: "warning",
  }),
]);

writeFileSync(`${root}dist/package.json`, '{"type": "commonjs"}\n');
copyFileSync(`${root}scripts/launch.cjs`, `${root}dist/launch.cjs`);
for (const name of [...Object.keys(CACHED), "clone", "agent-clone"]) {
  const file = `${root}dist/bundles/${name}.js`;
  const source = toAscii(readFileSync(file, "utf8"));
  writeFileSync(file, `(function (exports, require, module, __filename, __dirname) {${source}\n})`);
  const hash = createHash("sha256").update(source).digest("hex").slice(0, 12);
  writeFileSync(`${root}dist/${name}.js`, `#!/usr/bin/env node\nrequire("./launch.cjs")("${name}", "${hash}");\n`, {
    mode: 0o755,
  });
}

const { bytes } = metafile.outputs["dist/bundles/clone.js"];
if (bytes > MAX_CLONE_BYTES) {
  throw new Error(
    `The clone's bundle is ${bytes} bytes, over its cap of ${MAX_CLONE_BYTES}. Move the new weight to the worker.`,
  );
}
