import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { messageOf, oneLine, Redactor, RoslinError } from "@roslin/base";
import { installed, proxyVariables, secretsIn } from "@roslin/system";
import type Docker from "dockerode";
import type { KindContext } from "../kind.ts";
import { type Engine, nullOnStatus } from "./engine.ts";
import { follow, ImageError } from "./events.ts";
import { DOCKER_HUB, type Login, loginFor, registryOf } from "./logins.ts";
import { containerProxies } from "./proxies.ts";

/** The engine passes on a registry's refusal only as text. */
const REFUSED = /unauthorized|denied|authentication required|no basic auth|incorrect username|\b40[13]\b/i;

/** Makes sure that the engine has the image, or for null the default one, and returns its name. */
export async function ensureImage(engine: Engine, wanted: string | null, context: KindContext): Promise<string> {
  const { env, progress } = context;
  const image = wanted ?? defaultImage();
  const doing = `${wanted === null ? "Building" : "Pulling"} ${image}`;
  const redactor = new Redactor(secretsIn(env));
  const exists = () => nullOnStatus([404], engine.docker.getImage(image).inspect());
  const fetchWith = async (login: Login | null) => {
    for (const secret of [login?.password, login?.identitytoken]) redactor.add(secret ?? "");
    const events = await (wanted === null ? build(engine, image, login, context) : pull(engine, image, login));
    await follow(events, redactor, (text) => progress(`${doing}: ${text}`));
  };
  try {
    if (await exists()) return image;
    progress(`${doing}, which is needed only once…`);
    await withLogin(wanted === null ? DOCKER_HUB : registryOf(image), engine, context, fetchWith);
    if (!(await exists())) throw new Error("the engine stopped before it had the image");
    return image;
  } catch (error) {
    throw new RoslinError("setup", `${doing} failed: ${oneLine(redactor.text(messageOf(error)), 1200)}`);
  }
}

function defaultImage(): string {
  const hash = createHash("sha256").update(readFileSync(installed("docker", "sandbox", "Dockerfile")));
  return `roslin-sandbox:${hash.digest("hex").slice(0, 12)}`;
}

/** A public image is fetched even if the user's login has expired, or cannot be read. */
async function withLogin(
  registry: string,
  { config }: Engine,
  { env, mayLogIn }: KindContext,
  fetchWith: (login: Login | null) => Promise<void>,
): Promise<void> {
  const command = registry === DOCKER_HUB ? "docker login" : `docker login ${registry}`;
  let advice = `If the image is private, run: ${command}`;
  let login: Login | null = null;
  try {
    if (mayLogIn?.()) login = await loginFor(registry, config, env);
    else advice = 'This machine uses its registry logins only if it accepts "variables"';
  } catch (error) {
    advice = `Your login could not be read: ${messageOf(error)}`;
  }
  try {
    await fetchWith(login);
  } catch (error) {
    if (!REFUSED.test(error instanceof ImageError ? error.reason : messageOf(error))) throw error;
    const refusal = (fix: string) => new Error(`${messageOf(error).trim()}. ${fix}`);
    if (!login) throw refusal(advice);
    await fetchWith(null).catch(() => Promise.reject(refusal(`Check the image's name, or run: ${command}`)));
  }
}

function pull({ docker }: Engine, image: string, login: Login | null): Promise<NodeJS.ReadableStream> {
  // With no tag, the engine would pull them all.
  return docker.pull(/[:@][^/]*$/.test(image) ? image : `${image}:latest`, { authconfig: login ?? undefined });
}

function build(engine: Engine, image: string, login: Login | null, { env }: KindContext) {
  const { variables, needsHostNetwork } = containerProxies(proxyVariables(env), engine);
  // Docker keeps these arguments out of the image and its history, provided that the Dockerfile does not declare them.
  const buildargs = Object.fromEntries(Object.entries(variables).filter(([name]) => !/^all_/i.test(name)));
  const options = {
    t: image,
    forcerm: true,
    buildargs,
    ...((!engine.hasBridge || needsHostNetwork) && { networkmode: "host" }),
    ...(login && { registryconfig: registryConfig(login) }),
  };
  return engine.docker.buildImage({ context: installed("docker", "sandbox"), src: ["Dockerfile"] }, options);
}

/** Dockerode would encode it in the standard alphabet, and the engine reads only the URL-safe one. */
function registryConfig(login: Login): Docker.RegistryConfig {
  const standard = Buffer.from(JSON.stringify({ [login.serveraddress]: login })).toString("base64");
  return { base64: standard.replaceAll("+", "-").replaceAll("/", "_") } as never;
}
