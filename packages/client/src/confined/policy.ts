import { RoslinError } from "@roslin/base";
import { PERMISSIONS } from "@roslin/protocol";
import { readAcceptFlag } from "../accept.ts";

/** What a user can let another agent do: all that a worker can accept, and what otherwise only a user does. */
export const CONFINED_PERMISSIONS = {
  ...PERMISSIONS,
  outside: "files, swarms and memories outside its folder",
  approve: "approvals by its caller",
};
export type ConfinedPermission = keyof typeof CONFINED_PERMISSIONS;

/** A permission, and the subject of a sentence that says what needs it. */
export type Need = readonly [permission: ConfinedPermission, what: string];

/** The permissions that the user has given. */
export class Policy {
  readonly accepts: ConfinedPermission[];

  constructor(typed: string[]) {
    this.accepts = readAcceptFlag(typed, Object.keys(CONFINED_PERMISSIONS) as ConfinedPermission[]);
  }

  has(permission: ConfinedPermission): boolean {
    return this.accepts.includes(permission);
  }

  /** Throws unless every need is met. `otherwise` is what the agent can do without the user. */
  require(needs: Need[], otherwise = "Do without it"): void {
    const lacking = needs.filter(([permission]) => !this.has(permission));
    if (lacking.length === 0) return;
    const permissions = [...new Set(lacking.map(([permission]) => permission))];
    const causes = permissions.map((permission) => {
      const [, what] = lacking.find(([each]) => each === permission) ?? [];
      return `${what} needs "${permission}", which this server does not accept.`;
    });
    const fix = `${otherwise}. Only the user can allow it, by starting the server with: roslin mcp --accept ${permissions.join(",")}`;
    throw new RoslinError("bad_input", [...causes, fix].join(" "));
  }
}
