// Runs the program of packages/bench that the first argument names. Node 20 cannot run TypeScript, so it is bundled.
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const [name] = process.argv.splice(2, 1);
const program = new URL(`../.cache/bench/${name}.js`, import.meta.url);

const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL(`../packages/bench/src/${name}.ts`, import.meta.url))],
  outfile: fileURLToPath(program),
  write: false,
  bundle: true,
  platform: "node",
  format: "esm",
  external: ["@lydell/node-pty", "playwright-core"],
  banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
});
// Another run may be reading the program, so it is replaced in one step.
const draft = new URL(`${program}.${process.pid}`);
mkdirSync(new URL(".", program), { recursive: true });
writeFileSync(draft, outputFiles[0].contents);
renameSync(draft, program);
await import(program);
