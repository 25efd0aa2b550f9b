import { hasCode, Serial } from "@roslin/base";
import type { Bus, Records } from "@roslin/bus";
import type { Letter } from "@roslin/protocol";
import type { CloneState } from "@roslin/state";

interface MailboxState {
  mailbox: Records<Letter>;
  /** How many letters the mailbox holds, or null until that has been read. */
  delivered: number | null;
  turns: Serial;
}

/** Copies mail from a swarm's ledger to its clones' mailboxes. A mailbox's last letter says how far that has got. */
export class MailDelivery {
  private readonly routes = new Map<string, MailboxState>();

  constructor(
    private readonly bus: Bus,
    private readonly key: string,
  ) {}

  hasUndelivered({ spec, mail }: CloneState): boolean {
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
