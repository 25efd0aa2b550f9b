import { modelDriver } from "../drivers/model.ts";
import { warmUp } from "../tools/toolset.ts";
import { serveClone } from "./serve.ts";

serveClone(modelDriver);
warmUp();
