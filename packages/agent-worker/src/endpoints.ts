import { Memo, Redactor, RoslinError } from "@roslin/base";
import { type MeteredEmbedder, type Model, openEmbedder, resolveModel } from "@roslin/models";
import type { ModelProfile } from "@roslin/protocol";
import { type Env, keyFor, type Progress, plainEnvironment, secretsIn, secretVariables } from "@roslin/system";

/** The models and embedders that this worker's environment gives access to, and the secrets that go with them. */
export class Endpoints {
  /** Masks every secret of the environment, and every one that a goal, a profile or a tool has named. */
  readonly redactor: Redactor;
  /** Whether its keys may be sent to an address that a goal names. */
  sharesKeys = true;
  private readonly embedders = new Memo<MeteredEmbedder>();
  private readonly resolved = new Memo<Model | null>();

  constructor(
    readonly env: Env,
    private readonly progress: Progress,
  ) {
    this.redactor = new Redactor(secretsIn(env));
  }

  /** With `priced`, a model of unknown price is refused, because a dollar limit could not be enforced on it. */
  async resolve(profile: ModelProfile | null, priced: boolean): Promise<Model | null> {
    const env = this.envFor(profile?.baseUrl);
    this.maskKeyOf(profile);
    const model = await this.resolved
      .get(keyOf(profile), () => resolveModel(profile, env, this.progress))
      .catch((error: Error) => {
        throw new RoslinError("setup", this.redactor.text(error.message));
      });
    // A swarm stores the profile with its choices pinned, and asks for it again under that.
    if (model) void this.resolved.get(keyOf(model.endpoint.profile), async () => model);
    for (const secret of model?.endpoint.secrets ?? []) this.redactor.add(secret);
    if (!priced || !model || model.endpoint.pricing) return model;
    throw unpriced(model.name);
  }

  async embedder(profile: ModelProfile): Promise<MeteredEmbedder> {
    this.maskKeyOf(profile);
    const open = () => openEmbedder(profile, this.envFor(profile.baseUrl), this.progress);
    const embedder = await this.embedders.get(keyOf(profile), open);
    for (const secret of embedder.secrets ?? []) this.redactor.add(secret);
    return embedder;
  }

  /** The variables to use for a request. `address` is set if the goal chose where the request goes. */
  envFor(address: string | undefined): Env {
    return address === undefined || this.sharesKeys ? this.env : plainEnvironment(this.env);
  }

  /** The secrets in a text, by the names of their variables. Undefined if it has none. */
  secretsIn(text: string): Record<string, string> | undefined {
    const found = this.redactor.foundIn(text);
    const nameOf = (secret: string) =>
      secretVariables(this.env).find(({ value }) => value === secret)?.name ?? `SECRET_${keyFor(secret).slice(0, 4)}`;
    return found.length === 0 ? undefined : Object.fromEntries(found.map((secret) => [nameOf(secret), secret]));
  }

  private maskKeyOf(profile: ModelProfile | null): void {
    this.redactor.add(this.env[profile?.apiKeyEnv ?? ""]?.trim() ?? "");
  }
}

function keyOf(profile: ModelProfile | null): string {
  return JSON.stringify(profile);
}

export function unpriced(name: string): RoslinError {
  const fix = 'Give it a profile under "models" with "price: {input: …, output: …}", or limit "tokens" instead.';
  return new RoslinError("setup", `The "usd" limit cannot be kept, because the price of ${name} is unknown. ${fix}`);
}
