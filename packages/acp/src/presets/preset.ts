import type { ModelProtocol } from "@roslin/protocol";
import type { Launch } from "../bridge/routes.ts";

/** How an agent in its sandbox reaches Roslin's metered endpoint. */
export interface EndpointAccess {
  origin: string;
  key: string;
  /** A protocol that both the agent and the model speak. */
  protocol: ModelProtocol;
  model: string;
  context: number;
  maxOutput: number;
}

/** How to run one well-known agent. */
export interface Preset {
  command: string;
  /** The npm package that has the command, at the version that this preset was written for. */
  package: string;
  /** The protocols in which it can ask a model. */
  protocols: ModelProtocol[];
  /** Where it keeps the user's login: in variables, and in files under their home. */
  login: { variables: string[]; files: string[] };
  /**
   * With no `endpoint` it uses its own login, of which the parts in `logins` were found. The sandbox is its guard, so it
   * asks for permission only if it `mustAsk`. Its updates and statistics are turned off.
   */
  configure(options: {
    endpoint: EndpointAccess | null;
    logins: string[];
    mustAsk: boolean;
  }): Partial<Omit<Launch, "command">>;
}

/** A request can wait at the rate gate, so the worker's timeouts apply and not the agent's. */
export const REQUEST_TIMEOUT_MS = 3_600_000;
