import { shellQuote } from "@roslin/client";
import { defineCommand, type Invocation } from "../command.ts";

export const env = defineCommand({
  usage: "env",
  describe: "Print the settings that connect a NATS client",
  async run(_args, invocation) {
    await printConnection(invocation);
  },
});

/** Prints the connection as lines for `eval`, under the names that the official `nats` command reads. */
export async function printConnection({ roslin, console }: Invocation): Promise<void> {
  const { url: typed, creds, tls } = await roslin.connection();
  const url = typed.replace(/\?[^,]*/g, "");
  const ca = tls?.ca && roslin.context.home.writeFile("authority.pem", tls.ca);
  const exported = (name: string, value: string) => `export ${name}=${shellQuote(value)}`;
  const settings = Object.entries({ NATS_URL: url, NATS_CREDS: creds, NATS_CA: ca });
  console.result({ url, creds, ca }, () => settings.flatMap(([name, value]) => (value ? [exported(name, value)] : [])));
}
