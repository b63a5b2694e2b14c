import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import { UntrustedText } from "@/components/ui/untrusted-text";
import type { Status } from "@/lib/core/action/status";
import type { Summary } from "@/lib/view/view";

const WHAT_HAPPENED: Record<Status, string | [sending: string, otherwise: string]> = {
  pending: "you can no longer decide on this",
  allowed: "you can no longer decide on this",
  approved: "others had approved this",
  executing: ["this is being sent", "this is running"],
  succeeded: ["this was sent", "this has run"],
  failed: "this was tried, and failed",
  unknown: ["this may have been sent", "this may have run"],
  denied: "this was denied",
  rejected: "someone else rejected this",
  expired: "this has expired",
  cancelled: "this was cancelled",
  superseded: "this was replaced by an edit",
  voided: "this was voided",
};

interface TooLateProps {
  action: Pick<Summary, "status" | "effect">;
  /** What the reader was doing, such as "rejection". */
  what: string;
  /** What they had typed, which stays here to be copied. */
  text?: string;
}

/** Says that an action moved on before the reader's decision or text reached it. */
export function TooLate({ action, what, text }: TooLateProps): ReactNode {
  const words = WHAT_HAPPENED[action.status];
  const happened = typeof words === "string" ? words : words[action.effect === "send" ? 0 : 1];
  return (
    <Notice tone="amber" role="alert" title={`Too late: ${happened}`}>
      <p>
        Your {what} was not recorded.
        {text && (
          <>
            {" "}
            You wrote: “<UntrustedText text={text} prose />”
          </>
        )}
      </p>
    </Notice>
  );
}
