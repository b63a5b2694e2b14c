import { expect, test } from "vitest";
import { safeCause } from "@/lib/core/action/cause";
import { MASK } from "@/lib/core/policy/fields";
import { policyOf } from "../scene";

const tool = policyOf(`
version: 1
tools:
  reset:
    effect: write
    parameters: { type: object }
    fields: { old: { role: secret }, new: { role: secret } }
`).tools.get("reset");

test.each([
  ["that starts with another", { old: "winter", new: "winter-2026!" }, "winter-2026!"],
  ["in JSON's spelling", { new: 'say "when"\\' }, 'say \\"when\\"\\\\'],
  ["in a URL", { new: "a b&c=d" }, "a%20b%26c%3Dd"],
  ["in a form", { new: "a b&c=d" }, "a+b%26c%3Dd"],
  ["that is a short number", { new: 4711 }, "4711"],
  ["that is a number inside an object", { new: { pin: 4711 } }, "4711"],
])("a failure's cause hides an echoed secret %s", (_, args, echo) => {
  expect(safeCause(tool, args, `Refused: ${echo}.`)).toBe(`Refused: ${MASK}.`);
});
