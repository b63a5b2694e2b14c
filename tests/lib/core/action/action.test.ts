import { expect, test } from "vitest";
import { envelopeOf } from "@/lib/core/action/action";

test.each([10, 10_000])("no reader of an envelope of %i characters can change it for the next", (length) => {
  const args = { to: ["ana@example.com"], body: "x".repeat(length) };
  const action = { envelope: JSON.stringify({ args }) };
  Reflect.set(envelopeOf(action)!.args.to as string[], 0, "eve@example.net");
  expect(envelopeOf(action)!.args).toEqual(args);
});

test.each(["null", "7", "{", ""])("the stored text %j is no envelope, and does not throw", (envelope) => {
  expect(envelopeOf({ envelope })?.args).toBeUndefined();
});
