import { statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { RoslinError } from "@roslin/base";
import { type Env, obtainPackages, type Progress } from "@roslin/system";
import { obtainFromHub } from "../hub.ts";

const VERSION = "3.21.1";

/** The prebuilt llama.cpp for each machine. It is named, or npm would also fetch a gigabyte of GPU builds. */
const BUILDS: Record<string, string> = {
  "linux x64": "linux-x64",
  "linux arm64": "linux-arm64",
  "darwin arm64": "mac-arm64-metal",
  "darwin x64": "mac-x64",
};

/** The entry file of node-llama-cpp. */
export async function obtainRuntime(env: Env, progress: Progress): Promise<string> {
  const machine = `${process.platform} ${process.arch}`;
  if (!BUILDS[machine])
    throw new RoslinError("setup", `There is no llama.cpp build for ${machine}. Use Ollama instead.`);
  const packages = [`node-llama-cpp@${VERSION}`, `@node-llama-cpp/${BUILDS[machine]}@${VERSION}`];
  const extra = { title: "llama.cpp", size: "80 MB", folder: `llama-${VERSION}`, packages };
  return join(await obtainPackages(extra, env, progress), "node-llama-cpp", "dist", "index.js");
}

/** The path of a GGUF file. One that is named as OWNER/REPOSITORY/FILE is fetched from the hub into the cache. */
export async function obtainWeights(id: string, env: Env, progress: Progress): Promise<string> {
  if (isAbsolute(id)) {
    if (statSync(id, { throwIfNoEntry: false })?.isFile()) return id;
    throw new RoslinError("setup", `There is no model file ${id}.`);
  }
  const [, repository, file] = /^(\w[\w.-]*\/\w[\w.-]*)\/((?:\w[\w.-]*\/)*\w[\w.+-]*\.gguf)$/i.exec(id) ?? [];
  if (!repository || !file) {
    const forms = "local/OWNER/REPOSITORY/FILE.gguf for the Hugging Face hub, or ./FILE.gguf";
    throw new RoslinError("setup", `"local/${id}" names no model. Write ${forms}.`);
  }
  return obtainFromHub(repository, file, "download the file yourself and pass --model ./FILE.gguf", env, progress);
}
