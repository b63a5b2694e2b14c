import fc from "fast-check";
import { expect, test } from "vitest";
import { empty, join, raw, sql, Sql } from "@/lib/server/db/sql";

test("values become numbered parameters, and pieces are spliced in", () => {
  const guard = sql`version = ${3}`;
  const statement = sql`UPDATE ${raw('"Run"')} SET a = ${"'; --"}${empty} WHERE b IN (${join([1, sql`${2} + 1`])}) AND ${guard}`;
  expect(statement.toStatement()).toEqual({
    text: 'UPDATE "Run" SET a = $1 WHERE b IN ($2,$3 + 1) AND version = $4',
    values: ["'; --", 1, 2, 3],
  });
});

test("a value that is shaped like a piece stays a value", () => {
  const lookalike = JSON.parse(JSON.stringify(raw("true")));
  expect(sql`SELECT ${lookalike}`.toStatement()).toEqual({ text: "SELECT $1", values: [lookalike] });
});

test("an empty list is refused", () => {
  expect(() => join([])).toThrow("empty list");
});

test("no statement gets the text of another that begins or ends alike", () => {
  const text = fc.constantFrom("", "a", "b", "ab", "$1", "null");
  const { piece } = fc.letrec<{ piece: Sql }>((tie) => ({
    piece: fc
      .tuple(text, fc.array(fc.tuple(fc.oneof({ maxDepth: 3 }, fc.nat(), tie("piece")), text), { maxLength: 3 }))
      .map(
        ([first, rest]) =>
          new Sql(
            [first, ...rest.map(([, after]) => after)],
            rest.map(([item]) => item),
          ),
      ),
  }));
  const spell = ({ texts, between }: Sql, values: unknown[]): string =>
    between.reduce<string>(
      (before, item, i) =>
        before + (item instanceof Sql ? spell(item, values) : `$${values.push(item)}`) + texts[i + 1],
      texts[0]!,
    );
  fc.assert(
    fc.property(piece, (statement) => {
      const values: unknown[] = [];
      expect(statement.toStatement()).toEqual({ text: spell(statement, values), values });
    }),
    { seed: 1, numRuns: 2000 },
  );
});
