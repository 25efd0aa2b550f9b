import { hasCode, Memo, RoslinError } from "@roslin/base";
import { type SandboxKindName, type SandboxSpec, whyUnenforced } from "@roslin/protocol";
import { bwrap } from "./bwrap.ts";
import { docker } from "./docker/docker.ts";
import { host } from "./host.ts";
import type { Machine, SandboxKind } from "./kind.ts";

/** What `auto` tries, in order. The host is not among them: running with no sandbox is never a fallback. */
const AUTO: SandboxKindName[] = ["docker", "bwrap"];

export interface Choice {
  kind: SandboxKind;
  warnings: string[];
}

export class Kinds {
  readonly all: Record<SandboxKindName, SandboxKind>;
  private readonly choices = new Memo<Choice>();

  constructor(private readonly machine: Machine) {
    this.all = { docker: docker(machine), bwrap: bwrap(machine), host: host(machine) };
  }

  /** The kind for `spec`, ready to start. Throws `setup`, with why each candidate cannot be used. */
  choose(spec: SandboxSpec): Promise<Choice> {
    return this.choices.get(JSON.stringify({ ...spec, env: null }), async () => {
      if (spec.ports.length > 0 && !spec.network) {
        throw new RoslinError(
          "setup",
          'A sandbox with "network: false" cannot publish "ports". Remove one of the two.',
        );
      }
      const reasons: string[] = [];
      for (const name of spec.kind === "auto" ? AUTO : [spec.kind]) {
        try {
          const unenforced = spec.kind === "auto" && whyUnenforced({ ...spec, kind: name });
          if (unenforced) throw new RoslinError("setup", unenforced);
          const choice = { kind: this.all[name], ...(await this.all[name].prepare(spec)) };
          if (reasons.length > 0) this.machine.progress(`Using the ${name} sandbox. (${reasons.join(" ")})`);
          return choice;
        } catch (error) {
          if (!hasCode(error, "setup")) throw error;
          reasons.push(spec.kind === "auto" ? `${name}: ${error.message}` : error.message);
        }
      }
      const offer = "To run commands straight on this machine, with no isolation, pass --sandbox host.";
      const lines = ["No sandbox can start.", ...reasons.map((reason) => `  ${reason}`)];
      throw new RoslinError("setup", [...lines, ...(spec.kind === "host" ? [] : [offer])].join("\n"));
    });
  }
}
