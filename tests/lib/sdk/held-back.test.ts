import { expect, test } from "vitest";
import { WORDS_IN_A_ROW } from "@/lib/core/reply/find-repeats";
import { MAX_WORD } from "@/lib/core/reply/words";
import { LETTERS_HELD_BACK } from "@/lib/sdk/guard-stream";

test("a guarded stream holds back as much as the gate's longest confidential passage", () => {
  expect(LETTERS_HELD_BACK).toBeGreaterThanOrEqual(WORDS_IN_A_ROW * MAX_WORD);
});
