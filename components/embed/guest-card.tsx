"use client";

import { useSyncExternalStore, type ReactNode } from "react";
import { Annotations } from "@/components/action/annotations";
import { Expiry } from "@/components/action/expiry";
import { GuardedButton } from "@/components/action/guarded-button";
import { ButtonLabel, Headline } from "@/components/action/headline";
import { Arguments } from "@/components/action/value";
import { Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { StatusLabel } from "@/components/ui/status-label";
import type { Status } from "@/lib/core/action/status";
import { NO_POWERS } from "@/lib/view/no-powers";
import type { GuestCardView } from "@/lib/view/view";
import { Frame } from "./frame";
import { useGuestCard } from "./use-guest-card";

const WORDS: Record<Status, string> = {
  pending: "You confirmed this. Our staff will look at it next.",
  allowed: "This has not been carried out yet.",
  approved: "You confirmed this. It has not been carried out yet.",
  executing: "This is being carried out.",
  succeeded: "This has been carried out.",
  failed: "This was tried, and did not work.",
  unknown: "We do not know yet whether this worked. Our staff will check.",
  denied: "This was declined. Nothing was done.",
  rejected: "This was declined. Nothing was done.",
  expired: "The time ran out. Nothing was done.",
  cancelled: "The assistant withdrew this. Nothing was done.",
  superseded: "Our staff changed this request. The chat will tell you what comes next.",
  voided: "This could not go ahead. Nothing was done.",
};
/** By HTTP status. No detail of the server's reaches a guest. */
const PROBLEMS: Record<number, string> = {
  401: "This confirmation link is not valid any more. Reload the chat to get a new one.",
  403: "There is nothing here for you to confirm. Our staff decide this.",
  404: "This confirmation link is not valid any more. Reload the chat to get a new one.",
};

function wordsFor({ status, mine, blocked }: GuestCardView): string {
  if (mine === "reject") return "You declined this. Nothing was done.";
  return blocked && (status === "pending" || status === "approved") ? "This cannot go ahead." : WORDS[status];
}

function onHashChange(changed: () => void): () => void {
  window.addEventListener("hashchange", changed);
  return () => window.removeEventListener("hashchange", changed);
}

interface GuestCardProps {
  actionId: string;
  origins: string[];
}

function Card({ actionId, origins, token }: GuestCardProps & { token: string }): ReactNode {
  const { card, problem, sending, missed, decide } = useGuestCard(actionId, token);
  const asks = card?.status === "pending" && card.mine === null && !card.blocked;
  const shared = { size: "lg", subject: card?.hash ?? "", busy: sending !== null } as const;
  const refused = problem && PROBLEMS[problem.status];
  return (
    <Frame actionId={actionId} origins={origins} status={card?.status ?? null}>
      <article className="flex min-h-16 flex-col gap-3 rounded-lg border bg-card p-4">
        {!card && !problem && <p className="text-muted">Loading…</p>}
        {card && (
          <Annotations action={{ ...card, can: NO_POWERS, own: true, requester: { name: "", email: "" } }}>
            <h2 className="overflow-clip text-base/7 font-semibold wrap-anywhere">
              <Headline parts={card.headline} />
            </h2>
            {card.unsaid.length > 0 && (
              <Facts className="gap-2!">
                <Arguments names={card.unsaid} />
              </Facts>
            )}
            {asks && card.dueAt && (
              <p className="text-label">
                <Expiry dueAt={card.dueAt} now={card.now} brief />
              </p>
            )}
          </Annotations>
        )}
        {missed && (
          <Notice tone="amber" role="alert">
            {asks ? "Your answer was not recorded." : "Too late: your answer was not recorded."}
          </Notice>
        )}
        {problem && (
          <Notice tone="amber" role="alert">
            {refused ?? "This could not be loaded, and may be out of date. We keep trying."}
          </Notice>
        )}
        <div role="status" className="flex flex-wrap items-center gap-2 empty:hidden">
          {card && !asks && (
            <>
              <StatusLabel status={card.status} /> <span className="text-muted">{wordsFor(card)}</span>
            </>
          )}
        </div>
        {asks && !refused && (
          <div className="flex flex-wrap gap-2">
            <GuardedButton {...shared} className="max-sm:grow" onPress={() => decide("reject")}>
              {sending === "reject" ? "Recording…" : "Decline"}
            </GuardedButton>
            <GuardedButton
              {...shared}
              variant="primary"
              className="ml-auto max-sm:grow-3"
              onPress={() => decide("approve")}
            >
              {sending === "approve" ? "Recording…" : card.button ? <ButtonLabel parts={card.button} /> : "Confirm"}
            </GuardedButton>
          </div>
        )}
      </article>
    </Frame>
  );
}

/** A guest's confirmation. Its token stands in the address's fragment, which no server is sent, and it uses no cookie. */
export function GuestCard(props: GuestCardProps): ReactNode {
  const token = useSyncExternalStore(
    onHashChange,
    () => new URLSearchParams(location.hash.slice(1)).get("guest") ?? "",
    () => null,
  );
  if (token && /^[\w.-]+$/.test(token)) return <Card {...props} token={token} />;
  return (
    <Frame {...props} status={null}>
      <Notice>{token === null ? "Loading…" : PROBLEMS[401]}</Notice>
    </Frame>
  );
}
