import { BlockList, isIP } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { RoslinError } from "@roslin/base";
import { isNetworkSetting, pick } from "../environment.ts";
import type { Env } from "../home.ts";
import { splitProxy } from "../secrets.ts";

/** A proxy cannot be used as it is set up, so trying again would not help. The message says what to do. */
export class ProxySetupError extends RoslinError {
  constructor(message: string) {
    super("setup", message);
  }
}

const LOOPBACK = ["localhost", "127.0.0.0/8", "::1", "0.0.0.0", "::"];
/** The same, as far as other programs understand it. */
const PORTABLE_LOOPBACK = ["localhost", "127.0.0.1", "::1"];

export interface ProxyServer {
  /** It has no user name or password, so it may be shown. */
  url: URL;
  /** The variable that names it. */
  variable: string;
  /** What a request to it has to carry. */
  headers: Record<string, string>;
}

/** The proxy for a request, or null if the request goes directly. Throws `setup` if the variable cannot be used. */
export function proxyFor(url: URL, env: Env): ProxyServer | null {
  const { variable, value } = setting(url.protocol === "https:" ? "https_proxy" : "http_proxy", env);
  return value && !bypassesProxy(hostOf(url), portOf(url), env) ? parseProxy(variable, value) : null;
}

export function hasProxy(env: Env): boolean {
  return ["https_proxy", "http_proxy"].some((name) => setting(name, env).value !== "");
}

/** Whether a name or an address is loopback, or is covered by NO_PROXY. No name is looked up. */
export function bypassesProxy(host: string, port: number, env: Env): boolean {
  return [...LOOPBACK, ...exceptions(env)].some((entry) => covers(entry, host, port));
}

export function isLoopback(host: string): boolean {
  return bypassesProxy(host, 0, {});
}

/**
 * The proxy settings for another program. They are given in both cases, because apt and curl ignore HTTP_PROXY and
 * some programs read nothing else, and loopback is added to the exceptions. A setting that the program gets from `own`,
 * in either case, is left out, since the other case could win over it.
 */
export function proxyVariables(env: Env, own: Env = {}): Record<string, string> {
  const settings = ["http_proxy", "https_proxy", "all_proxy"].flatMap((name): [string, string][] => {
    const { value } = setting(name, env);
    return value ? [[name, splitProxy(value).scheme ? value : `http://${value}`]] : [];
  });
  const direct = exceptions(env);
  // To curl, `*` is a wildcard only if it stands alone.
  if (direct.includes("*")) settings.push(["no_proxy", "*"]);
  else if (settings.length + direct.length > 0)
    settings.push(["no_proxy", [...new Set([...direct, ...PORTABLE_LOOPBACK])].join(",")]);
  return Object.fromEntries(
    settings.flatMap(([name, value]) => {
      const names = [name, name.toUpperCase()];
      return names.some((each) => each in own) ? [] : names.map((each) => [each, value]);
    }),
  );
}

/** The same and the certificates, for a program that sees this machine's files. */
export function networkVariables(env: Env, own: Env): Record<string, string> {
  return { ...certificateVariables(env), ...proxyVariables(env, own) };
}

export function certificateVariables(env: Env): Record<string, string> {
  return pick(env, (name) => isNetworkSetting(name) && !/_proxy$/i.test(name));
}

/** A URL's host as a socket takes it: with no brackets and no final dot. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$|\.$/g, "");
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === "https:" ? 443 : 80));
}

/** A host as a URL spells it, with its port unless that is null. */
export function authorityOf(host: string, port: number | null): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}${port === null ? "" : `:${port}`}`;
}

/** The name in lower case wins, as it does for curl. */
function setting(name: string, env: Env): { variable: string; value: string } {
  const variable = env[name]?.trim() ? name : name.toUpperCase();
  return { variable, value: env[variable]?.trim() ?? "" };
}

function exceptions(env: Env): string[] {
  return setting("no_proxy", env).value.match(/[^\s,]+/g) ?? [];
}

/** No error quotes the value, which may hold a password anywhere if it is malformed. */
function parseProxy(variable: string, value: string): ProxyServer {
  const { scheme = "http", login, address } = splitProxy(value);
  if (!/^https?$/i.test(scheme)) {
    const fix = "Give it an http:// or https:// proxy, or list the host in NO_PROXY";
    throw new ProxySetupError(`${variable} names a ${scheme} proxy, which Roslin cannot use. ${fix}`);
  }
  if (!URL.canParse(`${scheme}://${address}`))
    throw new ProxySetupError(`${variable} is not a URL. It should look like http://proxy.example.com:3128`);
  const credentials = login && Buffer.from(percentDecode(login.includes(":") ? login : `${login}:`)).toString("base64");
  return {
    url: new URL(new URL(`${scheme}://${address}`).origin),
    variable,
    headers: credentials ? { "proxy-authorization": `Basic ${credentials}` } : {},
  };
}

/** An entry is `*`, a range, or an address or a domain, either with or without a port. A domain covers its subdomains. */
function covers(entry: string, host: string, port: number): boolean {
  if (entry === "*") return true;
  const [, name = entry, wanted = port] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  if (Number(wanted) !== port) return false;
  if (isIP(host)) return isInRange(host, name);
  const domain = name.toLowerCase().replace(/^\*?\.|\.$/g, "");
  return host === domain || host.endsWith(`.${domain}`);
}

function isInRange(address: string, range: string): boolean {
  const familyOf = (each: string) => (isIP(each) === 6 ? "ipv6" : "ipv4");
  const [, first = "", prefix] = /^([^/]*)(?:\/(\d+))?$/.exec(range) ?? [];
  const allBits = isIP(first) === 6 ? 128 : 32;
  const bits = Number(prefix ?? allBits);
  if (!isIP(first) || bits > allBits) return false;
  const list = new BlockList();
  list.addSubnet(first, bits, familyOf(first));
  return list.check(address, familyOf(address));
}
