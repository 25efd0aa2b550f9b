import { hasCode, isOutOfDescriptors, Memo, messageOf, RoslinError } from "@roslin/base";
import { isolates, type SandboxKindName, type SandboxSpec, whyUnenforced } from "@roslin/protocol";
import { bwrap } from "./bwrap/bwrap.ts";
import { docker } from "./docker/docker.ts";
import { host } from "./host.ts";
import type { KindContext, SandboxKind } from "./kind.ts";

const PORTS_NEED_NETWORK = 'A sandbox with "network: false" cannot publish "ports". Remove one of the two.';

interface Choice {
  kind: SandboxKind;
  warnings: string[];
}

export class SandboxKinds {
  readonly all: Record<SandboxKindName, SandboxKind>;
  private readonly choices = new Memo<Choice>();
  private readonly announced = new Set<string>();

  constructor(private readonly context: KindContext) {
    // Every kind is listed here, in the order in which `auto` tries them.
    this.all = { docker: docker(context), bwrap: bwrap(context), host: host(context) };
  }

  probeAll(): Promise<{ kind: SandboxKindName; usable: boolean; detail: string }[]> {
    return Promise.all(
      Object.values(this.all).map((kind) =>
        kind.probe().then(
          (detail) => ({ kind: kind.name, usable: true, detail }),
          (error) => ({ kind: kind.name, usable: false, detail: messageOf(error) }),
        ),
      ),
    );
  }

  /** Chooses and prepares the kind for `spec`. Throws `setup`, with the reason why each candidate cannot be used. */
  choose(spec: SandboxSpec): Promise<Choice> {
    return this.choices.get(JSON.stringify({ ...spec, env: null }), async () => {
      if (spec.ports.length > 0 && !spec.network) throw new RoslinError("setup", PORTS_NEED_NETWORK);
      const reasons: string[] = [];
      // Running without isolation is never a fallback.
      const candidates = Object.values(this.all).filter(({ name }) =>
        spec.kind === "auto" ? isolates(name) : name === spec.kind,
      );
      for (const kind of candidates) {
        const { name } = kind;
        try {
          const unenforced = whyUnenforced({ ...spec, kind: name });
          if (unenforced) throw new RoslinError("setup", unenforced);
          const choice = { kind, ...(await kind.prepare({ ...spec, kind: name })) };
          if (reasons.length > 0) this.announce(`Using the ${name} sandbox. (${reasons.join(" ")})`);
          return choice;
        } catch (error) {
          if (!hasCode(error, "setup") || isOutOfDescriptors(error)) throw error;
          reasons.push(spec.kind === "auto" ? `${name}: ${error.message}` : error.message);
        }
      }
      const offer = "To run commands straight on this machine, with no isolation, pass --sandbox host.";
      const lines = ["No sandbox can start.", ...reasons.map((reason) => `  ${reason}`)];
      throw new RoslinError("setup", [...lines, ...(spec.kind === "host" ? [] : [offer])].join("\n"));
    });
  }

  /** Clones with different settings usually get the same kind for the same reason. */
  private announce(text: string): void {
    if (!this.announced.has(text)) this.context.progress(text);
    this.announced.add(text);
  }
}
