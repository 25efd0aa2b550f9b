// Runs a bundle from V8's cached code, which Node 20 does not keep by itself. A bundle is one function that takes
// CommonJS's variables, in ASCII. This file is copied into dist/.
const { readFileSync, renameSync, writeFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { Script } = require("node:vm");

/** V8 compiles a function when it is first called, so each of the first few good runs adds what it has used. */
const REFRESHES = 8;

/** `hash` is the bundle's. V8 tells one source from another only by its length. */
module.exports = function launch(name, hash) {
  const filename = join(__dirname, "bundles", `${name}.js`);
  const cacheFile = `${filename}.${hash}.${process.versions.v8}.cache`;
  // The first byte counts the runs that have added to it.
  const stored = attempt(() => readFileSync(cacheFile));
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData: stored?.subarray(1) });
  const runs = stored && !script.cachedDataRejected ? stored[0] : 0;
  // An installation that cannot be written to runs without a cache.
  const save = () => {
    writeFileSync(`${cacheFile}.${process.pid}`, Buffer.concat([Buffer.of(runs + 1), script.createCachedData()]));
    renameSync(`${cacheFile}.${process.pid}`, cacheFile);
  };
  if (runs < REFRESHES) process.once("exit", (code) => code === 0 && attempt(save));
  const bundle = { exports: {} };
  script.runInThisContext()(bundle.exports, require, bundle, filename, dirname(filename));
};

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}
