import { indexPeople, type People, type Person } from "@/lib/core/people";

/** Past this many recent changes, everyone is indexed again. */
const MOST_RECENT = 256;

/** An index of everyone, and the people who have changed since it was made. A deleted one is null. */
interface Layers {
  base: People;
  recent: ReadonlyMap<string, Person | null>;
}
export type UpdatedPeople = People & { layers?: Layers };

/** The people after some have changed. It costs by the change, so that thousands can arrive one by one. */
export function updatePeople(known: UpdatedPeople, changes: ReadonlyMap<string, Person | null>): UpdatedPeople {
  const base = known.layers?.base ?? known;
  const recent = new Map([...(known.layers?.recent ?? []), ...changes]);
  const changed = [...recent.values()].filter((person) => person !== null);
  const stands = ({ id }: Person): boolean => !recent.has(id);
  const merge = (old: readonly Person[], fresh: readonly Person[]): Person[] =>
    old
      .filter(stands)
      .concat(fresh)
      .sort((a, b) => (a.email < b.email ? -1 : 1));
  if (recent.size > MOST_RECENT) return indexPeople(merge(base.all, changed));

  const top = indexPeople(changed);
  const several = (find: (people: People) => readonly Person[]): Person[] => merge(find(base), find(top));
  const one = (find: (people: People) => Person | undefined): Person | undefined => {
    const old = find(base);
    return find(top) ?? (old && stands(old) ? old : undefined);
  };
  let all: Person[] | undefined;
  const approvers = new Map<string, Person[]>();
  return {
    layers: { base, recent },
    get all() {
      return (all ??= several((people) => people.all));
    },
    byId: (id) => one((people) => people.byId(id)),
    byEmail: (email) => one((people) => people.byEmail(email)),
    everKnownAs: (email) => one((people) => people.everKnownAs(email)),
    delegatorsOf: (id) => several((people) => people.delegatorsOf(id)),
    approversOf(group) {
      const members = approvers.get(group) ?? several((people) => people.approversOf(group));
      approvers.set(group, members);
      return members;
    },
  };
}
