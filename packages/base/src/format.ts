export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000);
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(parts)
    .map(([unit, amount]) => (amount ? `${amount}${unit}` : ""))
    .join("");
}

/** Rounds to three figures: 950, 12.3k, 2M. */
export function formatTokens(count: number): string {
  const rounded = Number(count.toPrecision(3));
  const [unit, size] =
    rounded >= 1e9 ? ["B", 1e9] : rounded >= 1e6 ? ["M", 1e6] : rounded >= 1e3 ? ["k", 1e3] : ["", 1];
  return `${rounded / size}${unit}`;
}

export function formatUsd(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

/** A duration in its largest unit alone, for a figure that changes on the screen. */
export function formatAge(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [unit, size] =
    seconds >= 172_800 ? ["d", 86_400] : seconds >= 7200 ? ["h", 3600] : seconds >= 120 ? ["m", 60] : ["s", 1];
  return `${Math.floor(seconds / size)}${unit}`;
}
