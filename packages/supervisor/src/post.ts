import { hasCode, Serial } from "@roslin/base";
import type { Bus, Records } from "@roslin/bus";
import type { Letter } from "@roslin/protocol";
import type { CloneState } from "@roslin/state";

interface Route {
  mailbox: Records<Letter>;
  /** Null until the mailbox has been looked at. */
  delivered: number | null;
  turns: Serial;
}

/** Copies mail from a swarm's ledger to its clones' mailboxes. A mailbox's last letter says how far that has got. */
export class Post {
  private readonly routes = new Map<string, Route>();

  constructor(
    private readonly bus: Bus,
    private readonly key: string,
  ) {}

  isOwed({ spec, mail }: CloneState): boolean {
    return mail.length > (this.routes.get(spec.name)?.delivered ?? 0);
  }

  deliver({ spec, mail }: CloneState): Promise<void> {
    const route = this.routes.get(spec.name) ?? {
      mailbox: this.bus.mailbox(this.key, spec.name),
      delivered: null,
      turns: new Serial(),
    };
    this.routes.set(spec.name, route);
    return route.turns.run(async () => {
      // A damaged mailbox takes no more. Its clone will fail on reading it, and say why.
      const last = () =>
        route.mailbox
          .last()
          .catch((error) => (hasCode(error, "corrupt") ? { number: Infinity } : Promise.reject(error)));
      let number = route.delivered ?? (await last())?.number ?? 0;
      // Should an append fail, the next delivery looks at the mailbox again.
      route.delivered = null;
      for (const letter of mail.slice(number)) await route.mailbox.append([{ number: ++number, mail: letter }]);
      route.delivered = number;
    });
  }
}
