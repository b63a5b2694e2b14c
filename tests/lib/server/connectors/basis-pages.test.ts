import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { connectorsOf } from "@/tests/support/bare-connectors";
import { startHttpServer, type Handler, type HttpServer } from "@/tests/support/http-server";

let server: HttpServer;
let elsewhere: HttpServer;
beforeAll(async () => void ([server, elsewhere] = await Promise.all([startHttpServer(), startHttpServer()])));
afterAll(() => Promise.all([server.close(), elsewhere.close()]));
beforeEach(() => void (server.received.length = 0));

function read(source: object = {}) {
  const erp = { type: "http", url: `${server.url}/api`, secret: "ERP", headers: { "Erp-Version": "7" } };
  const basis = { connector: "erp", path: "/lists?size=2", rows: "response.items", ...source };
  const tools = { t: { effect: "write", parameters: { type: "object" }, basis } };
  return connectorsOf({ connectors: { erp }, tools }, { COUNTERSIGN_CONNECTOR_ERP: "erp-token" }).readBasis("t", {});
}

const PAGES = [[{ sku: "A" }, { sku: "B" }], [{ sku: "C", price: 5 }], []];
const WHOLE = {
  columns: ["price", "sku"],
  rows: [
    [null, "A"],
    [null, "B"],
    [5, "C"],
  ],
};

test.each<[string, (page: number) => string]>([
  ["an absolute link", (page) => `<${server.url}/api/lists?page=${page}>; rel="next", <?page=2>; rel="last"`],
  ["a relative link", (page) => `<?page=0>; rel=first, <lists?page=${page}&f=a,b>; title="a, b"; REL="Next last"`],
])("a list in pages that %s joins is read whole, with the same headers each time", async (_, linkTo) => {
  server.answer(({ query }) => {
    const page = Number(query.get("page"));
    return {
      json: { items: PAGES[page] },
      headers: { link: page < 2 ? linkTo(page + 1) : '<?page=next>; rel="prev"' },
    };
  });
  expect(await read()).toMatchObject({ value: { basis: WHOLE } });
  const headers = { authorization: "Bearer erp-token", "erp-version": "7", "countersign-customers": '["acme"]' };
  expect(server.received).toMatchObject(Array(3).fill({ path: "/api/lists", headers }));
});

test("a cursor that the policy names goes into its own parameter, whatever it holds", async () => {
  const cursors = [null, "a&size=9 /é", 0];
  server.answer(({ query }) => {
    const page = cursors.findIndex((cursor) => String(cursor) === String(query.get("after")));
    return { json: { items: PAGES[page], cursor: cursors[page + 1] ?? "" } };
  });
  expect(await read({ next: "response.cursor", cursor: "after" })).toMatchObject({ value: { basis: WHOLE } });
  expect(server.received.map(({ query }) => query.getAll("size"))).toEqual([["2"], ["2"], ["2"]]);
});

test("an address in the reply is followed, and the basis has the customers of every page", async () => {
  server.answer(({ query }) => {
    const page = Number(query.get("page"));
    const items = [[{ customer: "acme" }], [{ customer: "globex" }], []][page];
    return { json: { items, ...(page < 2 && { "@odata.nextLink": `${server.url}/api/lists?page=${page + 1}` }) } };
  });
  const source = { next: 'response[?"@odata.nextLink"].orValue(null)', owner: "response.items.map(i, i.customer)" };
  expect(await read(source)).toMatchObject({ value: { owners: ["acme", "globex"] } });
});

const first = (link: string, json: object = { items: PAGES[0] }) => ({ json, headers: { link } });
const NEXT = "<?page=1>; rel=next";
const endless =
  (json: object): Handler =>
  ({ query }) =>
    first(`<?page=${Number(query.get("page")) + 1}>; rel=next`, json);

test.each<[string, Handler, object, RegExp]>([
  ["a page that fails", ({ query }) => (query.has("page") ? { status: 503, text: "" } : first(NEXT)), {}, /HTTP 503/],
  ["a next page elsewhere", () => first(`<${elsewhere.url}/api/lists>; rel=next`), {}, /another scheme, host or port/],
  ["pages in a circle", () => first(NEXT), {}, /already read/],
  ["a link that cannot be read", () => first("?page=1; rel=next"), {}, /Link header is malformed/],
  ["a part with no link", () => ({ status: 206, json: { items: PAGES[0] } }), {}, /only a part/],
  ["a part with another link", () => ({ ...first('</nextcloud>; rel="first"'), status: 206 }), {}, /only a part/],
  ["a misspelt cursor", () => first(""), { next: "response.cursr", cursor: "after" }, /basis.next could not/],
  [
    "a later page with no owner",
    ({ query }) => (query.has("page") ? first("") : first(NEXT, { items: [], customer: "acme" })),
    { owner: "response.customer" },
    /no customer/,
  ],
  ["too many rows in all", endless({ items: Array(20_000).fill({}) }), {}, /50,000 rows/],
  ["too many bytes in all", endless({ items: [], pad: "x".repeat(2 ** 22) }), { rows: "[]" }, /32 MiB/],
  ["too many pages", endless({ items: [] }), {}, /1,000 pages/],
])("%s is a refusal, never a part of the list", async (_, handler, source, words) => {
  server.answer(handler);
  expect(await read(source)).toMatchObject({ ok: false, detail: expect.stringMatching(words) });
  expect(elsewhere.received).toEqual([]);
});
