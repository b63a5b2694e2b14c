import type { Action } from "../action/action";
import { isOpen } from "../action/status";
import { notFound, refuse, type Refusal } from "../result";
import { mayObject, maySee, type ReviewFacts } from "./check-review";

const MAX_COMMENTS = 100;
export const MAX_COMMENT_LENGTH = 4000;

/** A question or an answer about an open action. It changes no status and no hash. */
export interface Comment {
  id: string;
  actionId: string;
  /** Its place in the run's timeline. */
  position: number;
  /** A person's id, or that of the action's agent. */
  authorId: string;
  /** Null once erased. */
  text: string | null;
  at: Date;
}

export function checkCommenter({ person, subject }: ReviewFacts): Refusal | null {
  if (!maySee(person, subject)) return notFound("action");
  if (mayObject(person, subject)) return null;
  return refuse("not_a_reviewer", "Only the requester and those who could approve this action can comment on it.");
}

export function checkCommentable({ status, commentCount }: Action): Refusal | null {
  if (!isOpen(status)) return refuse("not_open", `This action is ${status}, so it takes no more comments.`);
  return commentCount < MAX_COMMENTS ? null : refuse("too_large", `An action holds ${MAX_COMMENTS} comments at most.`);
}
