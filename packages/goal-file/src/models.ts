import { existsSync } from "node:fs";
import { nearest, RoslinError } from "@roslin/base";
import { type ModelProfile, parseModelName } from "@roslin/protocol";
import type { Env } from "@roslin/system";
import { type Overrides, readOverride } from "./overrides.ts";
import { type Local, localPath } from "./paths.ts";
import type { Path } from "./problems.ts";
import { url } from "./scalars.ts";
import type { TypedProfile } from "./schema.ts";

export type Profiles = Record<string, ModelProfile>;

/** Runs `action`. If it throws a `RoslinError`, reports that at `path` and returns undefined. */
export type TryAt = <T>(path: Path, action: () => T) => T | undefined;

/** The profiles under `models`. A fallback's own fallbacks are not followed, so two profiles may name each other. */
export function readProfiles(typed: Record<string, TypedProfile>, local: Local, tryAt: TryAt): Profiles {
  const plain: Profiles = Object.fromEntries(
    Object.entries(typed).map(([name, { fallback: _, ...profile }]) => [
      name,
      tryAt(["models", name, "id"], () => withLocalPath(profile, local)) ?? profile,
    ]),
  );
  return Object.fromEntries(
    Object.entries(plain).map(([name, profile]) => {
      const names = typed[name]?.fallback;
      const fallback =
        names && tryAt(["models", name, "fallback"], () => names.map((each) => findModel(each, plain, local)));
      return [name, fallback ? { ...profile, fallback } : profile];
    }),
  );
}

export function findModel(name: string, profiles: Profiles, local: Local): ModelProfile {
  const profile = Object.hasOwn(profiles, name) ? profiles[name] : undefined;
  const close = profile || name.includes("/") || name === "local" ? undefined : nearest(name, Object.keys(profiles));
  if (close)
    throw new RoslinError("bad_input", `No profile under "models" is named "${name}". Did you mean "${close}"?`);
  return profile ?? withLocalPath(parseModelName(name.trim()), local);
}

/** The model that the flags choose, or else `written`, or else the one that ROSLIN_MODEL names. */
export function chooseModel(
  overrides: Pick<Overrides, "model" | "baseUrl">,
  written: ModelProfile | undefined,
  profiles: Profiles,
  local: Local,
): ModelProfile | null {
  const baseUrl = readOverride("--base-url", url, overrides.baseUrl);
  const fromOutside = (where: string, name: string | undefined, from = local) => {
    if (!name) return undefined;
    try {
      const found = findModel(name, profiles, from && { ...from, folder: from.cwd });
      return baseUrl &&
        (found.provider === "local" || (!Object.hasOwn(profiles, name) && isServersOwnName(found, baseUrl, local?.env)))
        ? { provider: "openai" as const, id: name }
        : found;
    } catch (error) {
      // The user's own server can have any name for its models.
      if (baseUrl) return { provider: "openai" as const, id: name };
      throw new RoslinError("bad_input", `${where}: ${(error as Error).message}`);
    }
  };
  // The environment is the user's own, whoever wrote the goal.
  const unguarded = local && { ...local, guard: undefined };
  const chosen =
    fromOutside("--model", overrides.model) ??
    written ??
    fromOutside("ROSLIN_MODEL", local?.env.ROSLIN_MODEL, unguarded);
  if (!baseUrl) return chosen ?? null;
  const isServed = chosen && chosen.provider !== "none" && chosen.provider !== "local";
  return { ...(isServed ? chosen : { provider: "openai" }), baseUrl };
}

/**
 * A server may have its own model named `google/gemma-3-27b-it`, and a gateway one named `azure/gpt-5`. So it is sent
 * Google's or Azure's key only if there is no other key for it.
 */
function isServersOwnName({ provider, id }: ModelProfile, baseUrl: string, env: Env = {}): boolean {
  if ((provider !== "google" && provider !== "azure") || id === undefined) return false;
  if (/\.(googleapis|azure)\.com$/.test(new URL(baseUrl).hostname)) return false;
  const key = provider === "google" ? id.startsWith("gemini") && env.GEMINI_API_KEY : env.AZURE_OPENAI_API_KEY;
  return !key || Boolean(env.OPENAI_API_KEY);
}

/** A local model's id is a file's path unless it has the shape of a name on the hub, and no such file exists. */
function withLocalPath(profile: ModelProfile, local: Local): ModelProfile {
  const { provider, id } = profile;
  if (provider !== "local" || id === undefined) return profile;
  const isHubName = /^\w[^/]*\/[^/]+\/./.test(id) || !/^[./~]|\.gguf$/i.test(id);
  if (isHubName && !(local && existsSync(localPath(id, local)))) return profile;
  return { ...profile, id: localPath(id, local) };
}
