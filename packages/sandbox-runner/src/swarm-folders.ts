import { join } from "node:path";
import { Memo } from "@roslin/base";
import type { Env, Home } from "@roslin/system";
import type { LaunchOptions } from "./kinds/kind.ts";
import { registriesOf } from "./network/registries.ts";
import { cacheVariables, writeToolSettings } from "./tool-settings.ts";

/** Where a sandbox finds what all the sandboxes of its swarm share. */
const INSIDE_SWARM = { cache: "/run/roslin-cache", settings: "/run/roslin-settings" };

/** The package caches and the tool settings of each swarm on this runner. */
export class SwarmFolders {
  private readonly settings = new Memo<{ variables: Record<string, string>; registries: string[] }>();

  constructor(
    private readonly home: Home,
    private readonly env: Env,
  ) {}

  /** Without mounts, a sandbox sees the folders where they are. */
  async prepare(
    key: string,
    hasMounts: boolean,
    workspace: string | null,
  ): Promise<Pick<LaunchOptions, "mounts" | "env" | "homeFiles" | "registries">> {
    const cache = this.home.folder("sandboxes", key, ".cache");
    const settings = this.readOnly(key, hasMounts, "").outside;
    const inside = hasMounts ? INSIDE_SWARM : { cache, settings };
    const { variables, registries } = await this.settings.get(settings, async () => ({
      variables: await writeToolSettings(settings, inside.settings, this.env),
      registries: registriesOf(this.env, workspace),
    }));
    return {
      registries,
      mounts: [
        { source: cache, target: inside.cache, isReadOnly: false },
        { source: settings, target: inside.settings, isReadOnly: true },
      ],
      env: { ...variables, ...cacheVariables(inside.cache) },
      homeFiles: join(inside.settings, "home"),
    };
  }

  /** Makes a folder that every sandbox of the swarm can read, even one that is running already. */
  readOnly(key: string, hasMounts: boolean, name: string): { outside: string; inside: string } {
    const outside = this.home.folder("sandboxes", key, hasMounts ? ".settings" : ".host-settings", name);
    return { outside, inside: hasMounts ? join(INSIDE_SWARM.settings, name) : outside };
  }
}
