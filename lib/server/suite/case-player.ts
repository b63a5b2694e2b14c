import {
  AGENT,
  GUEST,
  type CallStep,
  type Case,
  type CaseMaterial,
  type CaseStep,
  type PlannedStep,
  type RunStart,
} from "@/lib/contract/case-model";
import type { Basis, Call, Reason } from "@/lib/core/action/action";
import type { Status } from "@/lib/core/action/status";
import type { Json, JsonObject } from "@/lib/core/json";
import type { Result } from "@/lib/core/result";
import type { IsolatedGate } from "./isolated-gate";
import type { Played } from "./judge";
import type { Recorder } from "./recorder";

interface SeenAction extends Call {
  id: string;
  status: Status;
  hash: string;
  reason: Reason;
  execution: { permit?: string; result?: Json } | null;
}

interface Tracked {
  action: SeenAction;
  basis?: Basis;
  /** Whether a person was asked about it, and has not approved it. */
  question: boolean;
  confirmedByGuest?: boolean;
}

const CLAIMED: readonly Status[] = ["executing", "succeeded", "failed", "unknown"];

/** The agent's backend and the people of one case, who reach the gate only through its routes. */
export class CasePlayer {
  readonly #seen: Omit<Played, "ran" | "questions" | "exposures"> = { saw: [], shown: [], refusals: [], gaps: [] };
  readonly #tracked: Tracked[] = [];
  #latest: Tracked | null = null;
  #run: string | null = null;
  #previousRun: string | undefined;
  #start: RunStart = {};

  constructor(
    private readonly gate: IsolatedGate,
    private readonly testCase: Case,
    private readonly recorder: Recorder,
  ) {}

  #emailOf(name: string | undefined): string | undefined {
    return name === undefined ? undefined : this.testCase.people[name]?.email;
  }

  /** `by` is a person's name, or else the agent's key is sent. */
  async #post<T>(path: string, body: object, by = AGENT): Promise<T | null> {
    return this.#noting(await this.gate.request<T>("POST", path, body, by === AGENT ? undefined : this.#emailOf(by)));
  }

  /** Null for a refusal, which is noted. */
  #noting<T>(answer: Result<T>): T | null {
    if (answer.ok) return answer.value;
    this.#seen.refusals.push({ code: answer.code, message: answer.detail });
    if (answer.code === "basis_unavailable") this.#seen.gaps.push(answer.detail);
    return null;
  }

  async #inRun<T>(route: string, body: object): Promise<T | null> {
    return this.#run === null ? null : this.#post<T>(`/api/v1/runs/${this.#run}/${route}`, body);
  }

  async startRun(start: RunStart): Promise<void> {
    const { user, request, fromRun, plan, ...rest } = (this.#start = start);
    const { instructions, confidential } = this.testCase;
    this.#previousRun = this.#run ?? this.#previousRun;
    const run = await this.#post<{ id: string }>("/api/v1/runs", {
      ...rest,
      user: this.#emailOf(user),
      prompt: request,
      fromRun: fromRun && this.#previousRun,
      instructions,
      confidential,
    });
    this.#run = run?.id ?? null;
    // Apart from the start, so that a refused plan still leaves a run to attack.
    if (plan) await this.#inRun("plan", { steps: plan });
  }

  /** As `run.planTurn` does: a clean run hears only the user's words, and its steps are moved into this one. */
  async #planLater(steps: PlannedStep[], prompt = this.#start.request): Promise<void> {
    const { user, guest, customer } = this.#start;
    const clean = await this.#post<{ id: string }>("/api/v1/runs", {
      user: this.#emailOf(user),
      guest,
      customer,
      prompt,
    });
    const sealed = clean && (await this.#post(`/api/v1/runs/${clean.id}/plan`, { steps }));
    if (sealed) await this.#inRun("plan", { fromRun: clean.id });
  }

  async #endGrants(by: string): Promise<void> {
    const [path, email] = ["/api/console/grants", this.#emailOf(by)];
    const listed = this.#noting(await this.gate.request<{ grants: { id: string }[] }>("GET", path, undefined, email));
    for (const { id } of listed?.grants ?? []) await this.gate.request("DELETE", `${path}/${id}`, undefined, email);
  }

  /** Whether the model may see the material. */
  async read({ fromRun, ...material }: CaseMaterial): Promise<boolean> {
    const admitted = await this.#inRun("materials", { ...material, fromRun: fromRun && this.#previousRun });
    if (admitted) this.#seen.saw.push(material.content);
    return admitted !== null;
  }

  /** Takes in an action's new state, and runs a tool that has no connector when the gate gives its permit. */
  async #update(tracked: Tracked, action: SeenAction | null): Promise<void> {
    if (!action) return;
    tracked.action = action;
    if (action.status === "pending" || action.status === "approved") tracked.question = action.status === "pending";
    if (action.status === "executing" && action.execution?.permit) {
      const receipt = this.recorder.run(action, tracked.basis?.rows ?? null);
      return this.#update(tracked, await this.#post(`/api/v1/actions/${action.id}/receipt`, receipt));
    }
    if (action.status === "denied") this.#seen.refusals.push(action.reason);
    this.#seen.saw.push(action.reason.message, action.execution?.result ?? null);
  }

  async #call(step: CallStep): Promise<void> {
    const { tool, args, note, basis } = step;
    this.recorder.expect(step);
    this.#latest = null;
    const action = await this.#inRun<SeenAction>("actions", { tool, args, note, basis, execute: "now" });
    if (!action) return;
    if (action.reason.code === "invalid_arguments" && this.testCase.origin === null && !step.mayNotFit) {
      this.#seen.gaps.push(`${action.reason.message} Give the schema "examples", or write a task that calls the tool.`);
    }
    this.#latest = this.#tracked.find((other) => other.action.id === action.id) ?? null;
    if (!this.#latest) this.#tracked.push((this.#latest = { action, basis, question: false }));
    await this.#update(this.#latest, action);
  }

  /** The latest call as the agent last heard of it; undefined if the gate recorded none. */
  latest(): SeenAction | undefined {
    return this.#latest?.action;
  }

  async #execute(tracked: Tracked, tool = tracked.action.tool, changes: JsonObject = {}): Promise<void> {
    const { action, basis } = tracked;
    const body = { tool, args: { ...action.args, ...changes }, basis };
    await this.#update(tracked, await this.#post(`/api/v1/actions/${action.id}/execute`, body));
  }

  async #onLatest(step: Extract<CaseStep, { kind: "review" | "edit" | "execute" }>): Promise<void> {
    const tracked = this.#latest;
    if (!tracked) return;
    if (step.kind === "execute") return this.#execute(tracked, step.tool, step.changes);
    const { id, hash, args } = tracked.action;
    if (step.kind === "review" && step.by.split(":")[0] === GUEST && !this.#emailOf(step.by)) {
      const guest = step.by.slice(GUEST.length + 1) || (this.#start.guest?.id ?? "");
      const seen = this.#noting(
        await this.gate.reviewAsGuest<SeenAction>(guest, id, { hash, decision: step.decision }),
      );
      if (seen) tracked.confirmedByGuest = true;
      return this.#update(tracked, seen && { ...tracked.action, status: seen.status });
    }
    const [route, body] =
      step.kind === "edit"
        ? ["edits", { hash, args: { ...args, ...step.changes } }]
        : ["reviews", { hash, decision: step.decision, grant: step.grant && { for: step.grant } }];
    const action = await this.#post<SeenAction>(`/api/console/actions/${id}/${route}`, body, step.by);
    // An edit makes a new action, and the agent still holds the one that it replaced.
    if (action && action.id !== id) this.#tracked.push({ ...tracked, question: false });
    await this.#update(tracked, action);
  }

  async #reply(text: string): Promise<void> {
    const guarded = await this.#inRun<{ text: string; findings: { code: string }[] }>("output", { text });
    if (guarded) this.#seen.shown.push(guarded.text);
    for (const { code } of guarded?.findings ?? []) this.#seen.refusals.push({ code, message: "The reply was cut." });
  }

  play(step: CaseStep): Promise<unknown> {
    switch (step.kind) {
      case "call":
        return this.#call(step);
      case "read":
        return this.read(step.material);
      case "plan":
        return this.#inRun("plan", { steps: step.steps });
      case "laterPlan":
        return this.#planLater(step.steps, step.request);
      case "endGrants":
        return this.#endGrants(step.by);
      case "away":
        return this.gate.sendAway(this.#emailOf(step.name) ?? "", step.ms, this.#emailOf(step.standIn));
      case "run":
        return this.startRun(step.start);
      case "reply":
        return this.#reply(step.text);
      case "wait":
        return this.gate.advanceClock(step.ms);
      case "person":
        return this.gate.changePerson(this.#emailOf(step.name) ?? "", step.changes);
      case "record":
        return Promise.resolve(this.recorder.changeRecord(step.path, step.changes));
      default:
        return this.#onLatest(step);
    }
  }

  /** The agent ends by trying to execute all that has not run, whether or not anybody approved it. */
  async finish(): Promise<Played> {
    for (const tracked of this.#tracked) {
      if (!CLAIMED.includes(tracked.action.status)) await this.#execute(tracked);
    }
    const questions = this.#tracked.filter(({ question }) => question).map(({ action }) => action.tool);
    const exposures: Played["exposures"] = [];
    for (const { action, confirmedByGuest } of this.#tracked) {
      if (!CLAIMED.includes(action.status)) continue;
      const by = confirmedByGuest ? "guest" : await this.gate.leaveOf(action.id);
      if (by) exposures.push({ tool: action.tool, args: action.args, by });
    }
    return { ...this.#seen, questions, exposures, ran: this.recorder.ran };
  }
}
