/** A piece of SQL. Between each two of its texts stands a value, which becomes a parameter, or another piece. */
export class Sql {
  constructor(
    readonly texts: readonly string[],
    readonly between: readonly unknown[],
  ) {}

  /**
   * Joining a long text, and hashing it to find its prepared statement, would cost more than deciding an action. So each
   * text is made once, and then found by its pieces. It is kept for good, so it must come from a small, fixed set.
   *
   * This is a method because pages hold their own copy of this class, whose pieces no other copy would know.
   */
  toStatement(): { text: string; values: unknown[] } {
    const values: unknown[] = [];
    return { text: follow(ROOT, this, values).text, values };
  }
}

export function sql(texts: TemplateStringsArray, ...between: unknown[]): Sql {
  return new Sql(texts, between);
}

/** For our own constants only. */
export function raw(text: string): Sql {
  return new Sql([text], []);
}

export function join(items: readonly unknown[], separator = ","): Sql {
  if (items.length === 0) throw new Error("An empty list cannot stand in SQL.");
  const texts = new Array<string>(items.length + 1).fill(separator);
  texts[0] = texts[items.length] = "";
  return new Sql(texts, items);
}

export const empty = raw("");

/** How some statement's text begins. Together they form a tree, in which `last` is a text, or null for a parameter. */
interface Beginning {
  text: string;
  last: string | null;
  child: Beginning | null;
  sibling: Beginning | null;
}

const ROOT: Beginning = { text: "", last: null, child: null, sibling: null };

function extend(parent: Beginning, last: string | null, parameters: number): Beginning {
  for (let child = parent.child; child; child = child.sibling) if (child.last === last) return child;
  const text = parent.text + (last ?? `$${parameters}`);
  return (parent.child = { text, last, child: null, sibling: parent.child });
}

function follow(from: Beginning, { texts, between }: Sql, values: unknown[]): Beginning {
  let at = from;
  for (let i = 0; ; i++) {
    const text = texts[i];
    if (text) at = extend(at, text, 0);
    if (i === between.length) return at;
    const item = between[i];
    at = item instanceof Sql ? follow(at, item, values) : extend(at, null, values.push(item));
  }
}
