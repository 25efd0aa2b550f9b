import { buffer } from "node:stream/consumers";
import { convert } from "./convert.ts";

void buffer(process.stdin).then((bytes) => process.stdout.write(JSON.stringify(convert(bytes))));
