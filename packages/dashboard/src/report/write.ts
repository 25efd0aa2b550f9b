import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { type Client, installed, messageOf, RoslinError, replaceFile } from "@roslin/client";
import { renderReport } from "./report.tsx";
import { chooseTranscripts, paint } from "./transcripts.ts";

/** Writes a swarm as it now stands into one HTML file, and returns its path. */
export async function writeReport(client: Client, typed: string, file?: string): Promise<string> {
  const { swarm, clones } = await client.open({ swarm: typed }).status();
  const transcripts = chooseTranscripts(clones);
  let hasTypedInput = false;
  const observation = await client.open(swarm).observe((line) => {
    hasTypedInput ||= line.typed === true;
    transcripts.get(line.clone)?.add(line);
  });
  const edits = await observation.editsOf(null);
  const omitted = "Its diff is left out: it may hold what a person typed in a terminal";
  if (hasTypedInput) edits.files = edits.files.map((file) => ({ ...file, patch: null, omitted }));
  await paint(observation.frames(), transcripts);
  const html = renderReport(
    observation,
    transcripts,
    edits,
    readFileSync(installed("dist", "dashboard", "style.css"), "utf8"),
  );
  const path = file ?? client.context.home.reportOf(swarm);
  try {
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, observation.redactor.text(html));
  } catch (error) {
    throw new RoslinError(
      "bad_input",
      `The report cannot be written to ${path}: ${messageOf(error)}. Name another file with --out.`,
      { cause: error },
    );
  }
  // It may have been removed meanwhile, and then nothing of it is to be left.
  if (file === undefined && (await client.list()).every((other) => other.swarm !== swarm))
    rmSync(path, { force: true });
  return path;
}
