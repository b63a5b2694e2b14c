import { isOpen } from "@/lib/core/action/status";
import { checkAskAgain, checkEdit } from "@/lib/core/review/check-edit";
import { approvalFrom, approvalsOf, mayObject, needsPasskey } from "@/lib/core/review/check-review";
import { takesApprovals, type ReviewFacts } from "@/lib/core/review/check-review";
import { checkCommentable } from "@/lib/core/review/comment";
import { checkFinding } from "@/lib/core/review/finding";
import { groupOf, needsOpenTo } from "@/lib/core/review/needs";
import { helps } from "@/lib/core/review/progress";
import { countedApprovals, deriveStanding, needsBefore, needsInTurn } from "@/lib/core/review/standing";
import type { GrantOfferView } from "./grant-terms";
import { plainText, type HeadlinePart } from "./headline-parts";
import { NO_POWERS } from "./no-powers";
import { counted, joined } from "./words";

/** A longer label would be a sentence of the agent's on our button. */
const MOST_LABEL_CHARACTERS = 80;

/** What the screen offers one person. The routes judge each request again for themselves. */
export interface Powers {
  /** `for` names the member whom they would stand in for. */
  approve: { label: HeadlinePart[]; passkey: boolean; for: string | null } | null;
  /** What the requester may allow along with their confirmation. */
  grant: GrantOfferView | null;
  /** Whoever may reject may also reveal a secret. */
  reject: boolean;
  /** Rejecting would take back this person's own approval. */
  withdraw: boolean;
  edit: boolean;
  comment: boolean;
  finding: boolean;
  askAgain: boolean;
  /** Why an action that lacks approvals has no approve button for this person. */
  whyNot: string | null;
}

export interface Offer {
  /** The tool's `button` template, filled in. */
  button: HeadlinePart[] | null;
  /** How many rows a send takes out. */
  rowsSent: number | null;
  grant: GrantOfferView | null;
  /** The claim would be refused whoever approved, so nobody is asked. */
  blocked: boolean;
}

export function shortEnough(button: HeadlinePart[] | null): HeadlinePart[] | null {
  return button && plainText(button).length <= MOST_LABEL_CHARACTERS ? button : null;
}

/** The button names the effect when the click is the last one needed, and the count when it sends nothing yet. */
function labelOf({ person, subject }: ReviewFacts, missing: number, { button, rowsSent }: Offer): HeadlinePart[] {
  const total = subject.needs.reduce((sum, need) => sum + need.quorum, 0);
  if (missing > 0) return [{ kind: "text", text: `Add my approval (${total - missing} of ${total})` }];
  const verb = person.id === subject.userId ? "Confirm" : "Approve";
  const text = rowsSent === null ? verb : `${verb} and send ${counted(rowsSent, "row")}`;
  return shortEnough(button) ?? [{ kind: "text", text }];
}

function whyNoPlace({ person, subject }: ReviewFacts): string {
  const groups = subject.needs.flatMap((need) => groupOf(need) ?? []);
  if (subject.needs.some(({ editor }) => editor === person.id))
    return "You made this edit, so someone else must confirm it.";
  if (groups.length === 0)
    return `Only the ${subject.needs[0]?.guest ? "guest" : "person who asked"} can confirm this.`;
  if (person.id === subject.userId) return `You asked for this, so others must approve it: ${joined(groups)}.`;
  return `You cannot approve this. It takes an approver in ${joined(groups, "or")} whose customers include this action's.`;
}

/** Why a person's click would add nothing. */
function whyNoHelp(facts: ReviewFacts): string {
  const { person, subject, people, reviews } = facts;
  const approvals = approvalsOf(people, reviews);
  const given = countedApprovals(subject, approvals);
  if (given.some((approval) => approval.person.id === person.id))
    return "You have approved this. It waits for the others.";
  const standIn = given.find((approval) => approval.for?.id === person.id);
  if (standIn) return `${standIn.person.name} has approved this for you. It waits for the others.`;
  const [open, inTurn] = [needsOpenTo(person, subject), needsInTurn(subject, approvals)];
  if (open.length === 0) return whyNoPlace(facts);
  const { places } = deriveStanding(subject, approvals);
  const first = open
    .flatMap((need) => (inTurn.includes(need) ? [] : needsBefore(need, subject)))
    .filter((need) => places.some((place) => place.need === need && place.filledBy.length < need.quorum));
  if (first.length === 0) return "The places that you could fill are taken. It waits for the others.";
  return `It is not your turn yet: ${joined([...new Set(first.map(({ by }) => by))])} must approve this first.`;
}

/** Whether, and with which words, a person is offered the approve button. */
function deriveApproval(facts: ReviewFacts, offer: Offer): Partial<Powers> {
  const { person, subject, people, reviews } = facts;
  const approvals = approvalsOf(people, reviews);
  const passkey = needsPasskey(facts);
  const approval = approvalFrom(facts, passkey);
  if (!approval || !helps({ subject, approvals }, approval)) return { whyNot: whyNoHelp(facts) };
  const { missing } = deriveStanding(subject, [...approvals, approval]);
  return {
    approve: { label: labelOf(facts, missing, offer), passkey, for: approval.for?.name ?? null },
    grant: person.id === subject.userId ? offer.grant : null,
  };
}

export function derivePowers(facts: ReviewFacts, offer: Offer): Powers {
  const { action, person, subject } = facts;
  const reject = isOpen(action.status) && mayObject(person, subject);
  return {
    ...NO_POWERS,
    ...(!offer.blocked && takesApprovals(facts) && deriveApproval(facts, offer)),
    reject,
    withdraw: reject && action.reviewerIds.includes(person.id),
    edit: checkEdit(facts, action.hash) === null,
    comment: reject && checkCommentable(action) === null,
    finding: checkFinding(facts) === null,
    askAgain: checkAskAgain(facts) === null,
  };
}
