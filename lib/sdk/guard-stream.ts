import { CountersignError } from "./errors.js";
import type { GuardedReply } from "./wire.js";

/** The gate's longest confidential passage (six words of 32), so that one is whole before its start is shown. */
export const LETTERS_HELD_BACK = 192;
const SMALLEST_STEP = 48;
const MARKUP = /[[\]<`|]/;
/** `[label]` may yet become a link or an image through a definition anywhere below, and a comment may close there. */
const OPEN_ENDED = /\](?!\()|<[!?]/;

interface Cut {
  at: number;
  /** How many letters of prose stand before it. */
  letters: number;
}

/** The places up to which later text cannot change how a reply reads: between blocks, and between plain words. */
function cutsIn(text: string): Cut[] {
  const cuts: Cut[] = [];
  let letters = 0;
  let inMarkup = false;
  for (const { 0: whole, 1: word = "", 2: space = "", index } of text.matchAll(/(?<!\S)(\S+)(\s+)/g)) {
    if (OPEN_ENDED.test(word)) break;
    if (!/[/&]|\]\(/.test(word)) letters += word.replace(/[^\p{L}\p{N}]/gu, "").length;
    inMarkup = (inMarkup || MARKUP.test(word)) && !/\n[ \t\r]*\n/.test(space);
    if (!inMarkup) cuts.push({ at: index + whole.length, letters });
  }
  return cuts;
}

/**
 * Passes a reply on a little behind the model. Each piece is shown only after the gate has found nothing in all the
 * text up to some words beyond it. After a finding the rest is held, and guarded whole.
 */
export async function* guardStream(
  chunks: AsyncIterable<string>,
  guard: (text: string, partial?: true) => Promise<GuardedReply>,
): AsyncGenerator<string, GuardedReply> {
  let text = "";
  let shown = 0;
  let nextLookAt = SMALLEST_STEP;
  for await (const chunk of chunks) {
    text += chunk;
    if (text.length < nextLookAt) continue;
    // Steps grow with the reply, so that the text sent to the gate stays proportional to its length.
    nextLookAt = text.length + Math.max(SMALLEST_STEP, text.length / 16);
    const cuts = cutsIn(text);
    const last = cuts.at(-1);
    const safe = last && cuts.findLast(({ letters }) => letters <= last.letters - LETTERS_HELD_BACK);
    if (!safe || safe.at <= shown) continue;
    const passed = await guard(text.slice(0, last.at), true);
    if (passed.findings.length > 0) {
      nextLookAt = Infinity;
      continue;
    }
    // The gate leaves off a quotation of the instructions that may yet grow too long.
    const end = Math.min(safe.at, passed.text.length);
    if (end > shown) yield text.slice(shown, end);
    shown = Math.max(shown, end);
  }

  const reply = await guard(text);
  if (!reply.text.startsWith(text.slice(0, shown))) {
    const message =
      "The end of the reply made its start unsafe, so the rest is not shown. Take the reply off the screen.";
    throw new CountersignError("reply_retracted", message);
  }
  if (reply.text.length > shown) yield reply.text.slice(shown);
  return reply;
}
