import { escapeInvisible, hasCode, oneLine, Redactor, reviewDotenv, secretsIn } from "@roslin/client";
import type { Console } from "./console.ts";

/** Runs a command. If it refuses the folder's `.env`, a user at the terminal is asked, and with a yes it runs again. */
export async function withConsentToDotenv(
  console: Console,
  { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv },
  run: () => Promise<number>,
): Promise<number> {
  try {
    return await run();
  } catch (error) {
    if (!hasCode(error, "untrusted") || console.isJson || !console.isAttended) throw error;
    const { variables, trust } = reviewDotenv(env, cwd);
    const redactor = new Redactor(secretsIn(variables));
    // A yes covers the whole file, so all of it is shown.
    const lines = Object.entries(variables).map(([name, value]) => `  ${name}=${oneLine(redactor.text(value), 200)}`);
    console.err.print(...[...lines, error.message].map(escapeInvisible));
    if (!(await console.confirm("Is this .env your own?"))) throw error;
    trust();
    return run();
  }
}
