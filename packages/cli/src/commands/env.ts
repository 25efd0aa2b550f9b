import type { Client } from "@roslin/client";
import { defineCommand, EXIT, type Invocation, withClient } from "../command.ts";

export const env = defineCommand({
  usage: "env",
  describe: "Print the settings that connect a NATS client",
  options: (yargs) => yargs,
  run: (_args, { context, console }) =>
    withClient(context, async (client) => {
      printConnection(client.connection, { context, console });
      return EXIT.succeeded;
    }),
});

/** As lines for `eval`, under the names that the official `nats` command reads. */
export function printConnection(
  { url: typed, creds, tls }: Client["connection"],
  { context, console }: Omit<Invocation, "roslin">,
): void {
  const url = typed.replace(/\?[^,]*/g, "");
  const ca = tls?.ca && context.home.keep("authority.pem", tls.ca);
  const exported = (name: string, value: string) => `export ${name}='${value.replaceAll("'", "'\\''")}'`;
  const settings = Object.entries({ NATS_URL: url, NATS_CREDS: creds, NATS_CA: ca });
  console.result({ url, creds, ca }, () => settings.flatMap(([name, value]) => (value ? [exported(name, value)] : [])));
}
