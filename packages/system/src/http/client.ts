import { memoize } from "@roslin/base";
import type { Agent, buildConnector, Dispatcher, RequestInit, Response } from "undici";
import type { Env } from "../home.ts";
import { hostOf, type ProxyServer, portOf, proxyFor } from "./proxies.ts";
import { connectToProxy, loginRefused, openTunnel } from "./tunnel.ts";

// undici's own EnvHttpProxyAgent does not serve. It proxies loopback, knows no ranges in NO_PROXY, and connects again
// without end to a proxy that hangs up.

/** An abort does not reach a socket that is still connecting, so this is what frees one. */
const CONNECT_MS = 60_000;

const AGENT_OPTIONS: Agent.Options = {
  // The callers keep time. A slow model or tool can be silent for longer than undici's default of five minutes.
  headersTimeout: 0,
  bodyTimeout: 0,
  // Many servers close a connection after five idle seconds, and a request sent at that moment would fail.
  keepAliveMaxTimeout: 4000,
};

/** The client for all of Roslin's own requests. It chooses a proxy from `env` for each one, and for each redirect. */
export const dispatcherFor = /* @__PURE__ */ memoize(async (env: Env): Promise<Dispatcher> => {
  const { Agent, buildConnector } = await import("undici");
  const connect = throughProxies(env, buildConnector({ timeout: CONNECT_MS }));
  return new Agent({ ...AGENT_OPTIONS, connect }).compose(forwardPlainRequests(env));
});

/** `fetch`, through the proxies of `env`. It has no time limit once it has connected, so pass a signal. */
export async function httpFetch(url: string | URL, init: RequestInit, env: Env): Promise<Response> {
  const { fetch } = await import("undici");
  return fetch(url, { ...init, dispatcher: await dispatcherFor(env) });
}

/** Connects an https origin through a tunnel, and an http origin to the proxy itself: most allow tunnels only to 443. */
function throughProxies(env: Env, connect: buildConnector.connector): buildConnector.connector {
  return (target, done) => {
    const origin = new URL(`${target.protocol}//${target.host}`);
    const proxy = proxyFor(origin, env);
    if (!proxy) return connect(target, done);
    const signal = AbortSignal.timeout(CONNECT_MS);
    const connected =
      origin.protocol === "https:"
        ? openTunnel(proxy, hostOf(origin), portOf(origin), signal).then((httpSocket) =>
            connect({ ...target, httpSocket }, done),
          )
        : connectToProxy(proxy, signal).then((socket) => done(null, socket));
    connected.catch((error) => done(error, null));
  };
}

/** Addresses an http request to the proxy. Its password is added here, below any redirect, so no server is sent it. */
function forwardPlainRequests(env: Env): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (request, handler) => {
    const url = new URL(request.origin ?? "");
    const proxy = proxyFor(url, env);
    if (!proxy || url.protocol === "https:") return dispatch(request, handler);
    const headers = Array.isArray(request.headers)
      ? [...request.headers, ...Object.entries(proxy.headers).flat()]
      : { ...(request.headers as Record<string, string>), ...proxy.headers };
    return dispatch({ ...request, path: url.origin + request.path, headers }, failingOn407(proxy, handler));
  };
}

/** A caller would take the proxy's refusal for the server's answer. */
function failingOn407(proxy: ProxyServer, handler: Dispatcher.DispatchHandler): Dispatcher.DispatchHandler {
  return {
    onRequestStart: (...event) => handler.onRequestStart?.(...event),
    onResponseStart: (controller, status, ...rest) =>
      status === 407 ? controller.abort(loginRefused(proxy)) : handler.onResponseStart?.(controller, status, ...rest),
    onResponseData: (...event) => handler.onResponseData?.(...event),
    onResponseEnd: (...event) => handler.onResponseEnd?.(...event),
    onResponseError: (...event) => handler.onResponseError?.(...event),
  };
}
