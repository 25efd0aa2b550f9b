import { type Env, plainEnvironment } from "@roslin/system";

/** For a process that holds no key and uses only loopback. Reading extra certificates would double Node's start-up time. */
export function loopbackEnvironment(env: Env): Env {
  return { ...plainEnvironment(env), NODE_EXTRA_CA_CERTS: undefined };
}
