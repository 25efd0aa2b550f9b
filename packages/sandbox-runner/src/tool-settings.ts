import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Env, isRegistrySetting, pick, withoutCredentials } from "@roslin/system";
import { formatConfig, forSandbox, Git, readConfig } from "@roslin/workspace";

// The user's settings for git, package registries and certificates, without their credentials. Only known keys are
// passed on, since no rule could recognise every token.

/** Each file by its path in the sandbox's home, with the places that the user may have it in, and its keys. */
const FILES = [
  {
    path: ".npmrc",
    from: ({ NPM_CONFIG_USERCONFIG, npm_config_userconfig }: Env) => [
      NPM_CONFIG_USERCONFIG ?? npm_config_userconfig ?? "~/.npmrc",
    ],
    keys: /^(@[\w.-]+:)?registry$|^(cafile|ca(\[\])?|strict-ssl|legacy-peer-deps|save-exact|ignore-scripts|replace-registry-host)$/,
  },
  { path: ".yarnrc", from: () => ["~/.yarnrc"], keys: /^(@[\w.-]+:)?registry$|^(cafile|strict-ssl)$/ },
  {
    path: ".yarnrc.yml",
    from: () => ["~/.yarnrc.yml"],
    keys: /^(npmRegistryServer|httpsCaFilePath|enableStrictSsl)$/,
    isNested: true,
  },
  {
    path: ".config/pip/pip.conf",
    from: ({ PIP_CONFIG_FILE }: Env) => [
      PIP_CONFIG_FILE,
      "$CONFIG/pip/pip.conf",
      "~/Library/Application Support/pip/pip.conf",
      "~/.pip/pip.conf",
      "/etc/pip.conf",
    ],
    keys: /^((extra[-_])?index[-_]url|trusted[-_]host|cert|timeout|retries|no[-_]index)$/,
  },
  {
    path: ".config/uv/uv.toml",
    from: () => ["$CONFIG/uv/uv.toml", "/etc/uv/uv.toml"],
    keys: /^(name|url|default|explicit|(extra-)?index-url|index-strategy|native-tls)$/,
  },
  {
    path: ".config/go/env",
    from: () => ["$CONFIG/go/env"],
    keys: /^GO(PROXY|PRIVATE|NOPROXY|SUMDB|NOSUMDB|INSECURE)$/,
  },
  {
    path: ".cargo/config.toml",
    from: () => ["~/.cargo/config.toml", "~/.cargo/config"],
    keys: /^(registry|index|replace-with|default|protocol|cainfo)$/,
  },
];
const CERTIFICATE_KEYS =
  /^(cafile|cert|cainfo|httpsCaFilePath|http\.(.+\.)?sslcainfo|\w*(SSL_CERT_FILE|CA_CERTS|CA_BUNDLE|CAINFO|CAFILE|PIP_CERT))$/i;
const MAX_FILE_BYTES = 4 * 1024 * 1024;

/** Where a swarm's clones keep the packages that they download, by the variable that tells each tool. */
const CACHES = {
  npm_config_cache: "npm",
  YARN_CACHE_FOLDER: "yarn",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
  GOMODCACHE: "go",
  POETRY_CACHE_DIR: "poetry",
  COMPOSER_CACHE_DIR: "composer",
};

export function cacheVariables(folder: string): Record<string, string> {
  return Object.fromEntries(Object.entries(CACHES).map(([name, tool]) => [name, join(folder, tool)]));
}

/**
 * Writes the settings in `folder`, which a sandbox sees as `inside`: under `home`, the files for its home folder. Returns
 * the variables for it.
 */
export async function writeToolSettings(folder: string, inside: string, env: Env): Promise<Record<string, string>> {
  const write = (path: string, content: string) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  };
  /** A file of certificates is copied, without any private key that it may hold too. */
  const convert = (key: string, value: string) => {
    const path = CERTIFICATE_KEYS.test(key) ? value.replace(/^["']|["']$/g, "") : "";
    const certificates = readIfFile(locate(path, env))?.match(
      /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g,
    );
    if (!certificates) return withoutCredentials(value);
    const name = `${createHash("sha256").update(path).digest("hex").slice(0, 8)}.pem`;
    write(name, `${certificates.join("\n")}\n`);
    return value.replace(path, () => join(inside, name));
  };

  mkdirSync(join(folder, "home"), { recursive: true });
  for (const { path, text, keys, isNested } of readSettingsFiles(env))
    write(join("home", path), filterSettings(text, keys, convert, isNested));
  const git = await readGitSettings(env);
  const settings = forSandbox(git)
    .filter(([key]) => !key.startsWith("filter."))
    .map(([key, value]): [string, string] => [key, convert(key, value)]);
  // The folders above a workspace may belong to root in a container.
  write("home/.gitconfig", formatConfig([...settings, ["safe.directory", "*"]]));
  const ignored = readIfFile(
    locate(git.findLast(([key]) => key === "core.excludesfile")?.[1] ?? "$CONFIG/git/ignore", env),
  );
  if (ignored) write("home/.config/git/ignore", `${ignored}\n`);
  const variables = Object.entries(pick(env, (name) => isRegistrySetting(name) || CERTIFICATE_KEYS.test(name)));
  return Object.fromEntries(variables.map(([name, value]) => [name, convert(name, value)]));
}

/** The files that the user has, each with the path that it was read from as `source`. */
export function readSettingsFiles(env: Env) {
  return FILES.flatMap((file) => {
    for (const source of file.from(env).map((path) => locate(path ?? "", env))) {
      const text = readIfFile(source);
      if (text !== null) return { ...file, source, text };
    }
    return [];
  });
}

function locate(path: string, env: Env): string {
  return path.replace(/^\$CONFIG/, () => env.XDG_CONFIG_HOME || "~/.config").replace(/^~/, () => env.HOME ?? "");
}

/** Keeps the section headers of an INI or TOML file, and the settings whose keys match, with their further lines. */
export function filterSettings(
  text: string,
  keys: RegExp,
  convert: (key: string, value: string) => string,
  isNested = false,
): string {
  let isKept = false;
  const lines = text.split(/\r?\n/).flatMap((line) => {
    if (/^\s*\[+[\w."' :/-]+\]+\s*$/.test(line)) return withoutCredentials(line);
    if (/^\s*([#;]|$)/.test(line)) return [];
    const [, start = "", key, value = ""] = /^(\s*"?([^\s="]+?)"?(?:\s*=\s*|:\s+|\s+))(.*?)\s*$/.exec(line) ?? [];
    const isFurther = /^\s+["']?(\w+:\/\/\S+|[\w.-]+(:\d+)?)["']?,?\s*$|^\s*\]\s*$/.test(line);
    if (isFurther) return isKept ? withoutCredentials(line) : [];
    isKept = key !== undefined && keys.test(key) && !(isNested && /^\s/.test(line)) && !value.includes("${");
    return isKept && key ? start + convert(key, value) : [];
  });
  return `${lines.join("\n")}\n`;
}

/** A machine with no git has no settings for it. */
async function readGitSettings(env: Env) {
  try {
    return await readConfig(Git.users("/", env));
  } catch {
    return [];
  }
}

export function readIfFile(path: string): string | null {
  try {
    const stat = statSync(path);
    return stat.isFile() && stat.size <= MAX_FILE_BYTES ? new TextDecoder().decode(readFileSync(path)) : null;
  } catch {
    return null;
  }
}
