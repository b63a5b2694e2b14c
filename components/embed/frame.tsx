"use client";

import { useEffect, useRef, type ReactNode } from "react";
import type { Status } from "@/lib/core/action/status";

/** The space that a dialog keeps above and below itself. */
const DIALOG_MARGIN_PX = 36;

interface FrameProps {
  actionId: string;
  /** The agent's `embedOrigins`: the only pages that are told anything. */
  origins: string[];
  /** Null while the frame does not know it. */
  status: Status | null;
  children: ReactNode;
}

/** An open dialog takes no room in the page, and is cut off by a frame that is only as tall as the card. */
function heightOf(box: HTMLElement): number {
  const dialogs = [...box.querySelectorAll("dialog[open]")].map(({ scrollHeight }) => scrollHeight + DIALOG_MARGIN_PX);
  // An install's label stands above the box.
  return Math.ceil(Math.max(box.offsetTop + box.getBoundingClientRect().height, ...dialogs));
}

/** Tells the page around the frame how tall it is and how the action stands. Neither is proof of an approval. */
export function Frame({ actionId, origins, status, children }: FrameProps): ReactNode {
  const ref = useRef<HTMLElement>(null);
  useEffect(() => {
    const box = ref.current;
    if (window.parent === window || !box) return;
    let told: number | undefined;
    const tell = (): void => {
      const height = heightOf(box);
      if (height === told) return;
      told = height;
      const message = { type: "countersign.embed", action: actionId, status, height };
      const around = location.ancestorOrigins?.[0];
      for (const origin of origins) if (!around || origin === around) window.parent.postMessage(message, origin);
    };
    const [sizes, changes] = [new ResizeObserver(tell), new MutationObserver(tell)];
    sizes.observe(box);
    changes.observe(box, { subtree: true, childList: true, attributeFilter: ["open", "style"] });
    return () => {
      sizes.disconnect();
      changes.disconnect();
    };
  }, [actionId, origins, status]);

  return (
    <main ref={ref} className="mx-auto max-w-review p-2">
      <h1 className="sr-only">Confirm an action</h1>
      {children}
    </main>
  );
}
