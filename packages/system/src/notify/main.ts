import { json } from "node:stream/consumers";
import type { DeliveryAttempt } from "@roslin/protocol";
import { send } from "./send.ts";

void json(process.stdin)
  .then((attempt) => send(attempt as DeliveryAttempt, process.env))
  .then((result) => process.stdout.write(JSON.stringify(result), () => process.exit()));
