import {
  Ban,
  Check,
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CircleQuestionMark,
  CircleX,
  Clock,
  Loader,
  OctagonAlert,
  Replace,
  ShieldOff,
  TimerOff,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Status } from "@/lib/core/action/status";
import { Badge, type Tone } from "./badge";

export const STATUS_LOOKS: Record<Status, { word: string; icon: LucideIcon; tone?: Tone }> = {
  denied: { word: "Denied", icon: Ban },
  allowed: { word: "Allowed", icon: CircleDashed },
  pending: { word: "Waiting", icon: Clock },
  approved: { word: "Approved", icon: Check },
  executing: { word: "Running", icon: Loader },
  succeeded: { word: "Done", icon: CircleCheck },
  failed: { word: "Failed", icon: OctagonAlert, tone: "red" },
  unknown: { word: "Unknown", icon: CircleQuestionMark, tone: "amber" },
  rejected: { word: "Rejected", icon: CircleX },
  expired: { word: "Expired", icon: TimerOff },
  cancelled: { word: "Cancelled", icon: CircleMinus },
  superseded: { word: "Superseded", icon: Replace },
  voided: { word: "Voided", icon: ShieldOff },
};

export function StatusLabel({ status }: { status: Status }): ReactNode {
  const { word, icon: Icon, tone } = STATUS_LOOKS[status];
  return (
    <Badge tone={tone}>
      <Icon />
      <span className="font-semibold whitespace-nowrap">{word}</span>
    </Badge>
  );
}
