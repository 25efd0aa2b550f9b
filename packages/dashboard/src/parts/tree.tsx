import { type CloneRow, formatAge, formatTokens, formatUsd, oneLine, sanitize } from "@roslin/client/display";
import { Badge } from "./summary.tsx";

export function TreeHead() {
  return (
    <div class="row head">
      <span>Clone</span>
      <span>Status</span>
      <span>Doing, or outcome</span>
      <span class="number minor idle">Idle</span>
      <span class="number minor">Steps</span>
      <span class="number minor">Tokens</span>
      <span class="number minor">Cost</span>
    </div>
  );
}

export function TreeRow({ row, href, nowMs }: { row: CloneRow; href: string | undefined; nowMs: number }) {
  const { status, doing, reason, result, checked, activeMs, steps, subtree } = row;
  const remark = sanitize(oneLine(doing ?? reason ?? result ?? "", 300));
  const [own, all] = [row, subtree].map(({ tokens }) => tokens.input + tokens.output);
  const hasMore = all !== own;
  return (
    <a class="row" href={href}>
      <CloneName row={row} />
      <span>
        <Badge status={status} />
      </span>
      <span class={doing?.startsWith("$") ? "code" : "faint"} title={remark}>
        {status === "succeeded" && <em class={checked ? "checked" : ""}>{checked ? "checked" : "unchecked"} </em>}
        {remark}
      </span>
      <span class="number minor faint">{activeMs !== null && formatAge(nowMs - activeMs)}</span>
      <span class="number minor">{steps || ""}</span>
      <span class="number minor" title={hasMore ? "Its own, and with all below it" : undefined}>
        {all ? formatTokens(own ?? 0) : ""}
        {hasMore && <span class="faint"> / {formatTokens(all ?? 0)}</span>}
      </span>
      <span class="number minor">
        {row.usd !== null && formatUsd(row.usd)}
        {hasMore && subtree.usd !== null && <span class="faint"> / {formatUsd(subtree.usd)}</span>}
      </span>
    </a>
  );
}

export function CloneName({ row: { name, key, item: text, depth } }: { row: CloneRow }) {
  const item = key ?? text;
  return (
    <span class={depth > 0 ? "name child" : "name"} style={{ paddingLeft: `${Math.max(0, depth - 1) * 1.1}em` }}>
      {name}
      {item !== null && !name.endsWith(`-${item}`) && <span class="faint"> {sanitize(oneLine(item, 40))}</span>}
    </span>
  );
}
