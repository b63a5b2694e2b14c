"use client";

import { MoveHorizontal } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";

/** Stands after a table in its scrolling box. Phones draw no scroll bar, and a cut between two columns looks like the end. */
export function MoreColumns(): ReactNode {
  const note = useRef<HTMLDivElement>(null);
  const [cut, setCut] = useState(false);
  useEffect(() => {
    const [box, table] = [note.current?.parentElement, note.current?.previousElementSibling];
    if (!box || !table) return;
    const observer = new ResizeObserver(() => setCut(box.scrollWidth > box.clientWidth + 1));
    for (const element of [box, table]) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={note} className="sticky left-0">
      {cut && (
        <p className="flex items-center gap-1.5 border-t px-3 py-1.5 text-label">
          <MoveHorizontal className="size-3.5" /> Scroll sideways for the rest of this table
        </p>
      )}
    </div>
  );
}
