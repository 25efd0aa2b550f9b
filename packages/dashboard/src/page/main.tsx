import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { HomeFrame } from "../api.ts";
import { Controls } from "./controls.tsx";
import { Inbox } from "./inbox.tsx";
import { Machines, Swarms } from "./lists.tsx";
import { useRoute } from "./route.ts";
import { takeToken, useFeed } from "./server.ts";
import { SwarmPage } from "./swarm.tsx";

const THEME = "roslin-theme";
const latest = (_before: HomeFrame | null, frame: HomeFrame) => frame;

function App() {
  const [section, swarm, ...rest] = useRoute();
  const { value: home, link } = useFeed("home", latest);
  const asked = home?.inbox.length ?? 0;
  useEffect(() => {
    document.title = `${asked > 0 ? `(${asked}) ` : ""}${[rest[1], swarm, "Roslin"].filter(Boolean).join(" · ")}`;
  });
  if (link === "refused") {
    return (
      <main>
        <p class="empty">
          This page needs its token. Open the link that <code>roslin ui</code> printed, and then this one again.
        </p>
      </main>
    );
  }
  const current = (name: string) => ((section || "swarms") === name ? "page" : undefined);
  return (
    <Controls canAct={home?.isWatcher === false}>
      <header class="top">
        <a class="brand" href="#/">
          Roslin
        </a>
        <nav>
          <a href="#/swarms" aria-current={current("swarms")}>
            Swarms
          </a>
          <a href="#/inbox" aria-current={current("inbox")}>
            Inbox {asked > 0 && <b class="count">{asked}</b>}
          </a>
          <a href="#/machines" aria-current={current("machines")}>
            Machines
          </a>
        </nav>
        <span class={`link ${link}`} role="status">
          {link === "down" ? "Reconnecting…" : link === "live" && "Live"}
        </span>
        <Theme />
      </header>
      {swarm ? (
        <SwarmPage key={swarm} name={swarm} tab={rest[0] || "clones"} clone={rest[1]} part={rest[2]} />
      ) : (
        home &&
        (section === "inbox" ? (
          <Inbox {...home} />
        ) : section === "machines" ? (
          <Machines {...home} />
        ) : (
          <Swarms {...home} />
        ))
      )}
    </Controls>
  );
}

/** The theme button. The theme follows the system's until the button is first pressed. */
function Theme() {
  const [chosen, choose] = useState(localStorage.getItem(THEME));
  const isDark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.style.colorScheme = chosen ?? "";
  const other = isDark ? "light" : "dark";
  const toggle = () => {
    localStorage.setItem(THEME, other);
    choose(other);
  };
  return (
    <button type="button" class="quiet" onClick={toggle} aria-label={`Switch to the ${other} theme`}>
      ◐
    </button>
  );
}

void takeToken().finally(() => render(<App />, document.body));
