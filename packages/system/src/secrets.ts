import { SHORTEST_SECRET } from "@roslin/base";
import type { Env } from "./home.ts";

// The one rule for what a secret is. Masking, exports, error messages and the trust in `.env` all use it.

const CREDENTIAL =
  /((^|_|api|access|private|secret)keys?|(^|_)(pass|pat)|_pwd|token|secrets?|passw(or)?d|passphrase|authorization|credentials?|cookie)\d*($|_)|(^|_)auth(_header|_bearer)?$/;
/** A name with such an ending describes a credential, and does not hold one. */
const METADATA =
  /_(url|uri|endpoint|host|domain|file|path|dir|sock|id|name|type|ttl|length|prefix|issuer|audience|algorithm|(key|token)_header)$/;
const OTHER_KEY = /(^|_)(public|sort|partition|primary|foreign|cache|git_config)_key(_\d+)?$/;
const BOOLEAN = /^([01]|true|false|yes|no|on|off|)$/i;
/** A path must contain a dot, which tells it apart from base64. */
const PATH = /^(~|\.{0,2})\/[\w/-]*\.[\w./-]*$/;
const COMMON_VALUES = /^(password|postgres|changeme|localhost|development)$/i;

/** Whether a variable, header, URL parameter or flag of this name holds a secret. */
export function isSecretName(name: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|\W/g, "_").toLowerCase();
  return CREDENTIAL.test(words) && !METADATA.test(words) && !OTHER_KEY.test(words);
}

/**
 * The secrets in one setting, each with a name for it: its whole value, or a credential within it.
 * A word that anyone would guess is not a secret: masking POSTGRES_PASSWORD=postgres would hide half of a project.
 */
export function secretsOf(name: string, value: string): { name: string; value: string }[] {
  if (/^(https?|all)_proxy$/i.test(name)) return proxySecrets(value);
  if (name === NOTIFY_VARIABLE) return webhookSecrets(value);
  const isGuessable = BOOLEAN.test(value) || COMMON_VALUES.test(value) || name.toLowerCase().split("_")[0] === value;
  const bearer = /^(?:Bearer|Basic) +([\w+/=.~-]{8,})$/.exec(value)?.[1];
  if (bearer && !isSecretName(name)) return [{ name, value: bearer }];
  if (isSecretName(name)) return isGuessable || PATH.test(value) ? [] : [{ name, value }];
  // The parts of a URL are not decoded, since they must be found as they were typed.
  const [, user, query = ""] = /^[a-z][\w+.:-]*:\/\/(?:([^/]*)@)?[^?\s]*(\?\S*)?$/i.exec(value) ?? [];
  // The NAME=VALUE fields of a database's connection string.
  const fields = value.includes(";") ? [...value.matchAll(/(?:^|;) *(\w+)=([^;]*)/g)] : [];
  const parameters = [...query.matchAll(/[?&]([^=&#]+)=([^&#]*)/g), ...fields];
  // A token may take the place of the user name.
  const [, password, token] = /:(.*)|^([^:]{20,})$/.exec(user ?? "") ?? [];
  return [
    ...secretsOf("URL_PASSWORD", password ?? token ?? ""),
    ...parameters.flatMap(([, key = "", text = ""]) => secretsOf(`URL_${key.toUpperCase()}`, text)),
  ];
}

export const NOTIFY_VARIABLE = "ROSLIN_NOTIFY";

/** Whoever has a webhook's URL can post to it, and its host is no secret. */
function webhookSecrets(value: string): { name: string; value: string }[] {
  return [...value.matchAll(/https?:\/\/[^\s/]*(\S*?)(?=,?(?:\s|$)|,https?:)/gi)].flatMap(([url, path = ""]) =>
    (path.length > 2 * SHORTEST_SECRET ? [url, path] : [url]).map((secret) => ({ name: "WEBHOOK", value: secret })),
  );
}

/** The parts of a proxy variable. People leave out the scheme, and type a password's `@`, `/` or `#` as it is. */
export function splitProxy(value: string): { scheme?: string; login?: string; address: string } {
  const [, scheme, login, address = ""] = /^(?:([a-z][\w+.-]*):\/\/)?(?:(.*)@)?(.*)$/is.exec(value) ?? [];
  return { scheme, login, address };
}

/** A password that is too short or too common to be masked alone is masked with the rest of its URL. */
function proxySecrets(value: string): { name: string; value: string }[] {
  const { login, address } = splitProxy(value);
  const password = login?.slice(login.indexOf(":") + 1);
  if (!password) return [];
  const isDistinct = password.length >= SHORTEST_SECRET && !COMMON_VALUES.test(password);
  return [{ name: "PROXY_PASSWORD", value: isDistinct ? password : `${login}@${address}` }];
}

/** The secrets in an environment, with their names. A variable in `declared` is secret whatever it is called. */
export function secretVariables(env: Env, declared: string[] = []): { name: string; value: string }[] {
  return Object.entries(env).flatMap(([name, typed]) => {
    const value = typed?.trim() ?? "";
    return value && declared.includes(name) ? [{ name, value }] : secretsOf(name, value);
  });
}

export function secretsIn(env: Env, declared: string[] = []): string[] {
  return secretVariables(env, declared).map(({ value }) => value);
}

/** The text with every credential taken out of the URLs in it. */
export function withoutCredentials(text: string): string {
  return text
    .replace(/\b(https?:\/\/)[^/\s"']*@|\b([a-z+]+:\/\/[^/:\s]*):[^/\s"']*@/gi, (_, web, other) => web ?? `${other}@`)
    .replace(/([?&])([\w-]+)=[^&\s"']*/g, (whole, mark, name) => (isSecretName(name) ? mark : whole));
}
