import type { ReceiptBody } from "@/lib/contract/agent";
import type { WireAction } from "@/lib/contract/values";
import { envelopeOf, groundsOf } from "@/lib/core/action/action";
import { safeCause } from "@/lib/core/action/cause";
import { awaitsReceipt, describeOutcome, finished } from "@/lib/core/action/transitions";
import { canonical } from "@/lib/core/json";
import { JsonText } from "@/lib/core/json-text";
import type { Tool } from "@/lib/core/policy/policy";
import { notFound, ok, refuse, type Result } from "@/lib/core/result";
import { keepFacts } from "@/lib/core/run/facts";
import { recordedName, requesterOf } from "@/lib/core/run/requester";
import { admit, asWithheld, deriveArrival, isMereError, nextPosition, scopeToday } from "@/lib/core/run/run";
import type { Receipt } from "../connectors/connectors";
import type { Context } from "../context";
import { refusing, type Verdict } from "../db/transact";
import type { Directory } from "../directory";
import { GATE, type AgentCaller } from "../http/caller";
import { materialChange, type MaterialChange } from "../runs/material-change";
import { traced } from "../tracing/traced";
import { rememberLast } from "../workers/remember";
import type { ActionFacts } from "./action-record";
import { changeAction, eventOf, updateAction } from "./change-action";
import { presentToAgent } from "./present-action";
import { receiptDigestOf, type ReadResult, type ResultTerms } from "./read-result";

/** A receipt whose result is its RFC 8785 text, with the reader that one request keeps across its rounds. */
interface Report extends Omit<Receipt, "result"> {
  json: string | undefined;
  /** A model can read its hook's key, and so could report any result. */
  unvouched?: boolean;
  read(terms: ResultTerms): Promise<Result<ReadResult | null>>;
}

function reportOf(ctx: Context, actor: string, { result, ...receipt }: Receipt): Report {
  const json = result === undefined ? undefined : JsonText.of(result).text;
  if (json === undefined) return { ...receipt, json, read: () => Promise.resolve(ok(null)) };
  const job = { actor, size: json.length };
  return { ...receipt, json, read: rememberLast((terms) => ctx.workers.run("readResult", [json, terms], job)) };
}

function isRepeat({ action }: ActionFacts, report: Report): boolean {
  return action.receiptDigest !== null && action.receiptDigest === receiptDigestOf(report, report.json);
}

function sourcesOf(tool: Tool | undefined): Pick<ResultTerms, "owner" | "facts"> {
  const owner = tool?.owner ?? null;
  return {
    owner: owner && { is: owner.is.source, each: owner.kind === "each" ? owner.each.source : undefined },
    facts: [...(tool?.facts ?? [])].map(([kind, { source }]) => [kind, source]),
  };
}

/** Records an outcome. The result becomes material, as far as it is in the user's scope today. */
async function finish(
  ctx: Context,
  directory: Directory,
  facts: ActionFacts,
  receipt: Report,
  from: { actor: string; by: "receipt" | "connector" },
): Promise<Verdict<WireAction>> {
  const { action, run, now } = facts;
  const { outcome, json = "" } = receipt;
  const user = requesterOf(directory.people, run);
  if (!user) return { answer: notFound("action") };
  // The terms that the action ran under say who owns its result, even if the policy has moved on since.
  const tool = await ctx.directory.toolOf(action);
  const args = envelopeOf(action)?.args ?? {};
  const scope = scopeToday(run, user);
  const source = tool?.source ?? action.tool;
  const clean = !admit(directory.policy, run, deriveArrival(directory.policy, run, { source, customers: [] })).tainted;
  const sources = { ...sourcesOf(tool), ...(receipt.unvouched && { facts: [] }) };
  const reading = await receipt.read({ outcome, reference: receipt.reference, args, scope, clean, ...sources });
  if (!reading.ok) return { answer: reading };
  const read = reading.value;
  const withheld = read !== null && read.visible === null;

  const arrival = deriveArrival(directory.policy, run, { source, customers: read?.customers ?? [] });
  const kept = isMereError({ withheld, by: from.by, outcome }) ? null : (read?.withheld ?? null);
  const admitted = admit(directory.policy, run, kept ? asWithheld(arrival) : arrival);
  const { run: after, sets } = tool && read ? keepFacts(admitted, tool, args, read.facts) : { run: admitted, sets: [] };
  const entry = { ...from, run: after, position: nextPosition(run), now, user: recordedName(user), scope, arrival };
  const details = { actionId: action.id };
  const visible = read?.visible;
  const shown = visible
    ? materialChange({ ...entry, details, json: visible.json ?? json, description: visible, refused: false })
    : null;
  const foreign =
    kept &&
    materialChange({
      ...entry,
      details,
      arrival: { ...arrival, customers: [] },
      json: "[]",
      description: kept,
      refused: true,
    });
  const materials = [shown, foreign].filter((material): material is MaterialChange => material !== null);

  const own = from.by === "receipt" ? read?.cause : undefined;
  const words = [receipt.cause, tool?.owner ? undefined : receipt.serviceError, own].filter(Boolean).join(" ");
  const reference = withheld && from.by === "connector" ? undefined : receipt.reference;
  const patch = {
    ...finished(outcome, describeOutcome(outcome, safeCause(tool, args, words) || undefined), now),
    reference: reference === undefined ? action.reference : safeCause(tool, args, reference),
    resultId: shown?.material.id ?? null,
    withheld,
    receiptDigest: read?.receiptDigest ?? receiptDigestOf(receipt),
  };
  const { record, change } = updateAction(ctx, facts, patch, after);
  const place = { runId: run.id, position: nextPosition(run), actionId: action.id };
  const factRows = sets.map(({ values, ...set }) => ({ ...place, ...set, content: canonical(values) }));
  const more = { outcome, by: from.by, receipt: patch.receiptDigest, result: shown?.material.digest, withheld };
  return {
    change: {
      ...change,
      writes: [...change.writes, ...materials.flatMap(({ writes }) => writes), { insert: "FactSet", rows: factRows }],
      events: [eventOf(record.action, "execution.finished", from.actor, more), ...materials.map(({ event }) => event)],
    },
    answer: ok(presentToAgent(ctx, directory, { ...record, result: shown?.material ?? null })),
  };
}

/** The backend's receipt. A late one settles an action that had become unknown. */
function takeReceipt(ctx: Context, caller: AgentCaller, id: string, body: ReceiptBody): Promise<Result<WireAction>> {
  const { actor } = caller;
  const report = { ...reportOf(ctx, actor, body), unvouched: caller.ownKey !== null };
  return changeAction<WireAction>(ctx, caller, { id }, (facts, directory) => {
    const { action } = facts;
    const byBackend = !groundsOf(action).connector;
    const present = (): WireAction => presentToAgent(ctx, directory, facts);
    if (byBackend && isRepeat(facts, report)) return { answer: ok(present()) };
    if (byBackend && awaitsReceipt(facts.action))
      return finish(ctx, directory, facts, report, { actor, by: "receipt" });
    const why = byBackend
      ? `This action is ${action.status}, and awaits no receipt.`
      : "The gate runs this tool itself.";
    return refusing(refuse("not_executing", why, { action: present() }), eventOf(action, "receipt.refused", actor));
  });
}

/** What a connector answered. If a person has settled the action meanwhile, their finding stands and this is only logged. */
function recordAnswer(ctx: Context, id: string, receipt: Receipt): Promise<Result<WireAction>> {
  const { actor } = GATE;
  const report = reportOf(ctx, id, receipt);
  return changeAction<WireAction>(ctx, GATE, { id }, (facts, directory) => {
    const answer = ok(presentToAgent(ctx, directory, facts));
    if (isRepeat(facts, report)) return { answer };
    if (awaitsReceipt(facts.action)) return finish(ctx, directory, facts, report, { actor, by: "connector" });
    const late = { code: "not_executing", outcome: receipt.outcome };
    return { answer, change: { events: [eventOf(facts.action, "receipt.refused", actor, late)] } };
  });
}

/** Nobody can send a connector's result again, so where it cannot be read the outcome is recorded without it. */
export async function recordConnectorReceipt(ctx: Context, id: string, receipt: Receipt): Promise<Result<WireAction>> {
  const recorded = await recordAnswer(ctx, id, receipt);
  if (recorded.ok || receipt.result === undefined) return recorded;
  const cause = `${receipt.cause ?? ""} The gate could not read the service's reply, and did not keep it.`.trim();
  return recordAnswer(ctx, id, { outcome: receipt.outcome, cause });
}

export const recordReceipt = traced("receipt", takeReceipt);
