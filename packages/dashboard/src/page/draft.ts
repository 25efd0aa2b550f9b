import { useState } from "preact/hooks";

/** The text of a field, which the browser's tab keeps under `name` until it is set to "". */
export function useDraft(name: string): [text: string, setText: (text: string) => void] {
  const key = `roslin-draft ${name}`;
  const [typed, setTyped] = useState<{ key: string; text: string } | null>(null);
  const setText = (text: string) => {
    setTyped({ key, text });
    try {
      if (text === "") sessionStorage.removeItem(key);
      else sessionStorage.setItem(key, text);
    } catch {
      // The storage is full. The text stays for as long as its field is shown.
    }
  };
  return [typed?.key === key ? typed.text : (sessionStorage.getItem(key) ?? ""), setText];
}
