import type { Client } from "@roslin/sdk";
import { defineCommand, EXIT, withClient } from "../command.ts";
import type { Console } from "../console.ts";

export const env = defineCommand({
  usage: "env",
  describe: "Print the settings that connect a NATS client",
  options: (yargs) => yargs,
  run: (_args, { context, console }) =>
    withClient(context, async (client) => {
      printConnection(client.connection, console);
      return EXIT.succeeded;
    }),
});

/** As lines for `eval`, under the names that the official `nats` command reads. */
export function printConnection({ url, creds }: Client["connection"], console: Console): void {
  const exported = (name: string, value: string) => `export ${name}='${value.replaceAll("'", "'\\''")}'`;
  console.result({ url, creds }, () => [exported("NATS_URL", url), ...(creds ? [exported("NATS_CREDS", creds)] : [])]);
}
