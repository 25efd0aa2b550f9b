import { type Env, type Progress, secretsIn } from "@roslin/machine";
import { type Model, resolveModel } from "@roslin/models";
import { Memo, type ModelProfile, Redactor, RoslinError } from "@roslin/protocol";

/** The models that this worker's environment gives access to. */
export class Endpoints {
  /** Masks every key of the environment, and every one that a profile has named. */
  redactor: Redactor;
  private readonly resolved = new Memo<Model | null>();
  private readonly keyNames = new Set<string>();

  constructor(
    private readonly env: Env,
    private readonly progress: Progress,
  ) {
    this.redactor = new Redactor(secretsIn(env));
  }

  /** With `priced`, a model whose cost cannot be counted is refused: a dollar limit on it would limit nothing. */
  async resolve(profile: ModelProfile | null, priced: boolean): Promise<Model | null> {
    const { env } = this;
    if (profile?.apiKeyEnv && !this.keyNames.has(profile.apiKeyEnv)) {
      this.keyNames.add(profile.apiKeyEnv);
      this.redactor = new Redactor(secretsIn(env, [...this.keyNames]));
    }
    const model = await this.resolved
      .get(keyOf(profile), () => resolveModel(profile, env, this.progress))
      .catch((error: Error) => {
        throw new RoslinError("setup", this.redactor.text(error.message));
      });
    // A swarm stores the profile with its choices pinned, and asks for it again under that.
    if (model) void this.resolved.get(keyOf(model.endpoint.profile), async () => model);
    if (!priced || !model || model.endpoint.cost) return model;
    const fix = 'Give it a profile under "models" with "price: {input: …, output: …}", or limit "tokens" instead.';
    throw new RoslinError(
      "setup",
      `The "usd" limit cannot be kept, because the price of ${model.name} is unknown. ${fix}`,
    );
  }
}

function keyOf(profile: ModelProfile | null): string {
  return JSON.stringify(profile);
}
