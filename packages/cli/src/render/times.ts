import { formatDuration } from "@roslin/client";

/** A time that is only an estimate, in whole seconds, or from two minutes on in whole minutes. */
export function formatRoughly(seconds: number): string {
  const unit = seconds < 120 ? 1 : 60;
  return formatDuration(Math.max(1, Math.round(seconds / unit)) * unit * 1000);
}
