import { hasCode, Serial } from "@roslin/base";
import type { Bus, Records } from "@roslin/bus";
import type { Letter } from "@roslin/protocol";
import type { CloneState } from "@roslin/state";

interface MailboxState {
  records: Records<Letter>;
  /** How many letters the mailbox holds, or null until that has been read. */
  delivered: number | null;
  deliveries: Serial;
}

/** Copies mail from a swarm's ledger to its clones' mailboxes. A mailbox's last letter says how far that has got. */
export class MailDelivery {
  private readonly mailboxes = new Map<string, MailboxState>();

  constructor(
    private readonly bus: Bus,
    private readonly key: string,
  ) {}

  hasUndelivered({ spec, mail }: CloneState): boolean {
    return mail.length > (this.mailboxes.get(spec.name)?.delivered ?? 0);
  }

  deliver({ spec, mail }: CloneState): Promise<void> {
    const mailbox = this.mailboxes.get(spec.name) ?? {
      records: this.bus.mailbox(this.key, spec.name),
      delivered: null,
      deliveries: new Serial(),
    };
    this.mailboxes.set(spec.name, mailbox);
    return mailbox.deliveries.run(async () => {
      // A damaged mailbox takes no more. Its clone will fail on reading it, and say why.
      const last = () =>
        mailbox.records
          .last()
          .catch((error) => (hasCode(error, "corrupt") ? { number: Infinity } : Promise.reject(error)));
      let number = mailbox.delivered ?? (await last())?.number ?? 0;
      // Should an append fail, the next delivery looks at the mailbox again.
      mailbox.delivered = null;
      for (const letter of mail.slice(number)) await mailbox.records.append([{ number: ++number, mail: letter }]);
      mailbox.delivered = number;
    });
  }
}
