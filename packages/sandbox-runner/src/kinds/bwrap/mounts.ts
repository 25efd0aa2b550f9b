import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { type Env, isWithin } from "@roslin/system";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix", "/sys/devices/system/cpu"];
/** What `man`, `dpkg -l` and name look-ups read outside `SYSTEM`. */
const SYSTEM_DATA = ["/var/lib/dpkg", "/var/cache/man", "/etc/resolv.conf", "/etc/hosts"];
/** A sandbox whose user is root could read these, so they are hidden from it. */
export const SYSTEM_SECRETS = [
  "/etc/shadow",
  "/etc/shadow-",
  "/etc/gshadow",
  "/etc/gshadow-",
  "/etc/ssh",
  "/etc/ssl/private",
];

/** What a toolchain keeps beside its `bin` or `shims`. The rest may hold credentials, as in ~/.cargo. */
const TOOLCHAIN_PARTS = [
  ...["bin", "lib", "lib64", "libexec", "include", "share", "ssl", "tools", "pyvenv.cfg"],
  ...["version", "versions", "installs", "plugins", "pyenv.d", "rbenv.d"],
];

/** The parts of the machine that a bwrap sandbox sees, read-only and at their own paths. */
export interface HostMounts {
  paths: string[];
  links: { path: string; target: string }[];
  env: Record<string, string>;
}

export function hostMounts(env: Env): HostMounts {
  const home = env.HOME || homedir();
  const present = SYSTEM.filter((path) => existsSync(path));
  const links = present.filter((path) => lstatSync(path).isSymbolicLink());
  const rustup = env.RUSTUP_HOME || join(home, ".rustup");
  const onPath = [...(env.PATH ?? "").split(delimiter).filter(isAbsolute), dirname(process.execPath)];
  const tools = onPath.filter((folder) => existsSync(folder) && !isInAny(folder, present));

  const wanted = [
    ...SYSTEM_DATA.filter(existsSync).map((path) => realpathSync(path)),
    ...[...tools, ...tools.flatMap(linkedFolders)].flatMap((folder) => toolchainOf(folder, home)),
    rustup,
    // A virtual environment links to its Python, which need not be on the PATH.
    join(env.XDG_DATA_HOME || join(home, ".local", "share"), "uv", "python"),
    join(home, ".pyenv", "versions"),
  ];
  const paths = present.filter((path) => !links.includes(path));
  for (const path of [...new Set(wanted)].sort()) {
    if (existsSync(path) && !isInAny(path, [...paths, ...links]) && !isWithin(home, path)) paths.push(path);
  }
  return {
    paths,
    links: links.map((path) => ({ path, target: readlinkSync(path) })),
    env: { PATH: [...new Set(onPath)].join(delimiter), ...(existsSync(rustup) && { RUSTUP_HOME: rustup }) },
  };
}

function toolchainOf(folder: string, home: string): string[] {
  const prefix = dirname(folder);
  if (prefix === home || prefix === "/" || !/\/(bin|shims)$/.test(folder)) return [folder];
  // Every program keeps its data, and often its credentials, in ~/.local/share.
  if (prefix === join(home, ".local")) return [folder, join(prefix, "lib")];
  const goParts = existsSync(join(prefix, "VERSION")) ? ["pkg", "src"] : [];
  return [folder, ...[...TOOLCHAIN_PARTS, ...goParts].map((part) => join(prefix, part))];
}

/** The `bin` folders that links in `folder` lead to, as those of pipx and uv do. */
function linkedFolders(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isSymbolicLink() && existsSync(join(folder, entry.name)))
      .map((entry) => dirname(realpathSync.native(join(folder, entry.name))))
      .filter((target) => target.endsWith("/bin"));
  } catch {
    return [];
  }
}

function isInAny(path: string, folders: string[]): boolean {
  return folders.some((folder) => isWithin(path, folder));
}
