import { envelopeOf, type Action } from "@/lib/core/action/action";
import type { JsonObject } from "@/lib/core/json";
import type { Person } from "@/lib/core/people";
import { USER_SOURCE, type Policy, type Tool } from "@/lib/core/policy/policy";
import { factsUnder } from "@/lib/core/run/facts";
import type { Masking } from "@/lib/view/masking";
import type { CardProvenance, Provenance, RecipientMarks, ValueOrigins } from "@/lib/view/provenance";
import { loadFacts } from "../actions/load-holdings";
import type { Context } from "../context";
import { query, sql, type Sql } from "../db/query";
import { mapInSlices } from "../workers/slices";
import { deriveOrigins } from "./derive-origins";
import { loadReached, type Sending } from "./load-reached";
import { loadReadings, type Reading } from "./load-reading";
import { markRecipients, recipientsOf } from "./mark-recipients";
import { SUMMARY_COLUMNS, summaryOf, visibleIn, type SummaryRow } from "./visible-material";

const READ_ON_CARD = 3;
const READ_ON_SCREEN = 50;
const MAX_SEARCHED_BYTES = 16 * 2 ** 20;
const NO_READING: Reading = { asked: { kind: "not_recorded" }, read: [], moreRead: 0, outOfScope: 0, flags: [] };

// The user's own words are searched first, and then the newest material, as far as the bound allows.
const searched = (viewer: Person, { runId, position }: Action): Sql => sql`
  SELECT ${SUMMARY_COLUMNS}, m.format, CASE WHEN sum(octet_length(m.content)) OVER (
      ORDER BY m.source <> ${USER_SOURCE}, m.position DESC, m.id) <= ${MAX_SEARCHED_BYTES} THEN m.content END AS content
  FROM "Material" m JOIN "Run" r ON r.id = m."runId"
  WHERE m."runId" = ${runId} AND m.position < ${position} AND NOT m.refused AND ${visibleIn(viewer.customers)} ORDER BY m.position`;
const outOfScope = (viewer: Person, { runId, position }: Action): Sql => sql`
  SELECT FROM "Material" m JOIN "Run" r ON r.id = m."runId"
  WHERE m."runId" = ${runId} AND m.position < ${position} AND NOT m.refused AND NOT ${visibleIn(viewer.customers)} LIMIT 1`;

/** An action, and how it is shown. */
type ShownAction = Pick<Subject, "action" | "masking">;

interface Subject extends Sending {
  policy: Policy;
  tool: Tool | undefined;
  masking: Masking;
}

/** Lists and roles are those of the policy that the action was proposed under. */
async function loadSubject(ctx: Context, { action, masking }: ShownAction): Promise<Subject> {
  const policy = await ctx.directory.policyAt(action.policyVersion);
  const tool = policy.tools.get(action.tool);
  return { action, policy, tool, masking, recipients: recipientsOf(policy, tool, envelopeOf(action)?.args ?? {}) };
}

/** Masked values are sought in masked material, so that a match gives no secret away. */
async function loadOrigins(ctx: Context, viewer: Person, subject: Subject): Promise<ValueOrigins[]> {
  const { action, policy, tool, masking } = subject;
  const { runId, position } = action;
  const [rows, hidden, steps, sets] = await Promise.all([
    query<SummaryRow & { format: string; content: string | null }>(ctx.pool, searched(viewer, action)),
    query(ctx.pool, outOfScope(viewer, action)),
    ctx.db.planStep.findMany({
      where: { runId, tool: action.tool, position: { lt: position } },
      select: { args: true },
    }),
    loadFacts(ctx, runId, position),
  ]);
  const stored = rows.flatMap(({ content, format, ...row }) =>
    content === null ? [] : [{ summary: summaryOf(row, masking.text), format, content }],
  );
  const call = {
    policy,
    tool: tool && { ...tool, fields: masking.fields },
    args: masking.args ?? {},
    planned: steps.map(({ args }) => masking.data(JSON.parse(args ?? "{}") as JsonObject)),
    outOfScope: hidden.length > 0,
  };
  // A first pass tells which values are sought, so that all of them go to a worker together.
  const needles: string[] = [];
  deriveOrigins({ ...call, complete: false, search: (needle) => (needles.push(needle), []) });
  const job = { actor: viewer.email, size: stored.reduce((size, { content }) => size + content.length, 0) };
  const found = await ctx.workers.run("searchMaterial", [stored, masking.secrets, needles], job);
  return deriveOrigins({
    ...call,
    known: factsUnder(policy, sets),
    complete: found.ok && stored.length === rows.length,
    search: (needle) => (found.ok && found.value.get(needle)) || [],
  });
}

/** A recipient that holds a secret keeps its warnings, and none of its spellings. */
function maskMarks({ data }: Masking, marks: RecipientMarks): RecipientMarks {
  const value = data(marks.value);
  return value === marks.value ? marks : { ...marks, value, address: null, punycode: null };
}

async function loadMarks(
  ctx: Context,
  viewer: Person,
  subjects: readonly Subject[],
  values: readonly ValueOrigins[],
): Promise<RecipientMarks[][]> {
  const reached = await loadReached(ctx, viewer, subjects);
  return subjects.map(({ policy, recipients, masking }, i) =>
    markRecipients(policy, recipients, reached[i] ?? { recipients: new Set(), domains: new Set() }, values).map(
      (marks) => maskMarks(masking, marks),
    ),
  );
}

async function loadCards(
  ctx: Context,
  viewer: Person,
  subjects: readonly Subject[],
  most: number,
  values: readonly ValueOrigins[],
): Promise<Map<string, CardProvenance>> {
  const actions = subjects.map(({ action }) => action);
  const [readings, marks] = await Promise.all([
    loadReadings(ctx, viewer, actions, most),
    loadMarks(ctx, viewer, subjects, values),
  ]);
  return new Map(actions.map(({ id }, i) => [id, { ...(readings.get(id) ?? NO_READING), recipients: marks[i] ?? [] }]));
}

/** By action id, in a fixed number of queries and with no search. The caller has checked that the viewer may see them. */
export async function loadCardProvenance(
  ctx: Context,
  viewer: Person,
  shown: readonly ShownAction[],
): Promise<Map<string, CardProvenance>> {
  return loadCards(ctx, viewer, await mapInSlices(shown, (each) => loadSubject(ctx, each)), READ_ON_CARD, []);
}

/** Where an action came from, as far as the viewer's scope goes. The caller has checked that the viewer may see it. */
export async function loadProvenance(ctx: Context, viewer: Person, shown: ShownAction): Promise<Provenance> {
  const subject = await loadSubject(ctx, shown);
  const values = await loadOrigins(ctx, viewer, subject);
  const cards = await loadCards(ctx, viewer, [subject], READ_ON_SCREEN, values);
  return { ...NO_READING, recipients: [], ...cards.get(shown.action.id), values };
}

/** The marks that the review screen gives an action's recipients. Only an outside recipient costs a query. */
export async function loadRecipientMarks(ctx: Context, viewer: Person, shown: ShownAction): Promise<RecipientMarks[]> {
  const subject = await loadSubject(ctx, shown);
  const values = subject.recipients.some(({ outside }) => outside) ? await loadOrigins(ctx, viewer, subject) : [];
  return (await loadMarks(ctx, viewer, [subject], values)).flat();
}
