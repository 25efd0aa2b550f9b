import { formatAge, formatTokens, formatUsd, type NodeView, sanitize } from "@roslin/client/display";
import type { HomeFrame, ListedSwarm } from "../api.ts";
import { Badge } from "../parts/summary.tsx";
import { linkTo } from "./route.ts";
import { Rows } from "./rows.tsx";

export function Swarms({ swarms, isWatcher }: HomeFrame) {
  const head = (
    <div class="row swarm head">
      <span>Swarm</span>
      <span>Status</span>
      <span />
      <span class="minor">Ended</span>
      <span class="number minor">Tokens</span>
      <span class="number minor">Cost</span>
      <span class="number minor">Started</span>
    </div>
  );
  return (
    <main class="filling">
      <header class="title">
        <h1>Swarms</h1>
        {!isWatcher && (
          <a class="actions button" href="#/new">
            New swarm
          </a>
        )}
      </header>
      {swarms.length === 0 ? (
        <p class="empty">
          There are no swarms yet. <code>roslin run FILE</code> starts one, and it will appear here.
        </p>
      ) : (
        <Rows
          class="swarms"
          head={head}
          items={swarms}
          keyOf={({ swarm }) => swarm}
          row={(swarm) => <SwarmRow {...swarm} />}
        />
      )}
    </main>
  );
}

function SwarmRow({ swarm, status, reason, finished, total, tokens, usd, created, marks }: ListedSwarm) {
  return (
    <a class={`row swarm ${marks[0]?.kind ?? ""}`} href={linkTo(swarm)}>
      <span class="name">{swarm}</span>
      <span>
        <Badge status={status} />
      </span>
      <span class="why">
        {marks.map(({ kind, text }) => (
          <span key={kind} class={kind} title={sanitize(text)}>
            <b>{kind}</b> {sanitize(text)}
          </span>
        ))}
        {reason && (marks.length === 0 || (status === "paused" && marks.length === 1)) && (
          <span class="faint" title={sanitize(reason)}>
            {sanitize(reason)}
          </span>
        )}
      </span>
      <span class="minor load">
        <span class="bar">
          <i class={status} style={{ width: `${(finished / total) * 100}%` }} />
        </span>
        {finished}/{total}
      </span>
      <span class="number minor">{formatTokens(tokens.input + tokens.output)}</span>
      <span class="number minor">{usd !== null && formatUsd(usd)}</span>
      <span class="number minor faint">{formatAge(Date.now() - Date.parse(created))} ago</span>
    </a>
  );
}

export function Machines({ nodes }: HomeFrame) {
  // A hub's supervisor has the machine's own name, whatever its worker is called.
  const nameOf = (node: NodeView) =>
    (node.role === "supervisor" &&
      nodes.find(({ role, machine }) => role === "worker" && machine === node.machine)?.name) ||
    node.name;
  const names = [...new Set(nodes.map(nameOf))].sort();
  return (
    <main>
      <h1>Machines</h1>
      <div class="machines">
        {names.map((name) => (
          <Machine key={name} name={name} nodes={nodes.filter((node) => nameOf(node) === name)} />
        ))}
      </div>
      {nodes.every(({ role }) => role === "supervisor") && (
        <p class="empty">
          Each swarm runs on the command that started it. To add machines: <code>roslin up --listen</code>
        </p>
      )}
    </main>
  );
}

function Machine({ name, nodes }: { name: string; nodes: NodeView[] }) {
  const { labels = [], accepts = [], version = "" } = nodes.find(({ role }) => role !== "supervisor") ?? nodes[0] ?? {};
  return (
    <section class="card">
      <h2>
        {name} <span class="faint">{version}</span>
      </h2>
      {nodes.map(({ role, status, load, slots, reason }) => (
        <div key={role} class="role">
          <span>{role}</span>
          <span>
            <Badge status={status} />
          </span>
          <span class="load faint">
            {slots !== null && (
              <span class="bar">
                <i class="running" style={{ width: `${(load / slots) * 100}%` }} />
              </span>
            )}
            {role === "worker" && slots !== null ? `${load}/${slots}` : role === "runner" && `${load} open`}
          </span>
          {reason && <p class="reason failed">{sanitize(reason)}</p>}
        </div>
      ))}
      {labels.length + accepts.length > 0 && (
        <p class="tags">
          {[...labels, ...accepts.map((each) => `accepts ${each}`)].map((tag) => (
            <code key={tag}>{tag}</code>
          ))}
        </p>
      )}
    </section>
  );
}
