import type { Basis } from "@/lib/core/action/action";
import { diffBasis, type BasisChange } from "./diff-basis";
import { dataMasker, maskBasis, type MaskTerms } from "./masking";
import type { BasisView } from "./view";
import { countHiddenInBasis } from "./warnings";

// A stored basis may be many megabytes, so these can be run in a worker.

const FIRST_ROWS = 5;

function read(content: string, terms: MaskTerms): Basis {
  return maskBasis({ data: dataMasker(terms) }, JSON.parse(content) as Basis);
}

/** What a screen shows of a basis. */
export function showBasis(content: string, terms: MaskTerms): Omit<BasisView, "from" | "change"> {
  const basis = read(content, terms);
  const { rows } = basis;
  return {
    ...basis,
    rows: rows.slice(0, FIRST_ROWS),
    rowCount: rows.length,
    hiddenCharacters: countHiddenInBasis(basis),
  };
}

export function showBasisChange(before: string, after: string, terms: MaskTerms): BasisChange {
  return diffBasis(read(before, terms), read(after, terms));
}

/** The JSON of all its rows. */
export function showWholeBasis(content: string, terms: MaskTerms): string {
  return JSON.stringify(read(content, terms));
}
