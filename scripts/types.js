// Writes the library's declarations into dist/types: those that its entry reaches, with the packages' names made into paths.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const emitted = join(root, ".cache", "types");
const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

rmSync(emitted, { recursive: true, force: true });
const flags = [
  "--noEmit",
  "false",
  "--declaration",
  "--emitDeclarationOnly",
  "--noCheck",
  "--rootDir",
  "packages",
  "--outDir",
  emitted,
];
execFileSync(join(root, "node_modules", ".bin", "tsc"), flags, { cwd: root, stdio: "inherit" });

/** The source file that an import means, from the packages' folder. Null for a package that users get too. */
function resolveImport(from, specifier) {
  if (specifier.startsWith(".")) return join(dirname(from), specifier);
  if (specifier in dependencies) return null;
  const [scope, name, ...rest] = specifier.split("/");
  if (scope !== "@roslin")
    throw new Error(`${from} makes "${specifier}" part of the library's types, and users lack it.`);
  const { exports } = JSON.parse(readFileSync(join(root, "packages", name, "package.json"), "utf8"));
  return join(name, exports[[".", ...rest].join("/")] ?? exports);
}

const reached = new Set(["cli/src/library.ts"]);
for (const file of reached) {
  const text = readFileSync(join(emitted, file.replace(/ts$/, "d.ts")), "utf8").replace(
    /(?<=\bfrom |\bimport\()"([^"\s]+)"/g,
    (quoted, specifier) => {
      const target = resolveImport(file, specifier);
      if (target) reached.add(target);
      return target ? `"./${relative(dirname(file), target).replace(/ts$/, "mjs")}"` : quoted;
    },
  );
  const path = join(root, "dist", "types", file.replace(/ts$/, "d.mts"));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
