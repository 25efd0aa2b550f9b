// Bundles each of Roslin's processes into dist/.
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Every clone pays for each byte in start-up time and memory. */
const MAX_CLONE_BYTES = 450_000;

const common = {
  absWorkingDir: root,
  outdir: "dist",
  bundle: true,
  platform: "node",
  target: "node20",
  logLevel: "warning",
  // With its optional native part, msgpackr would load a library into every process for no gain at these sizes.
  alias: { msgpackr: "./packages/protocol/node_modules/msgpackr/index.js" },
};

rmSync(`${root}dist`, { recursive: true, force: true });

await build({
  ...common,
  entryPoints: {
    cli: "packages/cli/src/main.ts",
    keeper: "packages/sdk/src/keeper/main.ts",
    holder: "packages/sdk/src/holder/main.ts",
    supervisor: "packages/supervisor/src/main.ts",
    worker: "packages/agent-worker/src/main.ts",
    engine: "packages/models/src/local/main.ts",
    runner: "packages/sandbox-runner/src/main.ts",
    reaper: "packages/sandbox-runner/src/reaper.ts",
  },
  format: "esm",
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
  loader: { ".sh": "text" },
  // Both find native code by their own paths.
  external: ["dockerode", "@lydell/node-pty"],
  banner: {
    js: '#!/usr/bin/env node\nimport { createRequire as requireFrom } from "node:module";\nconst require = requireFrom(import.meta.url);',
  },
});

// One CommonJS file starts faster than modules do.
const { metafile } = await build({
  ...common,
  entryPoints: { clone: "packages/agent-worker/src/clone/main.ts" },
  format: "cjs",
  outExtension: { ".js": ".cjs" },
  minify: true,
  keepNames: true,
  metafile: true,
  logOverride: { "empty-import-meta": "silent" },
});

const { bytes } = metafile.outputs["dist/clone.cjs"];
if (bytes > MAX_CLONE_BYTES) {
  throw new Error(
    `The clone's bundle is ${bytes} bytes, over its cap of ${MAX_CLONE_BYTES}. Move the new weight to the worker.`,
  );
}
