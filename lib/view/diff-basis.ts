import type { Basis } from "@/lib/core/action/action";
import { canonical, sameJson, type Json } from "@/lib/core/json";
import { missingFrom } from "./diff-arguments";
import { documentIn } from "./diff/find-diffs";

const LISTED = 50;

/** A row that was added has no `before`, and one that was removed no `after`. Cells follow `columns`. */
export interface RowChange {
  before?: Json[];
  after?: Json[];
}

export interface BasisChange {
  title: string | null;
  addedColumns: string[];
  removedColumns: string[];
  /** The columns that both have. */
  columns: string[];
  /** The first few of the rows that differ. */
  rows: RowChange[];
  counts: { changed: number; added: number; removed: number };
  /** Nothing differs but the order of rows or columns. */
  reordered: boolean;
  /** Both texts, where the basis is a document such as a file. `rows` is then empty. */
  texts?: { before: string; after: string };
}

export type ShownChange = BasisChange | "not_compared";

function project(basis: Basis, columns: string[]): Json[][] {
  const positions = new Map(basis.columns.map((name, i) => [name, i]));
  return basis.rows.map((row) => columns.map((name) => row[positions.get(name) ?? -1] ?? null));
}

/** Rows carry no key, so two are taken for one row when they agree in the column that pairs most of them. */
function pairRows(gone: Json[][], come: Json[][], width: number): RowChange[] {
  const keyed = (rows: Json[][], column: number): Map<string, Json[]> =>
    new Map(rows.map((row) => [canonical(row[column]), row]));
  let best = new Map<Json[], Json[]>();
  for (let column = 0; column < width && best.size < Math.min(gone.length, come.length); column++) {
    const later = keyed(come, column);
    const pairs = new Map<Json[], Json[]>();
    for (const [key, row] of keyed(gone, column)) {
      const match = later.get(key);
      if (match) pairs.set(row, match);
    }
    if (pairs.size > best.size) best = pairs;
  }
  const paired = new Set(best.values());
  return [
    ...gone.map((before) => ({ before, after: best.get(before) })),
    ...come.filter((row) => !paired.has(row)).map((after) => ({ after })),
  ];
}

/** How the data that stood at execution differs from the frozen basis. */
export function diffBasis(frozen: Basis, found: Basis): BasisChange {
  const removedColumns = missingFrom(found.columns, frozen.columns);
  const addedColumns = missingFrom(frozen.columns, found.columns);
  const columns = missingFrom(removedColumns, frozen.columns);
  const [before, after] = [project(frozen, columns), project(found, columns)];
  const [was, is] = [documentIn(frozen), documentIn(found)];
  const texts = was !== null && is !== null && was !== is ? { before: was, after: is } : undefined;
  const rows = pairRows(missingFrom(after, before), missingFrom(before, after), columns.length);
  const added = rows.filter((row) => !row.before).length;
  const removed = rows.filter((row) => !row.after).length;
  const title = found.title === frozen.title ? null : found.title;
  const differs = title !== null || rows.length + addedColumns.length + removedColumns.length > 0;
  return {
    title,
    addedColumns,
    removedColumns,
    columns,
    rows: texts ? [] : rows.slice(0, LISTED),
    texts,
    counts: { changed: rows.length - added - removed, added, removed },
    reordered: !differs && !sameJson(frozen, found),
  };
}
