import { type Env, secretsIn, sourceOf } from "@roslin/machine";
import { type Endpoint, resolveModel } from "@roslin/models";
import { Memo, type ModelProfile, Redactor, RoslinError } from "@roslin/protocol";

/** The models that this worker's environment gives access to. */
export class Endpoints {
  /** Masks every key of the environment, and every one that a profile has named. */
  redactor: Redactor;
  private readonly resolved = new Memo<Endpoint | null>();
  private readonly keyNames = new Set<string>();

  constructor(private readonly env: Env) {
    this.redactor = new Redactor(secretsIn(env));
  }

  /** With `priced`, a model whose cost cannot be counted is refused: a dollar limit on it would limit nothing. */
  async resolve(profile: ModelProfile | null, priced: boolean): Promise<Endpoint | null> {
    const { env } = this;
    if (profile?.apiKeyEnv && !this.keyNames.has(profile.apiKeyEnv)) {
      this.keyNames.add(profile.apiKeyEnv);
      this.redactor = new Redactor(secretsIn(env, [...this.keyNames]));
    }
    const keyring = { env, sourceOf: (name: string) => sourceOf(name, env) };
    const endpoint = await this.resolved
      .get(JSON.stringify(profile), () => resolveModel(profile, keyring))
      .catch((error: Error) => {
        throw new RoslinError("setup", this.redactor.text(error.message));
      });
    if (!priced || !endpoint || endpoint.price) return endpoint;
    const fix = 'Give it a profile under "models" with "price: {input: …, output: …}", or limit "tokens" instead.';
    throw new RoslinError(
      "setup",
      `The "usd" limit cannot be kept, because the price of ${endpoint.name} is unknown. ${fix}`,
    );
  }
}
