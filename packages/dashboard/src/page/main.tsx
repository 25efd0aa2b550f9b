import { sanitize } from "@roslin/client/display";
import { render } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { HomeFrame } from "../api.ts";
import { Controls } from "./controls.tsx";
import { keepFocus } from "./focus.ts";
import { Inbox } from "./inbox.tsx";
import { Machines, Swarms } from "./lists.tsx";
import { useRoute } from "./route.ts";
import { takeToken, useFeed } from "./server.ts";
import { StartPage } from "./start.tsx";
import { SwarmPage } from "./swarm.tsx";

const THEME = "roslin-theme";
const latest = (_before: HomeFrame | null, frame: HomeFrame) => frame;

function App() {
  const [section, swarm, ...rest] = useRoute();
  const { value: home, link, failure } = useFeed("home", latest);
  const asked = home?.inbox.length ?? 0;
  useEffect(() => {
    document.title = `${asked > 0 ? `(${asked}) ` : ""}${[rest[1], swarm, "Roslin"].filter(Boolean).join(" · ")}`;
  });
  const view = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    view.current?.scrollTo(0, 0);
  }, [rest[1]]);
  if (link === "refused") {
    return (
      <main>
        <p class="empty">
          This page needs its token. Open the link that <code>roslin ui</code> printed, and then this one again.
        </p>
      </main>
    );
  }
  const current = (name: string) =>
    (section === "inbox" || section === "machines" ? section : "swarms") === name ? "page" : undefined;
  return (
    <Controls
      canAct={home?.isWatcher === false}
      footer={link === "live" && !failure && <span class="live">{home?.isWatcher ? "Live, read-only" : "Live"}</span>}
    >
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
        <Theme />
      </header>
      <div role="status">
        {(link === "down" || failure) && (
          <p class="reason failed">
            <b>The connection to Roslin is lost,</b> so this page may be out of date. Reconnecting…{" "}
            {failure ? sanitize(failure.message) : "If roslin ui has stopped, start it again."}
          </p>
        )}
      </div>
      <div class="view" ref={view} key={`${section} ${swarm}`}>
        {swarm ? (
          <SwarmPage name={swarm} tab={rest[0] || "clones"} clone={rest[1]} part={rest[2]} entry={rest[3]} />
        ) : (
          home && <Section name={section} home={home} />
        )}
      </div>
    </Controls>
  );
}

function Section({ name, home }: { name: string | undefined; home: HomeFrame }) {
  if (name === "inbox") return <Inbox {...home} />;
  if (name === "machines") return <Machines {...home} />;
  return name === "new" && !home.isWatcher ? <StartPage /> : <Swarms {...home} />;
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

document.body.className = "app";
keepFocus();
void takeToken().finally(() => render(<App />, document.body));
