import type { Status } from "@/lib/core/action/status";
import { hasRole, type Person } from "@/lib/core/people";
import type { Count } from "@/lib/view/view";
import type { Context } from "../context";
import { empty, join, query, queryOne, sql, type Sql } from "../db/query";

export const PAGE_SIZE = 25;

/** A list of actions, as the sources whose union it is. Each names its actions `a`, and is read along an index. */
export type Queue = Source[];

interface Source {
  from: Sql;
  where: Sql;
  order?: [time: Sql, id: Sql];
}

const ACTIONS = sql`"Action" a`;

export function reviewedBy(person: Person): Queue {
  const from = sql`"Facet" f JOIN ${ACTIONS} ON a.id = f."actionId"`;
  const where = sql`f.kind = 'reviewer' AND f.value = ${person.id}`;
  return [{ from, where, order: [sql`f."createdAt"`, sql`f."actionId"`] }];
}

/** The unknown outcomes that this person may settle. A read has changed nothing, whatever became of it. */
export function unknownTo(person: Person): Queue {
  const theirs = hasRole(person, "admin") ? empty : sql`AND ${person.id} = ANY (a."reviewerIds" || a."userId")`;
  return [{ from: ACTIONS, where: sql`a.status = 'unknown' AND a.effect <> 'read' ${theirs}` }];
}

export function historyOf(person: Person, { status, reads }: { status?: Status; reads: boolean }): Queue {
  const ofStatus = status ? sql`AND a.status = ${status}` : empty;
  const ofEffect = reads ? empty : sql`AND a.effect IS DISTINCT FROM 'read'`;
  const sources = [{ from: ACTIONS, where: sql`a."userId" = ${person.id}` }, ...reviewedBy(person)];
  return sources.map((source) => ({ ...source, where: sql`${source.where} ${ofStatus} ${ofEffect}` }));
}

/** One page of a queue, the newest first. */
export async function loadPage(
  ctx: Context,
  queue: Queue,
  cursor?: string,
): Promise<{ ids: string[]; next: string | null }> {
  const selects = queue.map(({ from, where, order: [by, id] = [sql`a."createdAt"`, sql`a.id`] }) => {
    const after = cursor
      ? sql`AND (${by}, ${id}) < (SELECT "createdAt", id FROM "Action" WHERE id = ${cursor})`
      : empty;
    return sql`(SELECT a."createdAt", a.id FROM ${from} WHERE ${where} ${after}
      ORDER BY ${by} DESC, ${id} DESC LIMIT ${PAGE_SIZE + 1})`;
  });
  const rows = await query<{ id: string }>(
    ctx.db,
    sql`SELECT id FROM (${join(selects, " UNION ")}) found ORDER BY "createdAt" DESC, id DESC LIMIT ${PAGE_SIZE + 1}`,
  );
  const ids = rows.slice(0, PAGE_SIZE).map(({ id }) => id);
  return { ids, next: rows.length > PAGE_SIZE ? (ids.at(-1) ?? null) : null };
}

export async function loadCount(ctx: Context, queue: Queue): Promise<Count> {
  const selects = queue.map(({ from, where }) => sql`SELECT a.id FROM ${from} WHERE ${where}`);
  const { count } = await queryOne<{ count: number }>(
    ctx.db,
    sql`SELECT count(*)::int AS count FROM (${join(selects, " UNION ")}) found`,
  );
  return { count, more: false };
}
