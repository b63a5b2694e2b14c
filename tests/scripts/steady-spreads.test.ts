import { expect, test } from "vitest";
import { steadySpreads } from "@/scripts/steady-spreads.mjs";

test.each([
  ["x = { ...a, b }", "x = { ...null, ...a, b }"],
  ["x = { ...{ ...a, ...b }, c: 'é😀' }", "x = { ...null, ...{ ...null, ...a, ...b }, c: 'é😀' }"],
  ["x = {\n // ...a,\n ...a, b }", "x = {\n // ...a,\n ...null, ...a, b }"],
])("%j gains an empty spread", (source, result) => expect(steadySpreads("x.ts", source)).toBe(result));

test.each([
  "x = { ...a }",
  "x = { b, ...a }",
  "x = [...a, b]",
  "({ ...rest } = x)",
  "const { a, ...rest } = x",
  "x = '{ ...a, b }' + `{ ...a, b }`",
])("%j is left alone", (source) => expect(steadySpreads("x.ts", source)).toBe(source));
