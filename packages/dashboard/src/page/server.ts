import { type Failure, messageOf } from "@roslin/client/display";
import { useEffect, useState } from "preact/hooks";
import type { Action, FailureFrame } from "../api.ts";

const TOKEN = "roslin-token";
const RETRY_MS = 1000;
/** The server sends something every few seconds. */
const SILENCE_MS = 15_000;
const NOT_SENT = "The connection to Roslin is lost, so nothing was sent. Try again when it is back.";
const NOT_ANSWERED = "The connection to Roslin was lost before it answered. Check what has happened, and try again.";

/** Moves the token from the address to storage, so that a link which is copied does not carry it. */
export async function takeToken(): Promise<void> {
  const token = new URLSearchParams(location.search).get("token");
  if (token === null) return;
  if (await isKnown(token)) localStorage.setItem(TOKEN, token);
  history.replaceState(null, "", `/${location.hash}`);
}

/** Whether the server on this port proves that it has the token already. The token is sent to no other. */
async function isKnown(token: string | null): Promise<boolean> {
  const nonce = crypto.randomUUID();
  const { proof } = await (
    await fetch(`/api/proof?nonce=${nonce}`, { signal: AbortSignal.timeout(SILENCE_MS) })
  ).json();
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(`${nonce}:${token}`));
  return proof === Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const token = localStorage.getItem(TOKEN);
  const headers: HeadersInit = (await isKnown(token).catch(lost(NOT_SENT))) ? { authorization: `Bearer ${token}` } : {};
  return fetch(`/api/${path}`, { ...init, headers }).catch(lost(NOT_ANSWERED));
}

class ConnectionLost extends Error {}

function lost(message: string): () => never {
  return () => {
    throw new ConnectionLost(message);
  };
}

export async function ask<T>(path: string, init?: RequestInit): Promise<T> {
  const body = await (await request(path, init)).json().catch(lost(NOT_ANSWERED));
  const { error } = body as Partial<FailureFrame>;
  if (error) throw new (error.code === "unavailable" ? ConnectionLost : Error)(error.message);
  return body;
}

export function post<T>(path: string, body: object): Promise<T> {
  return ask(path, { method: "POST", body: JSON.stringify(body) });
}

export function act(action: Action): Promise<{ swarm: string; resume?: string | null }> {
  return post("act", action);
}

/**
 * The answer at `path`, or the text of an error. It is asked for again when `version` changes, at most once a second.
 * While the connection is lost, the last answer stays, and it keeps asking.
 */
export function useAnswer<T extends object>(path: string, version: string): T | string | null {
  const [found, setFound] = useState<{ answer: T | string | null; path: string; version: string | null } | null>(null);
  const [isAsking, setAsking] = useState(false);
  const [isResting, setResting] = useState(false);
  useEffect(() => {
    if (isAsking || (found?.path === path && (isResting || found.version === version))) return;
    setAsking(true);
    void ask<T>(path)
      .then(
        (answer) => ({ answer, version }),
        (error) =>
          error instanceof ConnectionLost
            ? { answer: found?.answer ?? null, version: null }
            : { answer: messageOf(error), version },
      )
      .then((result) => {
        setFound({ ...result, path });
        setAsking(false);
        setResting(true);
        setTimeout(() => setResting(false), RETRY_MS);
      });
  });
  return found?.answer ?? null;
}

export interface Followed<T> {
  /** The latest state, which is kept while the feed is down. */
  value: T | null;
  link: "opening" | "live" | "down" | "refused";
  failure: Failure | null;
}

/** Follows a feed, and opens it again whenever it breaks. `fold` gets null for the first frame of each opening. */
export function useFeed<Frame extends object, T>(
  path: string,
  fold: (before: T | null, frame: Frame) => T,
): Followed<T> {
  const [followed, setFollowed] = useState<Followed<T>>({ value: null, link: "opening", failure: null });
  useEffect(() => {
    const left = new AbortController();
    const update = (change: Partial<Followed<T>>) =>
      left.signal.aborted || setFollowed((before) => ({ ...before, ...change }));
    const follow = async () => {
      let value: T | null = null;
      for await (const frame of framesOf<Frame | FailureFrame>(path, left.signal)) {
        if (frame === "refused") return update({ link: "refused" });
        if ("error" in frame)
          return update({ link: frame.error.code === "unavailable" ? "down" : "live", failure: frame.error });
        value = fold(value, frame);
        update({ value, link: "live", failure: null });
      }
      return update({ link: "down" });
    };
    void (async () => {
      while (!left.signal.aborted) {
        // A tab closes its feeds when it is hidden, and that is no lost connection.
        await follow().catch(() => document.hidden || update({ link: "down" }));
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    })();
    return () => left.abort();
  }, [path, fold]);
  return followed;
}

async function* framesOf<Frame>(path: string, left: AbortSignal): AsyncGenerator<Frame | "refused"> {
  const over = new AbortController();
  // A browser allows a server six connections, and a few tabs in the background would use them all.
  while (document.hidden && !left.aborted) await new Promise((resolve) => setTimeout(resolve, 100));
  document.addEventListener("visibilitychange", () => over.abort(), { signal: over.signal });
  let watchdog = setTimeout(() => over.abort(), SILENCE_MS);
  try {
    const { status, body } = await request(path, { signal: AbortSignal.any([left, over.signal]) });
    if (status === 401) yield "refused";
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ""; reader; ) {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => over.abort(), SILENCE_MS);
      const { value, done } = await reader.read();
      if (done) return;
      const lines = value.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      for (const line of lines) yield JSON.parse(line);
    }
  } finally {
    clearTimeout(watchdog);
    over.abort();
  }
}
