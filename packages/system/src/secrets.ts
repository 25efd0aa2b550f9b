import type { Env } from "./home.ts";

// The one rule for what a secret is. Masking, exports, error messages and the trust in `.env` all ask it.

const CREDENTIAL =
  /((^|_|api|access|private|secret)keys?|(^|_)(pass|pat)|_pwd|token|secrets?|passw(or)?d|passphrase|authorization|credentials?|cookie)\d*($|_)|(^|_)auth(_header|_bearer)?$/;
/** Such a name says something about a credential, and holds none. */
const ABOUT =
  /_(url|uri|endpoint|host|domain|file|path|dir|sock|id|name|type|ttl|length|prefix|issuer|audience|algorithm|(key|token)_header)$/;
const OTHER_KEY = /(^|_)(public|sort|partition|primary|foreign|cache|git_config)_key(_\d+)?$/;
const SWITCH = /^([01]|true|false|yes|no|on|off|)$/i;
/** With a dot in it, which no base64 has. */
const PATH = /^(~|\.{0,2})\/[\w/-]*\.[\w./-]*$/;
const DEFAULTS = /^(password|postgres|changeme|localhost|development)$/i;

/** For a variable, a header, a parameter of a URL or a flag. */
export function isSecretName(name: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|\W/g, "_").toLowerCase();
  return CREDENTIAL.test(words) && !ABOUT.test(words) && !OTHER_KEY.test(words);
}

/**
 * The secrets in one setting, each with a name for it: its whole value, or a credential within it.
 * A word that anyone would guess is none. With POSTGRES_PASSWORD=postgres, masking it would hide half of a project.
 */
export function secretsOf(name: string, value: string): { name: string; value: string }[] {
  const isGuessable = SWITCH.test(value) || DEFAULTS.test(value) || name.toLowerCase().split("_")[0] === value;
  const bearer = /^(?:Bearer|Basic) +([\w+/=.~-]{8,})$/.exec(value)?.[1];
  if (bearer && !isSecretName(name)) return [{ name, value: bearer }];
  if (isSecretName(name)) return isGuessable || PATH.test(value) ? [] : [{ name, value }];
  // As they were typed, since that is how they have to be found.
  const [, user, query = ""] = /^[a-z][\w+.:-]*:\/\/(?:([^/]*)@)?[^?\s]*(\?\S*)?$/i.exec(value) ?? [];
  // As a database's connection string has them.
  const fields = value.includes(";") ? [...value.matchAll(/(?:^|;) *(\w+)=([^;]*)/g)] : [];
  const parameters = [...query.matchAll(/[?&]([^=&#]+)=([^&#]*)/g), ...fields];
  // A token may stand where the user's name would.
  const [, password, token] = /:(.*)|^([^:]{20,})$/.exec(user ?? "") ?? [];
  return [
    ...secretsOf("URL_PASSWORD", password ?? token ?? ""),
    ...parameters.flatMap(([, key = "", text = ""]) => secretsOf(`URL_${key.toUpperCase()}`, text)),
  ];
}

/** The secrets among some variables, by the variables' names. Those in `declared` are secret whatever they are called. */
export function secretVariables(env: Env, declared: string[] = []): { name: string; value: string }[] {
  return Object.entries(env).flatMap(([name, typed]) => {
    const value = typed?.trim() ?? "";
    return value && declared.includes(name) ? [{ name, value }] : secretsOf(name, value);
  });
}

export function secretsIn(env: Env, declared: string[] = []): string[] {
  return secretVariables(env, declared).map(({ value }) => value);
}
