import { modelDriver } from "../drivers/model.ts";
import { warmUp } from "../tools/index.ts";
import { serveClone } from "./serve.ts";

serveClone(modelDriver);
warmUp();
