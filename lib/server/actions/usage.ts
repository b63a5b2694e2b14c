import { DAY_MS } from "@/lib/contract/periods";
import { storedCharge, type Action } from "@/lib/core/action/action";
import { isOpen } from "@/lib/core/action/status";
import { digestOf } from "@/lib/core/digest";
import { countsToward, isPlain, subtotalsOf, totalOf, type Subtotal } from "@/lib/core/limit/charge";
import type { Counter, Usage } from "@/lib/core/limit/limits";
import type { Tool } from "@/lib/core/policy/policy";
import type { Context } from "../context";
import type { Tally } from "../db/commit";
import { arrayOf, sql, withDates, type Sql } from "../db/query";
import { load, type Loaded } from "../db/transact";
import type { Write } from "../db/write";
import { ALLOWANCE_HOLD, type AllowanceHold } from "../operations/allowance-hold";

/**
 * Charges are added up in periods of each of these lengths. A window is then the sum of a few long periods and, at its
 * old end, ever shorter ones: exact to the millisecond, at a cost that does not grow with the actions in it.
 */
const PERIODS_MS = [1, 10_000, 600_000, 36_000_000];
const LONGEST_WINDOW_MS = 367 * DAY_MS;
const END_OF_TIME = Date.UTC(9999, 0);

const keyOf = (tool: string, subject: string): string => digestOf([tool, subject]).slice(-24);

/** Adds an action's charge to the totals; with a `sign` of -1, takes it back. */
export function chargeWrites(action: Action, sign: 1 | -1 = 1): Write[] {
  const charge = storedCharge(action);
  if (!charge) return [];
  const at = action.createdAt.getTime();
  const rows = charge.subjects.flatMap((subject) =>
    PERIODS_MS.flatMap((periodMs) => {
      const period = { key: keyOf(action.tool, subject), periodMs, startsAt: new Date(at - (at % periodMs)) };
      return subtotalsOf(charge, sign).map((part) => ({ ...period, byAllowance: charge.byAllowance, ...part }));
    }),
  );
  return [{ addTo: "Subtotal", rows }];
}

export async function dropOldSubtotals({ db }: Context): Promise<void> {
  await db.subtotal.deleteMany({ where: { startsAt: { lt: new Date(Date.now() - LONGEST_WINDOW_MS) } } });
}

/** The stretches of periods that together hold everything from `since` on. */
function rangesFrom(since: number): { periodMs: number; from: Date; until: Date }[] {
  const roundUp = (ms: number): Date => new Date(Math.ceil(since / ms) * ms);
  return PERIODS_MS.map((periodMs, i) => {
    const longer = PERIODS_MS[i + 1];
    return { periodMs, from: roundUp(periodMs), until: longer ? roundUp(longer) : new Date(END_OF_TIME) };
  });
}

export interface UsageQuery {
  tool: Tool;
  counters: readonly Counter[];
  now: Date;
  /** An action that counts toward nothing here: the one that an edit replaces, or the one that is being claimed. */
  except?: string;
}

const startOf = ({ limit }: Counter, now: Date): number => now.getTime() - limit.perMs + 1;

/** The subtotals of each counter, and the charges among them that no longer count but have yet to be taken back. */
function selectCharged(counters: readonly Counter[], { tool, now, except = "" }: UsageQuery): Sql {
  const ranges = counters.flatMap((counter, index) => {
    const which = { index, key: keyOf(tool.name, counter.subject), ofAllowance: counter.ofAllowance };
    return rangesFrom(startOf(counter, now)).map((range) => ({ ...which, ...range }));
  });
  const charged = sql`SELECT json_build_object('id', id, 'status', status, 'charge', charge, 'createdAt', "createdAt") FROM "Action"`;
  return sql`ARRAY(SELECT json_build_object('index', c.index, 'rules', s.rules, 'rule', s.rule, 'count', s.count, 'amount', s.amount::text)
      FROM json_to_recordset(${JSON.stringify(ranges)}::json)
        AS c (index int, key text, "ofAllowance" bool, "periodMs" int, "from" timestamptz, until timestamptz),
      LATERAL (SELECT rules, rule, sum(count) AS count, sum(amount) AS amount FROM "Subtotal"
        WHERE key = c.key AND "periodMs" = c."periodMs" AND "startsAt" >= c."from" AND "startsAt" < c.until
          AND ("byAllowance" OR NOT c."ofAllowance") GROUP BY rules, rule) s) AS subtotals, ${ALLOWANCE_HOLD} AS hold,
    ARRAY(${charged} WHERE "dueAt" <= ${now} AND id <> ${except} AND (tool = ${tool.name} AND charge IS NOT NULL) IS TRUE
      UNION ALL ${charged} WHERE id = ${except}) AS lapsed`;
}

/** The run's own version orders the users of a limit by run. Customers, or an argument's values, share one tally. */
function tallyKeyOf(tool: Tool, { limit, subject }: Counter): string | null {
  if (limit.by === "run") return null;
  return JSON.stringify([tool.name, limit.by === "user" || limit.by === "agent" ? subject : limit.by]);
}

interface Row extends Loaded {
  subtotals: (Subtotal & { index: number })[];
  lapsed: Pick<Action, "status" | "charge" | "createdAt">[];
  hold: AllowanceHold | null;
  versions: number[];
}

export interface LoadedUsage {
  usage: Usage;
  /** The guards of a commit that adds to these counters; those of allowances only if one covers the call. */
  tallies(byAllowance: boolean): Tally[];
}

/** Reads those of the counters that are kept as subtotals, and the versions of their tallies, in one snapshot. */
export async function loadUsage(ctx: Pick<Context, "loads">, query: UsageQuery): Promise<LoadedUsage> {
  const { tool, now } = query;
  const counters = query.counters.filter((counter) => !isPlain(counter));
  const keysOf = (some: readonly Counter[]): string[] =>
    [...new Set(some.flatMap((counter) => tallyKeyOf(tool, counter) ?? []))].sort();
  const keys = keysOf(counters);
  const row = await load<Row>(
    ctx,
    sql`${selectCharged(counters, query)},
      ${arrayOf(keys.map((key) => sql`coalesce((SELECT version FROM "Tally" WHERE key = ${key}), 0)`))}::int[] AS versions`,
  );
  const lapsed = row.lapsed.filter(({ status }) => isOpen(status)).map(withDates);

  const usage: Usage = (wanted) => {
    const isWanted = ({ limit, subject }: Counter): boolean => limit === wanted.limit && subject === wanted.subject;
    const index = counters.findIndex(isWanted);
    if (index < 0) throw new Error("A decision asked for a counter that was not read.");
    if (wanted.ofAllowance && row.hold && startOf(wanted, now) <= row.hold.since) return String(wanted.limit.max + 1);
    const takenBack = lapsed.flatMap((action) => {
      const charge = action.createdAt.getTime() >= startOf(wanted, now) && storedCharge(action);
      return charge && countsToward(charge, wanted) ? subtotalsOf(charge, -1) : [];
    });
    return totalOf(tool, wanted.limit, [...row.subtotals.filter((each) => each.index === index), ...takenBack]);
  };
  const tallies = (byAllowance: boolean): Tally[] =>
    keysOf(counters.filter(({ ofAllowance }) => byAllowance || !ofAllowance)).map((key) => {
      return { key, version: row.versions[keys.indexOf(key)] ?? 0 };
    });
  return { usage, tallies };
}
