import { DEFAULT_LOCAL_MODEL, modelName, NoModelChosen, type StartOptions } from "@roslin/client";
import type { Console } from "../console.ts";

const LOCAL = modelName({ provider: "local", id: DEFAULT_LOCAL_MODEL.id });
const OFFER = `No model is configured. Run ${LOCAL} on this machine? The first time, it downloads ${DEFAULT_LOCAL_MODEL.size}.`;

/** Calls `start`. If no model is configured, a user at the terminal is offered the local one, and it is called again. */
export async function withLocalModelOffer<Options extends StartOptions, T>(
  console: Console,
  options: Options,
  start: (options: Options) => Promise<T>,
): Promise<T> {
  try {
    return await start(options);
  } catch (error) {
    if (error instanceof NoModelChosen && (await console.confirm(OFFER))) return start({ ...options, model: "local" });
    throw error;
  }
}
