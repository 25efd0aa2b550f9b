// Converts a folder of SmolLM2's published files to GGUF, for an evaluation: gguf FOLDER FILE.
import { convertToGguf } from "@roslin/testkit/gguf";

const [folder, file] = process.argv.slice(2);
if (!folder || !file) throw new Error("Give the model's folder, and the file to write.");
convertToGguf(folder, file);
