"""Roslin as an agent of Harbor, the harness of Terminal-Bench. See docs/scoring.md."""

import json
import re
import shlex
import tarfile
import tempfile
from io import BytesIO
from pathlib import Path
from typing import Any, Literal

import yaml
from harbor.agents.agent_auth_resolution import ModelConnectionSpec
from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import BaseInstalledAgent, with_prompt_template
from harbor.agents.options import InstalledAgentOptions
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.models.agent.context import AgentContext
from harbor.models.task.config import MCPServerConfig
from harbor.models.trajectories import Trajectory
from pydantic import Field

HERE = Path(__file__).resolve().parent
PACKAGE = HERE.parent.parent
"""The checkout or installed package that holds this file. It is what gets scored."""

PREFIX = "/installed-agent/roslin"
STATE = f"{PREFIX}/state"
ROSLIN = f"{PREFIX}/node/bin/node {PREFIX}/dist/cli.js"
KEY_VARIABLE = "ROSLIN_HARBOR_API_KEY"

PROVIDERS = {name: name for name in ("anthropic", "openai", "openrouter", "groq", "ollama", "azure")} | {
    "gemini": "google"
}
"""Roslin's name for each provider of Harbor's that it has a preset for."""

SHELL_VARIABLES = {"_", "PWD", "OLDPWD", "SHLVL", "TERM"}
"""These describe the shell that Harbor ran a command in, and not the container."""

SIGN_OFF_SECONDS = 60


class RoslinOptions(InstalledAgentOptions):
    reasoning_effort: Literal["none", "low", "medium", "high", "max"] | None = Field(
        default=None, description="How much the model reasons."
    )
    version: None = Field(default=None, description="Not supported: the Roslin that holds the adapter is installed.")
    node_mirror: str = Field(default="https://nodejs.org/dist", description="Where to download Node.js from.")


class Roslin(BaseInstalledAgent):
    """Runs a swarm in the task's container, which is its only sandbox."""

    capabilities = AgentCapabilities(
        atif=True,
        base_url=True,
        reasoning_effort=True,
        native_config=True,
        native_web_tools=True,
        skills=True,
        mcp_servers=True,
    )
    options_model = RoslinOptions
    options: RoslinOptions
    MODEL_CONNECTION = ModelConnectionSpec(api_key_destination_names={"default": KEY_VARIABLE})

    _runs = 0
    """A task with several steps runs the agent once for each, in the same container."""

    @staticmethod
    def name() -> str:
        return "roslin"

    def get_version_command(self) -> str:
        return f"{ROSLIN} --version"

    async def install(self, environment: BaseEnvironment) -> None:
        # A wrong model is reported before the slow part.
        self._profile()
        await self.ensure_system_dependencies(environment, ("bash", "curl", "git", "tar"))
        with tempfile.TemporaryDirectory() as folder:
            archive = Path(folder, "roslin.tar.gz")
            pack(archive)
            await environment.upload_file(archive, f"{PREFIX}.tar.gz")
        await self.exec_as_root(
            environment,
            f"mkdir -p {PREFIX} && tar -xzf {PREFIX}.tar.gz -C {PREFIX} && "
            f"sh {PREFIX}/install.sh {shlex.quote(self.options.node_mirror)}",
        )

    async def configure(self, environment: BaseEnvironment) -> None:
        owner = (await self.exec_as_agent(environment, "id -u")).stdout.strip()
        await self.exec_as_root(environment, f"mkdir -p {STATE}/prompts && chown -R {shlex.quote(owner)} {STATE}")
        await self._write(environment, "prompts/system.md", system_prompt())
        # This fetches the broker now, since a task may cut the network off before the agent runs.
        await self.exec_as_agent(environment, f"{ROSLIN} ps", env=self._variables(), cwd=STATE)

    @with_prompt_template
    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        self._runs += 1
        swarm = f"task-{self._runs}"
        goal = await self._goal(instruction, environment)
        await self._write(environment, "goal.yaml", yaml.safe_dump(goal, default_style='"', width=2**30))
        logs = shlex.quote(str(self.environment_logs_dir))
        effort = f" --effort {self.options.reasoning_effort}" if self.options.reasoning_effort else ""

        async def roslin(command: str, timeout_sec: int | None = None) -> ExecResult:
            return await environment.exec(f"{ROSLIN} {command}", STATE, self._variables(), timeout_sec)

        try:
            started = await roslin(f"run goal.yaml --name {swarm} --detach{effort}")
            if started.return_code != 0:
                raise self._classify_exec_error("roslin run", started)
            ended = await roslin(f"wait {swarm} --json 2>{logs}/roslin.log | tee {logs}/result.json")
        finally:
            # Harbor's timeout cancels this call but ends no process, and the swarm must not work on while it is scored.
            await roslin(f"pause {swarm}", SIGN_OFF_SECONDS)
            exported = await roslin(f"export {swarm} --format atif --out {logs}/trajectory.json", SIGN_OFF_SECONDS)
            if exported.return_code != 0:
                self.logger.warning("Roslin wrote no trajectory: %s", exported.stderr or exported.stdout)
        if fault := fault_in(ended.stdout or ""):
            raise self._classify_exec_error("roslin wait", ExecResult(stderr=fault, return_code=1))

    def populate_context_post_run(self, context: AgentContext) -> None:
        file = self.logs_dir / "trajectory.json"
        totals = Trajectory.model_validate_json(file.read_bytes()).final_metrics if file.exists() else None
        if totals is not None:
            context.n_input_tokens = totals.total_prompt_tokens
            context.n_cache_tokens = totals.total_cached_tokens
            context.n_output_tokens = totals.total_completion_tokens
            context.cost_usd = totals.total_cost_usd

    def _variables(self) -> dict[str, str]:
        """The environment of Roslin's own processes. Its clones' commands get none of it."""
        key = self.model_connection.api_key
        own = {"ROSLIN_HOME": f"{STATE}/home", "ROSLIN_CACHE": f"{STATE}/cache", "NO_COLOR": "1"}
        return own | ({KEY_VARIABLE: key} if key else {})

    def _profile(self) -> dict[str, str]:
        connection = self.model_connection
        provider = PROVIDERS.get(connection.provider or "")
        base_url = connection.user_supplied_base_url if provider else connection.candidate_base_url
        if not connection.model_id or not (provider or base_url):
            raise ValueError(
                f"Roslin cannot reach the model {self.model_name!r}. Give --model PROVIDER/ID, with one of "
                f"{', '.join(PROVIDERS)}, or add the --base-url of an OpenAI-compatible server."
            )
        if not connection.api_key and not base_url and provider != "ollama":
            raise ValueError(f"{self.model_name} needs a key. Set {connection.api_key_candidate_names[0]}.")
        profile = {
            "provider": provider or "openai",
            "id": connection.model_id,
            "base_url": base_url,
            "api_key_env": connection.api_key and KEY_VARIABLE,
        }
        return {name: value for name, value in profile.items() if value}

    async def _goal(self, instruction: str, environment: BaseEnvironment) -> dict[str, Any]:
        found = await self.exec_as_agent(environment, "printf '\\0'; pwd; printf '\\0'; env -0")
        _, folder, *settings = found.stdout.split("\0")
        connection = self.model_connection
        withheld = SHELL_VARIABLES | {KEY_VARIABLE, connection.api_key_source_name, *connection.api_key_candidate_names}
        pairs = (setting.partition("=")[::2] for setting in settings)
        variables = {name: value for name, value in pairs if name.isidentifier() and name not in withheld}
        # Roslin records what changes in its workspace, which the whole file system is too large for.
        workspace = folder.removesuffix("\n") if folder != "/\n" else f"{STATE}/workspace"
        goal = {
            "goal": instruction,
            "workspace": workspace,
            # The container's own home and variables, and jobs that are still running when the tests come.
            "sandbox": {"kind": "host", "keep": True, "env": {"TMPDIR": "/tmp", **variables}},
            "models": {"harbor": self._profile()},
            "model": "harbor",
            "prompts": "prompts",
            "memory": "off",
            "tools": ["-ask", *(["-search", "-browse"] if self.options.disable_web_search else [])],
        }
        if self.skills_dir:
            goal["skills"] = [self.skills_dir]
        if self.mcp_servers:
            goal["mcp"] = {server.name: mcp_entry(server) for server in self.mcp_servers}
        config = self.config_source or {}
        return merged(literal(goal), yaml.safe_load(config.read_bytes()) if isinstance(config, Path) else config)

    async def _write(self, environment: BaseEnvironment, name: str, content: str) -> None:
        await self._upload_config_text(environment, content=content, remote_path=f"{STATE}/{name}", filename="upload")


def pack(archive: Path) -> None:
    """Writes the built package, with a manifest from which npm installs only what Roslin needs to run."""
    if not (PACKAGE / "dist" / "cli.js").exists():
        raise FileNotFoundError(f"Roslin is not built. Run {PACKAGE}/scripts/roslin --version first.")
    manifest = json.loads((PACKAGE / "package.json").read_bytes())
    content = json.dumps(
        {key: manifest[key] for key in ("name", "version", "type", "exports", "dependencies")}
    ).encode()

    def readable(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        if ".cache" in entry.name:
            return None
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "root", "root"
        entry.mode |= 0o555 if entry.isdir() else 0o444
        return entry

    with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
        for path in (PACKAGE / "dist", PACKAGE / "configs", HERE / "install.sh"):
            tar.add(path, path.name, filter=readable)
        entry = tarfile.TarInfo("package.json")
        entry.size = len(content)
        tar.addfile(entry, BytesIO(content))


def system_prompt() -> str:
    """The shipped prompt, except that it calls the machine a container and not the user's own."""
    prompts = PACKAGE / "configs" / "prompts"
    shipped, container = ((prompts / name).read_text("utf-8") for name in ("system.md", "container.md"))
    installable = re.sub(r"\{\{\^installer\}\}.*?\{\{/installer\}\}\n?", "", shipped, flags=re.DOTALL)
    return re.sub(r"\{\{#host\}\}.*?\{\{/host\}\}\n?", lambda _: container, installable, flags=re.DOTALL)


def fault_in(output: str) -> str | None:
    """The error that ended a run, if one did. To give up, get stuck or reach a limit is no error."""
    try:
        view = json.loads(output[output.index("{") :])
    except ValueError:
        return f"Roslin gave no result. See roslin.log. {output}"
    if "error" in view:
        return view["error"]["message"]
    if view["status"] != "paused" or "--limit" in (view.get("resume") or ""):
        return None
    return None if "it is stuck" in view["reason"] else view["reason"]


def mcp_entry(server: MCPServerConfig) -> dict[str, Any]:
    if server.transport == "stdio":
        return {"command": server.command, "args": server.args}
    return {"type": "sse" if server.transport == "sse" else "http", "url": server.url}


def literal(value: Any) -> Any:
    """Escapes what a goal file would take for a placeholder."""
    if isinstance(value, dict):
        return {key: literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    return value.replace("${{", "$${{") if isinstance(value, str) else value


def merged(base: Any, override: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(override, dict)):
        return override
    return base | {key: merged(base.get(key), item) for key, item in override.items()}
