import { History, SearchX } from "lucide-react";
import type { Metadata } from "next";
import Link from "next/link";
import type { ReactNode } from "react";
import { z } from "zod";
import { requireViewer } from "@/app/viewer";
import { Headline } from "@/components/action/headline";
import { Proposer } from "@/components/action/proposer";
import { Pager } from "@/components/inbox/pager";
import { Mark } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Empty } from "@/components/ui/empty";
import { Checkbox, Select } from "@/components/ui/field";
import { PageHeader } from "@/components/ui/page-header";
import { RefreshWhileOpen } from "@/components/ui/refresh-while-open";
import { STATUS_LOOKS, StatusLabel } from "@/components/ui/status-label";
import { Time } from "@/components/ui/time";
import { STATUSES } from "@/lib/core/action/status";
import { loadViewContext, loadViewFacts } from "@/lib/server/console/load-view-facts";
import { historyOf, loadPage } from "@/lib/server/console/queues";
import { summarise } from "@/lib/view/summarise";
import type { Summary } from "@/lib/view/view";

export const metadata: Metadata = { title: "History" };

const word = z.string().optional().catch(undefined);
const Filters = z.object({ status: z.enum(STATUSES).optional().catch(undefined), reads: word, cursor: word });

function Row({ action }: { action: Summary }): ReactNode {
  return (
    <li className="relative flex flex-col gap-x-4 gap-y-2 px-4 py-3 first:rounded-t-lg last:rounded-b-lg hover:bg-page/60 sm:flex-row sm:items-start">
      <div className="min-w-0 flex-1">
        <Link
          href={`/actions/${action.id}`}
          prefetch={false}
          className="block overflow-clip rounded leading-6 wrap-anywhere after:absolute after:inset-0"
        >
          <Headline parts={action.headline} />
        </Link>
        <p className="mt-0.5 text-label text-muted">
          <Proposer action={action} /> · <Time at={action.createdAt} />
          {action.record === "erased" && " · contents erased"}
        </p>
      </div>
      <div>
        {action.record === "tampered" ? (
          <Mark tone="red">Record not intact</Mark>
        ) : (
          <StatusLabel status={action.status} />
        )}
      </div>
    </li>
  );
}

export default async function HistoryPage({ searchParams }: { searchParams: Promise<unknown> }): Promise<ReactNode> {
  const { ctx, person } = await requireViewer();
  const { status, reads, cursor } = Filters.parse(await searchParams);
  const { ids, next } = await loadPage(ctx, historyOf(person, { status, reads: Boolean(reads) }), cursor);
  const actions = (await loadViewFacts(await loadViewContext(ctx, person), ids)).map((facts) => summarise(facts));
  return (
    <>
      <RefreshWhileOpen everyMs={5000} />
      <PageHeader title="History" description="What agents proposed for you, and what you reviewed." />
      <form key={`${status}${reads}`} className="mb-4 flex flex-wrap items-center gap-x-4 gap-y-2">
        <Select name="status" aria-label="Status" defaultValue={status} className="w-full sm:w-44">
          <option value="">Any status</option>
          {STATUSES.map((each) => (
            <option key={each} value={each}>
              {STATUS_LOOKS[each].word}
            </option>
          ))}
        </Select>
        <Checkbox name="reads" label="Include reads" defaultChecked={Boolean(reads)} />
        <Button type="submit" className="max-sm:ml-auto">
          Filter
        </Button>
      </form>
      <Card flush>
        {actions.length > 0 ? (
          <ul aria-label="Actions" className="divide-y">
            {actions.map((action) => (
              <Row key={action.id} action={action} />
            ))}
          </ul>
        ) : status || cursor ? (
          <Empty icon={SearchX} title="No results">
            No action here fits these filters.
          </Empty>
        ) : (
          <Empty icon={History} title="No history yet">
            Once an agent acts for you, or you review an action, it is listed here.
          </Empty>
        )}
      </Card>
      <Pager
        path="/history"
        filters={{ ...(status && { status }), ...(reads && { reads }) }}
        cursor={cursor}
        next={next}
      />
    </>
  );
}
