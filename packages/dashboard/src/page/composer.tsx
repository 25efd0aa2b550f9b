import { Button, useBusy } from "./button.tsx";
import { useDraft } from "./draft.ts";

/** Enter sends, and Shift-Enter breaks the line. What has not been sent is kept, under the name `draft`. */
export function Composer(props: {
  draft: string;
  hint: string;
  verb: string;
  mayBeEmpty?: boolean;
  isDisabled?: boolean;
  send(text: string): Promise<boolean>;
}) {
  const { hint, verb, mayBeEmpty, send } = props;
  const [text, setText] = useDraft(props.draft);
  const [isSending, run] = useBusy();
  const canSend = !isSending && !props.isDisabled && (mayBeEmpty || text.trim() !== "");
  const submit = (event: Event) => {
    event.preventDefault();
    if (canSend) void run(async () => (await send(text)) && setText(""));
  };
  return (
    <form class="composer" onSubmit={submit}>
      <textarea
        rows={Math.min(6, text.split("\n").length)}
        aria-label={hint}
        placeholder={hint}
        value={text}
        readOnly={isSending}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event)}
      />
      <Button isDisabled={!canSend}>{verb}</Button>
    </form>
  );
}
