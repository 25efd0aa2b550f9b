import { PromptRenderer } from "@roslin/agent";
import { type Model, withPlainSchemas, withTextCalls } from "@roslin/models";
import { type ImagePart, imagesOf, type Message, type ModelRequest, type Part } from "@roslin/protocol";
import type { ModelContext } from "./context.ts";

/** Within every provider's limits on one request. `chars` counts base64. */
const MAX_IMAGES = { count: 20, chars: 16_000_000 };

/** A request as one specific model can take it. */
export async function convert(context: ModelContext, model: Model, request: ModelRequest): Promise<ModelRequest> {
  const { worker, assignment, unreadable } = context;
  const { toolCalls, takesImages, refusedTools } = model.capabilities;
  const prompts = new PromptRenderer(await worker.prompts(assignment));
  const allowed =
    refusedTools.length === 0 ? request.tools : request.tools.filter(({ name }) => !refusedTools.includes(name));
  const tools = withPlainSchemas(allowed);

  const canSee = takesImages && toolCalls === "native";
  const shown = new Set(latestImages(request.messages));
  const convertPart = (part: Part): Part[] => {
    if (part.type === "native") return unreadable.has(part) ? [] : [part];
    if (part.type !== "image" || (canSee && shown.has(part) && !unreadable.has(part))) return [part];
    const text = canSee
      ? prompts.render(unreadable.has(part) ? "turns#image-refused" : "turns#image-dropped")
      : part.alt;
    return [{ type: "text", text: `\n${text}` }];
  };
  // Most messages are kept as they are, so that their size is not worked out again.
  const mayChange = (part: Part) => part.type === "image" || unreadable.has(part);
  const messages = request.messages.map((message) =>
    message.content.some(mayChange)
      ? ({ ...message, content: message.content.flatMap(convertPart) } as Message)
      : message,
  );
  const converted = { ...request, tools, messages };
  if (toolCalls === "native") return converted;
  return withTextCalls(converted, (section, view) => prompts.render(`text-calls#${section}`, view));
}

/** The images that a request keeps. Dropping one spoils the cache after it, so half of them go at a time. */
export function latestImages(messages: Message[]): ImagePart[] {
  const kept: ImagePart[] = [];
  let chars = 0;
  const exceeds = (share: number) => kept.length > MAX_IMAGES.count * share || chars > MAX_IMAGES.chars * share;
  for (const image of messages.flatMap(imagesOf)) {
    kept.push(image);
    chars += image.data.length;
    if (exceeds(1)) while (exceeds(0.5) && kept.length > 1) chars -= kept.shift()?.data.length ?? 0;
  }
  return kept;
}
