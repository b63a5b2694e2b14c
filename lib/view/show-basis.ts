import type { Basis } from "@/lib/core/action/action";
import { diffBasis } from "./diff-basis";
import { dataMasker, maskBasis, type MaskTerms } from "./masking";
import type { BasisView } from "./view";
import { countHiddenInBasis } from "./warnings";

// A stored basis may be many megabytes, so these can be run in a worker.

const FIRST_ROWS = 5;

function read(content: string, terms: MaskTerms): Basis {
  return maskBasis({ data: dataMasker(terms) }, JSON.parse(content) as Basis);
}

/** What a screen shows of a basis, and of how a later reading of it differs. */
export function showBasis(content: string, later: string | null, terms: MaskTerms): Omit<BasisView, "from"> {
  const frozen = read(content, terms);
  return {
    ...frozen,
    rows: frozen.rows.slice(0, FIRST_ROWS),
    rowCount: frozen.rows.length,
    hiddenCharacters: countHiddenInBasis(frozen),
    change: later === null ? null : diffBasis(frozen, read(later, terms)),
  };
}

/** The JSON of all its rows. */
export function showWholeBasis(content: string, terms: MaskTerms): string {
  return JSON.stringify(read(content, terms));
}
